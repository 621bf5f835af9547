"""Splits a set that has no test part of its own into one to train on and one to measure on."""

from pathlib import Path

from xxhash import xxh3_64_intdigest

ONE_IN = 5


def is_held_out(photo: Path) -> bool:
    """Whether this photo is for measuring. It goes by content, so no renaming changes that."""
    return xxh3_64_intdigest(photo.read_bytes()) % ONE_IN == 0
