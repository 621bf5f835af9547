"""Ranges, as people type them and as Python passes them."""

import math
import re
from datetime import date
from typing import TypeAlias

from indexer.dates import (
    FIRST_MOMENT,
    LAST_MOMENT,
    AmbiguousDateError,
    first_moment,
    last_moment,
    typed_date,
)
from indexer.errors import UsageError

# "-15..15" or (-15, 15). Both ends are included, and either may be left out: "60..", (60, None).
Range: TypeAlias = str | tuple[float | None, float | None]
Bounds: TypeAlias = tuple[float, float]
Date: TypeAlias = str | int | date  # an int is a year
DateRange: TypeAlias = Date | tuple[Date | None, Date | None]

END = r"\s*(?:([+-]?(?:\d+(?:\.\d+)?|(?<!\.)\.\d+))°?\s*)?"
EXAMPLES = "-15..15, -30..-5 or 20.."


def bounds(name: str, given: Range, examples: str = EXAMPLES) -> Bounds:
    """The lowest and the highest value of a range. An end that was left out is infinite."""
    try:
        first, last = _ends(given) if isinstance(given, str) else given
        low = -math.inf if first is None else float(first)
        high = math.inf if last is None else float(last)
    except (TypeError, ValueError):
        low = high = math.nan
    if math.isnan(low) or math.isnan(high):
        raise UsageError(f"{given!r} is not a range of {name}. Write LOW..HIGH, such as {examples}")
    if low > high:
        raise UsageError(
            f"The range of {name} {low:g}..{high:g} is reversed. "
            f"Put the lower end first: {high:g}..{low:g}"
        )
    return low, high


def date_bounds(name: str, given: DateRange) -> tuple[str, str]:
    """The first and the last moment of a range of dates, or of one year, month or day."""
    ends = given if isinstance(given, tuple | list) else str(given).split("..")
    first, last = (ends[0], ends[-1]) if 1 <= len(ends) <= 2 else (given, given)
    if len(ends) == 1:  # so that empty text, as an unset variable gives, is an error
        first = last = _date(name, first)
    low = FIRST_MOMENT if _is_open(first) else _date(name, first)
    high = LAST_MOMENT if _is_open(last) else _date(name, last)
    if low > last_moment(high):
        raise UsageError(
            f"The range of `{name}` {low}..{high} is reversed. "
            f"Put the earlier end first: {high}..{low}"
        )
    return first_moment(low), last_moment(high)


def _is_open(end: object) -> bool:
    return end is None or not str(end).strip()


def _date(name: str, given: object) -> str:
    try:
        return typed_date(str(given))
    except AmbiguousDateError:
        raise UsageError(
            f"{given!r} is ambiguous: either number could be the month. "
            f"Give `{name}` the year first, as YYYY-MM-DD."
        ) from None
    except ValueError:
        raise UsageError(
            f"{given!r} is not a date. Give `{name}` one such as 2019, 2019-06 or 2019-06-14, "
            "or a range, such as 2019-06..2019-08 or 2020-03-14.."
        ) from None


def _ends(text: str) -> tuple[str | None, str | None]:
    match = re.fullmatch(rf"{END}\.\.{END}", text.replace("\N{MINUS SIGN}", "-"))
    if match is None:
        raise ValueError(text)
    return match[1], match[2]
