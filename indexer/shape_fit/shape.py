"""A morphable shape: a mean face, and the ways in which faces differ from it."""

from dataclasses import dataclass

from indexer.arrays import Floats

NOSE = 2  # the nose tip's place among the points
DEFAULT_COMPONENTS = 25  # the paper's best


@dataclass(frozen=True)
class ShapeModel:
    """Metres from the nose tip, with x right, y down and z away, on a level and frontal head.

    The first five points are the subject's right eye, left eye, nose tip, right mouth corner and
    left mouth corner.
    """

    mean: Floats  # (points, 3)
    components: Floats  # (components, points, 3): one standard deviation of each

    @classmethod
    def of(cls, mean: Floats, components: Floats) -> "ShapeModel":
        """From a model with any origin."""
        return cls(mean - mean[NOSE], components - components[:, NOSE, None])

    def cut(self, components: int, points: int = 5) -> "ShapeModel":
        """Only its first components and points."""
        return ShapeModel(self.mean[:points], self.components[:components, :points])
