"""Dataclasses whose fields are arrays with one row for each thing."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

Table = TypeVar("Table")


def joined(parts: Sequence[Table]) -> Table:
    """The rows of all the parts, of which there is at least one, in order."""
    columns = {name: np.concatenate([vars(p)[name] for p in parts]) for name in vars(parts[0])}
    return type(parts[0])(**columns)
