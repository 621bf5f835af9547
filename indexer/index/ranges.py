"""Ranges, as people type them and as Python passes them."""

import math
import re
from typing import TypeAlias

from indexer.errors import UsageError

# "-15..15" or (-15, 15). Both ends are included, and either may be left out: "60..", (60, None).
Range: TypeAlias = str | tuple[float | None, float | None]
Bounds: TypeAlias = tuple[float, float]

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


def _ends(text: str) -> tuple[str | None, str | None]:
    match = re.fullmatch(rf"{END}\.\.{END}", text.replace("\N{MINUS SIGN}", "-"))
    if match is None:
        raise ValueError(text)
    return match[1], match[2]
