"""What an evaluation reports, and how that is laid out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from indexer.arrays import Floats, Mask
from indexer.pose.convention import wrapped


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @classmethod
    def of(cls, hits: Mask) -> "Share":
        return cls(int(hits.sum()), len(hits))

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total if self.total else math.nan


@dataclass(frozen=True)
class Errors:
    """Absolute errors, in degrees."""

    count: int
    mean: float
    deviation: float
    lower_quartile: float
    median: float
    upper_quartile: float

    @classmethod
    def between(cls, given: Floats, true: Floats) -> "Errors":
        """From (n,) angles; or from (n, k), of which each face's mean error counts."""
        errors = abs(wrapped(given - true))
        return cls.of(errors.mean(axis=1) if errors.ndim > 1 else errors)

    @classmethod
    def of(cls, errors: Floats) -> "Errors":
        """Leaves out the faces whose error is NaN."""
        errors = errors[~np.isnan(errors)]
        if not len(errors):
            return cls(0, *[math.nan] * 5)
        return cls(len(errors), errors.mean(), errors.std(), *np.percentile(errors, (25, 50, 75)))


Report: TypeAlias = dict[str, Share | Errors | float]


def report_lines(report: Report) -> Iterator[str]:
    """A table of the shares and ratios, then one of the errors."""
    width = max(map(len, report))
    for name, share in report.items():
        if isinstance(share, Share):
            percent = f"{share.percent:.1f}%" if share.total else "-"
            yield f"{name:<{width}} {percent:>7}  {share.count} of {share.total}"
        elif isinstance(share, float):
            yield f"{name:<{width}} {share:>7.3f}"
    errors = {name: row for name, row in report.items() if isinstance(row, Errors) and row.count}
    if errors:
        if len(errors) < len(report):
            yield ""
        heads = ("faces", "mean", "std", "median", "Q1", "Q3")
        yield f"{'Absolute error, in degrees':<{width}}" + "".join(f"{head:>8}" for head in heads)
    for name, row in errors.items():
        figures = row.mean, row.deviation, row.median, row.lower_quartile, row.upper_quartile
        yield f"{name:<{width}}{row.count:>8}" + "".join(f"{figure:>8.2f}" for figure in figures)
