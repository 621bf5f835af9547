"""Keeps users' text harmless on a terminal."""

import re
import sys

# Control characters, line separators, changes of direction, and bytes that were not UTF-8.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """The text, with a backslash escape for each character that a terminal would act on."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1].replace("udc", "x"), str(text))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
