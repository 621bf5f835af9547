"""Combines the options that a root remembers with those that a scan is given."""

import os
from dataclasses import asdict, replace
from typing import cast

from indexer.analysis.settings import DEFAULT_METHOD, Method, Settings
from indexer.records import ScanOptions, StrPath


def given_options(
    method: Method | None, min_face: float | None, models: StrPath | None, shape: StrPath | None
) -> ScanOptions:
    folder, file = (
        None if path is None else os.path.abspath(os.path.expanduser(path))
        for path in (models, shape)
    )
    size = None if min_face is None else float(min_face)
    return ScanOptions(method=method, min_face=size, models=folder, shape_model=file)


def combined(remembered: ScanOptions, given: ScanOptions) -> ScanOptions:
    if given.method not in (None, "pso"):  # the only method that has a shape model
        remembered = replace(remembered, shape_model=None)
    chosen = {name: value for name, value in asdict(given).items() if value is not None}
    return normal(replace(remembered, **chosen))


def normal(options: ScanOptions | None) -> ScanOptions:
    """The same options, with None for the default method, so that equal choices compare equal."""
    if options and options.method == DEFAULT_METHOD:
        return replace(options, method=None)
    return options or ScanOptions()


def settings_of(options: ScanOptions) -> Settings:
    method = DEFAULT_METHOD if options.method is None else cast(Method, options.method)
    return Settings.choose(method, options.min_face, options.models, options.shape_model)
