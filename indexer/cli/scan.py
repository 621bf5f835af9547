"""`indexer scan`"""

import logging
import os
import sys
from typing import Annotated

import typer

from indexer.analysis.settings import DEFAULT_METHOD
from indexer.cli.options import Db, MethodOption, MinFace, Models, ShapeFile, Workers
from indexer.cli.terminal import counted, say
from indexer.scanning.summary import Summary

PROBLEMS_SHOWN = 10


def scan(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Folders or photos.")],
    db: Db = None,
    method: MethodOption = DEFAULT_METHOD,
    workers: Workers = None,
    min_face: MinFace = None,
    models: Models = None,
    shape_model: ShapeFile = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Analyse on this Dask cluster's workers.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Mark photos as missing even if their folder is absent, empty or unreadable.",
        ),
    ] = False,
    progress: Annotated[
        bool | None, typer.Option(help="Show progress. Default: on a terminal.")
    ] = None,
) -> None:
    """Index the faces in new and changed photos.

    Example: indexer scan ~/Pictures
    """
    from indexer.scanning import run

    logging.disable(logging.CRITICAL)  # Dask logs the faults that it also raises
    try:
        summary = run.scan(
            paths,
            db,
            method=method,
            workers=workers,
            min_face=min_face,
            models=models,
            shape_model=shape_model,
            scheduler=scheduler,
            force=force,
            progress=sys.stderr.isatty() if progress is None else progress,
        )
    except KeyboardInterrupt:
        say("Stopped. What was analysed is kept, and the next scan goes on from there.")
        sys.exit(130)
    _report(summary)
    # A job that was told to scan a drive, and could not, has failed.
    if {str(folder.path) for folder in summary.away} & {*map(os.path.realpath, paths)}:
        sys.exit(1)


def _report(summary: Summary) -> None:
    for problem in summary.problems[:PROBLEMS_SHOWN]:
        say(f"{problem.path}: {problem.cause}")
    if summary.unreadable > PROBLEMS_SHOWN:
        more = summary.unreadable - PROBLEMS_SHOWN
        say(f"... and {more:,} more. `indexer problems` lists the files.")
    for folder in summary.away:
        say(
            f"{folder.path} {folder.cause}, so nothing under it was changed: its drive may be "
            "away. If its photos are gone for good, add --force."
        )
    others = {
        "known by their content": summary.recognised,
        "now missing": summary.missing,
        "not supported (RAW or video)": summary.unsupported,
    }
    say(
        f"{counted(summary.photos, 'photo')} analysed, {counted(summary.faces, 'face')} "
        f"({summary.faces_with_angle:,} with an angle), {summary.skipped:,} skipped as unchanged, "
        + "".join(f"{count:,} {what}, " for what, count in others.items() if count)
        + f"{summary.unreadable:,} unreadable, in {summary.seconds:.1f} s"
    )
