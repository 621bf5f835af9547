"""How usable a face is: its sharpness, how much is hidden, its eyes, and one number for all."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.faces.face_net import Heads
from indexer.faces.places import Greys
from indexer.faces.quality_nets import (
    EYE_MIN_FACING,
    FINE_PATCH_FACE,
    PATCH_FACE,
    DetailNet,
    OcclusionNet,
    facing_eyes,
    patch_centres,
)
from indexer.faces.runtime import chance
from indexer.usability import CLOSED_EYES_FACTOR

# A face's detail is its size over its blur. This much gives a sharpness of 0.5; and the odds grow
# with this power of it.
MIDDLE_DETAIL, DETAIL_POWER = 80.0, 2.0
MIN_BLUR = 0.55  # in the photo's own pixels: none is crisper
# A large face whose blur is under the second of these, in a patch's pixels, is seen again at a
# finer scale. Under the first, that look alone counts.
FINE_BLURS = (0.8, 1.3)
FINE_FROM = 1.4 * PATCH_FACE  # pixels; a smaller face has nothing finer to show
# An eye is judged only on a face of this many pixels, with no more blur than this.
EYES_MIN_FACE, EYES_MAX_BLUR = 32, 2.6
# What the more open eye counts for. More reads fewer open eyes as closed, and misses more winks.
OTHER_EYE = 0.1
BOX_MARGIN = 0.08  # the share of a box, on each side, that may leave the photo with no loss of face

# Each of the quality's factors falls in a straight line between two values of a measure.
OCCLUSION_FACTOR = (0.08, 0.6), (1, 0.1)
EYES_FACTOR = (0.2, 0.6), (CLOSED_EYES_FACTOR, 1)
UNSEEN_EYES_FACTOR = 0.85
SCORE_FACTOR = (0.6, 0.88), (0.3, 1)
UNCERTAINTY_FACTOR = (15, 28), (1, 0.5)  # from above what a clear profile has


@dataclass(frozen=True)
class Qualities:
    """One number a face, from 0 to 1."""

    sharpness: Floats
    occlusion: Floats
    eyes_open: Floats  # NaN where the eyes can't be made out
    quality: Floats


class QualityMeter:
    def __init__(self, detail: Path, occlusion: Path) -> None:
        self._detail, self._occlusion = DetailNet(detail), OcclusionNet(occlusion)

    def measure(self, greys: Greys, heads: Heads, scores: Floats) -> Qualities:
        """There must be at least one face."""
        sides, photo_sizes = heads.sides, heads.photo_sizes(greys)
        centres = patch_centres(heads.points_xy, heads.rotations)
        log_blurs, is_open, visible = self._detail.look(greys, heads, centres, PATCH_FACE)
        blurs = np.exp(log_blurs.mean(axis=1))
        details = PATCH_FACE / blurs
        if (large := (sides >= FINE_FROM) & (blurs < FINE_BLURS[1])).any():
            fine_sides = sides[large].clip(max=FINE_PATCH_FACE)
            finer, _, _ = self._detail.look(greys, heads[large], centres[large], fine_sides)
            gain = fine_sides / np.exp(finer.mean(axis=1)) / details[large]
            details[large] *= gain ** np.interp(blurs[large], FINE_BLURS, (1, 0))
        sharpness = 1 / (
            1 + (MIDDLE_DETAIL / np.minimum(details, sides / MIN_BLUR)) ** DETAIL_POWER
        )

        eyes_xy = centres[:, :2]
        judged = (visible[:, :2] > 0) & (facing_eyes(heads.rotations) >= EYE_MIN_FACING)
        judged &= ((eyes_xy > 0) & (eyes_xy < photo_sizes[:, None])).all(axis=2)
        judged &= ((sides >= EYES_MIN_FACE) & (blurs <= EYES_MAX_BLUR))[:, None]
        logits = np.sort(np.where(judged, is_open[:, :2], np.nan), axis=1)  # NaN comes last
        eyes_open = chance(logits[:, 0] + OTHER_EYE * np.nan_to_num(logits[:, 1] - logits[:, 0]))

        inside = _share_inside(heads.boxes_xywh, photo_sizes)
        occlusion = 1 - (1 - chance(self._occlusion.hidden_logits(greys, heads))) * inside
        overall = quality(sharpness, occlusion, eyes_open, scores, heads.uncertainties)
        return Qualities(sharpness, occlusion, eyes_open, overall)


def quality(
    sharpness: Floats, occlusion: Floats, eyes_open: Floats, score: Floats, uncertainty: Floats
) -> Floats:
    """The sharpness, less a share for each fault. No pose is a fault."""
    eyes = np.where(np.isnan(eyes_open), UNSEEN_EYES_FACTOR, np.interp(eyes_open, *EYES_FACTOR))
    sure = np.interp(score, *SCORE_FACTOR) * np.interp(uncertainty, *UNCERTAINTY_FACTOR)
    return sharpness * np.interp(occlusion, *OCCLUSION_FACTOR) * eyes * sure


def _share_inside(boxes_xywh: Floats, photo_sizes: Floats) -> Floats:
    inner = boxes.around(boxes.centres(boxes_xywh), (1 - 2 * BOX_MARGIN) * boxes_xywh[:, 2:])
    return boxes.areas(boxes.clip(inner, photo_sizes)) / boxes.areas(inner)
