"""A query in a URL, and the same query on the command line."""

import shlex
from collections.abc import Callable, Mapping
from typing import Any

from indexer.errors import UsageError


def _flag(text: str) -> bool:
    return bool(["0", "false", "1", "true"].index(text.lower()) // 2)


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise ValueError(text)
    return int(text)


# No parameter names a file to read: an example photo is uploaded.
FILTERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("yaw", "pitch", "roll", "pose", "under", "faces"), str),
    **dict.fromkeys(("max_uncertainty", "min_size"), float),
    **dict.fromkeys(("mirror", "missing"), _flag),
}
SEARCH = dict(FILTERS, near=str, sort=str, offset=_count, limit=_count)


def parse(given: Mapping[str, str], known: Mapping[str, Callable[[str], object]]) -> dict[str, Any]:
    values = {}
    for name, text in given.items():
        if name not in known:
            raise UsageError(f"There is no parameter {name!r}. Choose from: {', '.join(known)}.")
        try:
            if "\0" in text:
                raise ValueError(text)
            values[name] = known[name](text)
        except ValueError:
            raise UsageError(f"{text!r} is not a value of {name}.") from None
    return values


def command_line(options: Mapping[str, object]) -> str:
    words = ["indexer", "query"]
    for name, value in options.items():
        if value is not False and value is not None:
            words.append(f"--{name.replace('_', '-')}")
            if value is not True:
                words.append(f"{value:g}" if isinstance(value, float) else str(value))
    return shlex.join(words)
