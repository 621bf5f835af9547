"""A query in a URL, and the same query on the command line."""

import shlex
from collections.abc import Callable, Mapping
from typing import Any

from starlette.datastructures import QueryParams

from indexer import fields
from indexer.errors import UsageError


def _flag(text: str) -> bool:
    return bool(["0", "false", "1", "true"].index(text.lower()) // 2)


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise ValueError(text)
    return int(text)


# No parameter names a file to read: an example photo is uploaded.
FILTERS: dict[str, Callable[[str], object]] = {
    name: _flag if declared.type is bool else declared.type
    for name, declared in fields.FILTERS.items()
}
SEARCH = dict(FILTERS, near=str, sort=str, offset=_count, limit=_count)
CROP: dict[str, Callable[[str], object]] = {"photo": _count, "v": str}
REPEATABLE = {name for name, declared in fields.FILTERS.items() if declared.repeatable}


def parse(given: QueryParams, known: Mapping[str, Callable[[str], object]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, text in given.multi_items():
        if name not in known:
            raise UsageError(f"There is no parameter {name!r}. Choose from: {', '.join(known)}.")
        if name in values and name not in REPEATABLE:
            raise UsageError(f"`{name}` is given more than once. Give it once.")
        try:
            if "\0" in text:
                raise ValueError(text)
            value = known[name](text)
        except ValueError:
            raise UsageError(f"{text!r} is not a value of `{name}`.") from None
        values[name] = [*values.get(name, ()), value] if name in REPEATABLE else value
    return values


def command_line(options: Mapping[str, object]) -> str:
    words = ["indexer", "query"]
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not False and value is not None:
                words.append(fields.option_name(name))
                if value is not True:
                    words.append(f"{value:g}" if isinstance(value, float) else str(value))
    return shlex.join(words)
