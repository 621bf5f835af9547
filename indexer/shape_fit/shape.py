"""A morphable shape: a mean face, the ways in which faces differ from it, and how they move."""

from dataclasses import dataclass, replace

import numpy as np

from indexer.arrays import Floats

NOSE = 2  # the nose tip's place among the first five points
DEFAULT_COMPONENTS = 25  # the paper's best, for five points


@dataclass(frozen=True)
class ShapeModel:
    """Metres from the nose tip, with x right, y down and z away, on a level and frontal head.

    As it is read from a file, its first five points are the subject's right eye, left eye, nose
    tip, right mouth corner and left mouth corner.
    """

    mean: Floats  # (points, 3)
    components: Floats  # (components, points, 3): one standard deviation of each
    expressions: Floats  # (expressions, points, 3): the same, for the ways that one face moves
    pairs: list[tuple[int, int]]  # the two of the 68 landmarks that each point lies midway between
    drawn_offsets: Floats  # (points, 3): from each point to where people draw it on a photo

    def from_nose(self) -> "ShapeModel":
        """The same model, with its origin moved to the nose tip."""
        return replace(
            self,
            mean=self.mean - self.mean[NOSE],
            components=self.components - self.components[:, NOSE, None],
            expressions=self.expressions - self.expressions[:, NOSE, None],
        )

    def cut(self, components: int, points: int = 5) -> "ShapeModel":
        """Only its first components and points, with no expression."""
        return self._part(list(range(min(points, len(self.pairs)))), components, 0)

    def dense(self, components: int, expressions: int) -> "ShapeModel":
        """At each of the 68 landmarks that it has, and between any two of them that it lacks."""
        known = {a for a, b in self.pairs if a == b}
        wanted = sorted({(a, b) for a, b in self.pairs if a == b or not known >= {a, b}})
        return self._part([*map(self.pairs.index, wanted)], components, expressions)

    def _part(self, points: list[int], components: int, expressions: int) -> "ShapeModel":
        return ShapeModel(
            self.mean[points],
            self.components[:components, points],
            self.expressions[:expressions, points],
            [self.pairs[n] for n in points],
            self.drawn_offsets[points],
        )

    def as_drawn(self) -> "ShapeModel":
        """With its points where people, and the nets that learn from them, put them."""
        return replace(self, mean=self.mean + self.drawn_offsets)

    @property
    def modes(self) -> Floats:
        """The components, then the expressions."""
        return np.concatenate([self.components, self.expressions])
