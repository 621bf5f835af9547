"""The options that choose and order faces, declared once for every command that takes them."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from typer import Option

Group: TypeAlias = dict[str, Any]  # the values of a group of options, by name


def _option(kind: object, metavar: str, text: str) -> tuple[object, None]:
    return Annotated[kind, Option(metavar=metavar, help=text)], None


def _flag(name: str, text: str) -> tuple[object, bool]:
    return Annotated[bool, Option(name, help=text)], False


GROUPS: dict[str, dict[str, tuple[object, object]]] = {
    "filters": {
        "yaw": _option(str | None, "A..B", "Positive to the image's right."),
        "pitch": _option(str | None, "A..B", "Positive up."),
        "roll": _option(str | None, "A..B", "Positive clockwise."),
        "pose": _option(
            str | None,
            "NAME",
            "frontal, three-quarter or profile, each also -left or -right; up; down; passport.",
        ),
        "mirror": _flag("--mirror", "Also faces whose mirror image matches."),
        "max_uncertainty": _option(float | None, "DEG", "Leave out faces whose pose is less sure."),
        "min_size": _option(float | None, "PX", "Leave out faces whose longer side is less."),
        "under": _option(str | None, "DIR", "Only photos in this folder."),
        "faces": _option(str | None, "A..B", "Faces in the photo. 0 lists the photos with none."),
        "missing": _flag("--missing", "The photos that are gone, in place of the others."),
    },
    "order": {
        "like": _option(str | None, "IMAGE", "Nearest first to the pose of a face in this photo."),
        "face": _option(
            int | None, "N", "Which of its faces, from the left. Default: the largest."
        ),
        "near": _option(str | None, "YAW,PITCH[,ROLL]", "Nearest first to this pose."),
        "sort": _option(
            str | None, "KEY", "path, yaw, pitch, roll, uncertainty, score or size; -KEY reverses."
        ),
        "limit": _option(int | None, "N", "The most rows."),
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
