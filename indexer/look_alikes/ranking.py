"""Orders a set of look-alikes, from the best."""

from collections.abc import Mapping, Sequence

from indexer.records import RatedFace, RatedPhoto
from indexer.usability import SUBJECT_SHARE, SURE_SCORE

# A photo's quality counts times its pixels to this power, so that of two near equals the original
# comes before a smaller copy. A copy of half the width must be 7% better.
PIXELS_POWER = 0.05


def best_first(members: Mapping[int, RatedPhoto]) -> list[int]:
    """The ids of the photos, by the quality of each one's worst subject.

    All are judged on the same number of faces, so that a photo gains nothing by one that was
    cropped away, or was too blurred to be found.
    """
    count = max(_count_subjects(member.faces) for member in members.values())

    def merit(media_id: int) -> tuple[float, ...]:
        member = members[media_id]
        largest = sorted(member.faces, key=lambda face: (face.score < SURE_SCORE, -face.size))
        qualities = [face.quality for face in largest[:count]]
        qualities += [0] * (count - len(qualities))
        weight = member.pixels**PIXELS_POWER
        return min(qualities) * weight, sum(qualities) * weight, len(largest), weight, -media_id

    return sorted(members, key=merit, reverse=True)


def _count_subjects(faces: Sequence[RatedFace]) -> int:
    """The subjects that are surely faces, or else 1."""
    min_size = SUBJECT_SHARE * max((face.size for face in faces), default=0)
    return sum(face.size >= min_size and face.score >= SURE_SCORE for face in faces) or 1
