"""The options that choose and order faces, declared once for every command that takes them."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from typer import Option

from indexer.fields import FILTERS, SORT_KEYS, Filter, option_name

Group: TypeAlias = dict[str, Any]  # the values of a group of options, by name


def _option(kind: object, metavar: str, text: str) -> tuple[object, None]:
    return Annotated[kind, Option(metavar=metavar, help=text)], None


def _filter(declared: Filter) -> tuple[object, object]:
    if declared.metavar is None:
        return Annotated[bool, Option(option_name(declared.name), help=declared.help)], False
    if declared.repeatable:
        return _option(list[str] | None, declared.metavar, f"{declared.help} Repeat it for either.")
    return _option(declared.type | None, declared.metavar, declared.help)


GROUPS: dict[str, dict[str, tuple[object, object]]] = {
    "filters": {name: _filter(declared) for name, declared in FILTERS.items()},
    "order": {
        "like": _option(str | None, "IMAGE", "Nearest first to the pose of a face in this photo."),
        "face": _option(
            int | None, "N", "Which of its faces, from the left. Default: the largest with a pose."
        ),
        "near": _option(str | None, "YAW,PITCH[,ROLL]", "Nearest first to this pose."),
        "sort": _option(str | None, "KEY", f"{', '.join(SORT_KEYS)}; -KEY reverses."),
        "limit": _option(int | None, "N", "At most this many rows."),
    },
}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Turns each parameter that is named after a group into its options, passed as one dict."""
    own = inspect.signature(command).parameters
    parameters = []
    for name, parameter in own.items():
        group = GROUPS.get(name, {name: (parameter.annotation, parameter.default)})
        parameters += [
            inspect.Parameter(key, parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for key, (kind, default) in group.items()
        ]

    @functools.wraps(command)
    def wrapper(**given: object) -> None:
        for name in own.keys() & GROUPS.keys():
            given[name] = {key: given.pop(key) for key in GROUPS[name]}
        command(**given)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
