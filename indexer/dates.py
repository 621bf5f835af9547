"""Reads dates as cameras write them and as people type them.

A date is ISO 8601 text with no zone, as precise as its source: from "2019" to
"2019-06-14T09:30:00". Such texts sort in the order of time.
"""

import re
from datetime import datetime

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
FIRST_YEAR, LAST_YEAR = 1826, 2100  # of a photo
UNSET_CLOCKS = ("1970-01-01T00:00:00", "1904-01-01T00:00:00")  # zero, in Unix's time and Apple's
FIRST_MOMENT, LAST_MOMENT = "0001-01-01T00:00:00", "9999-12-31T23:59:59"
ISO_LENGTHS = {1: 4, 2: 7, 3: 10, 4: 13, 5: 16, 6: 19}  # by the number of a date's parts

_GAP = r"(?:\s*[-:/.,]\s*|\s+)"
_DAYS = [
    rf"(?P<year>\d{{4}})(?:{_GAP}(?P<month>\d\d?|[a-z]+)(?:{_GAP}(?P<day>\d\d?))?)?",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<either>\d\d?){_GAP}(?P<other>\d\d?){_GAP}(?P<year>\d{{4}})",
    rf"(?:(?P<day>\d\d?){_GAP})?(?P<month>[a-z]+){_GAP}(?P<year>\d{{4}})",
    rf"(?P<month>\d\d?){_GAP}(?P<year>\d{{4}})",
    rf"(?P<month>[a-z]+){_GAP}(?P<day>\d\d?){_GAP}(?P<year>\d{{4}})",
]
_DAY_THEN_TIME = [re.compile(rf"{day}(?:(?:t|[\s:,_]+)(?P<time>.*))?") for day in _DAYS]
_TIME = re.compile(
    r"(\d\d?)(?:[-:.]? ?(\d\d?)(?:[-:.]? ?(\d\d?)(?:[.,]\d+)?)?)?"
    r" ?(?P<half>am|pm)? ?(?:z|utc|[+-]\d\d(?::?\d\d)?)?"
)


class AmbiguousDateError(ValueError):
    """The day and the month could be either way round."""


def typed_date(text: str) -> str:
    """The date in a text that holds nothing else. Raises `ValueError` if it is not clear."""
    day, time = _day_and_time(text)
    return _iso(day + _time_parts(time)) if time else _iso(day)


def recorded_date(value: object) -> str | None:
    """The date in a photo's metadata, as far as it is clear."""
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if not isinstance(value, str):
        return None
    try:
        day, time = _day_and_time(value[:100].split("\0")[0])
        date = _iso(day)
    except ValueError:
        return None
    try:
        hour, *rest = _time_parts(time)
        date = _iso([*day, hour, *rest, 0, 0][:6])
    except ValueError:  # blank or impossible, which leaves the day
        pass
    return date if FIRST_YEAR <= day[0] <= LAST_YEAR and date not in UNSET_CLOCKS else None


def first_moment(date: str) -> str:
    """The shortest text for the start of the date, which sorts before all that is within it."""
    while len(date) > ISO_LENGTHS[1] and FIRST_MOMENT[: len(date)].endswith(date[-3:]):
        date = date[:-3]
    return date


def last_moment(date: str) -> str:
    """A text that sorts after every time within the date, and before any later one."""
    return date + LAST_MOMENT[len(date) :]


def _day_and_time(text: str) -> tuple[list[int], str]:
    """The year, with the month and the day if it has them; and the text of the time."""
    for pattern in _DAY_THEN_TIME:
        if match := pattern.fullmatch(text.strip().lower()):
            parts = match.groupdict()
            if "either" in parts:
                parts["month"], parts["day"] = _month_and_day(parts["either"], parts["other"])
            if parts.get("day") or not parts["time"]:
                given = filter(None, map(parts.get, ("year", "month", "day")))
                return [*map(_number, given)], parts["time"] or ""
    raise ValueError(text)


def _month_and_day(either: str, other: str) -> list[str]:
    month, day = sorted((either, other), key=int)
    if 0 < int(month) < int(day) <= len(MONTHS):
        raise AmbiguousDateError
    return [month, day]


def _number(part: str) -> int:
    if part.isdecimal():
        return int(part)
    (number,) = (n for n, name in enumerate(MONTHS, 1) if name.startswith(part) and len(part) > 2)
    return number


def _time_parts(text: str) -> list[int]:
    """The hour, with the minute and the second if it has them. A zone is dropped."""
    if not (match := _TIME.fullmatch(text)):
        raise ValueError(text)
    hour, *rest = (int(part) for part in match.groups()[:3] if part)
    return [hour % 12 + 12 * (match["half"] == "pm") if match["half"] else hour, *rest]


def _iso(parts: list[int]) -> str:
    year, month, day, hour, minute, second = [*parts, *[1] * (6 - len(parts))]
    return datetime(year, month, day, hour, minute, second).isoformat()[: ISO_LENGTHS[len(parts)]]
