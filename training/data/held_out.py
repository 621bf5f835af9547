"""The everyday photos that are kept from training, for measuring false faces.

They are known by their content, so adding, renaming or moving photos changes nothing.
"""

from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

LIST = Path(__file__).with_name("held_out_photos.txt")  # each line: an XXH3-64 digest, and a name


@cache
def _listed_digests() -> set[str]:
    return {line.split()[0] for line in LIST.read_text().splitlines()}


def is_listed(photo: Path) -> bool:
    """Whether this is one of the everyday photos that show an animal and no person."""
    return xxh3_64_hexdigest(photo.read_bytes()) in _listed_digests()
