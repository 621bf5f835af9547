"""From detections to faces, in the same way for every method: the last vote, and the qualities."""

import math

import numpy as np

from indexer.analysis.settings import Settings
from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.faces.face_net import FaceNet, Heads
from indexer.faces.places import Detections
from indexer.faces.quality import QualityMeter
from indexer.faces.runtime import chance
from indexer.media.photo import Photo
from indexer.methods.reading import Sightings
from indexer.records import Face

# The face net has the last vote on whether a box is a face: by its logit, and by its uncertainty,
# which is high for an animal or a throat. At `NEUTRAL_UNCERTAINTY` degrees that adds nothing.
DETECTION_WEIGHT, FACE_NET_WEIGHT, NEUTRAL_UNCERTAINTY = 0.85, 0.32, 28.0
# A human face of many pixels is seldom less certain than this many degrees, so a box that is loses
# more. The weight of that rises between these sizes, in pixels.
LARGE_UNCERTAINTY, LARGE_SIDES, LARGE_WEIGHTS = 15.0, (40, 80), (0, 2)
MIN_LOGIT = 0.82  # the lowest that passes: higher loses hard faces, and lower lets in false ones
DECIMALS = 4  # of a value from 0 to 1; enough to rank the frames of a burst


class FaceSighter:
    def __init__(self, settings: Settings) -> None:
        self._method, self._net = settings.method, FaceNet(settings.model("face.onnx"))
        self._meter = QualityMeter(settings.model("detail.onnx"), settings.model("occlusion.onnx"))

    def sight(self, photos: list[Photo], detections: Detections) -> Sightings | None:
        """None if no detection is a face."""
        if not detections:
            return None
        greys = [photo.grey for photo in photos]
        heads = self._net.read(greys, detections)
        logits = _votes(detections, heads)
        kept = np.flatnonzero(logits >= MIN_LOGIT)
        if not len(kept):
            return None
        kept = kept[np.argsort(-logits[kept], kind="stable")]
        kept = kept[boxes.distinct(heads.boxes_xywh[kept], heads.photos[kept])]
        detections, heads, scores = detections[kept], heads[kept], chance(logits[kept])
        qualities = self._meter.measure(greys, heads, scores)
        scales = np.array([photo.scale for photo in photos])[heads.photos]
        sizes = np.array([(photo.width, photo.height) for photo in photos])[heads.photos]
        full_size = boxes.clip((heads.boxes_xywh * np.tile(scales, 2)).round(), sizes)
        measures = {name: values.tolist() for name, values in vars(qualities).items()}
        faces = [
            Face(
                x=x,
                y=y,
                w=w,
                h=h,
                yaw=None,
                pitch=None,
                roll=None,
                uncertainty=None,
                method=self._method,
                score=round(float(scores[n]), DECIMALS),
                points=None,
                page=None,
                **{name: _stored(values[n]) for name, values in measures.items()},
            )
            for n, (x, y, w, h) in enumerate(full_size.astype(int).tolist())
        ]
        return Sightings(photos, faces, detections, heads, scales[:, None])


def _votes(detections: Detections, heads: Heads) -> Floats:
    """For each detection, the logit that it is a face."""
    large = np.interp(detections.sides, LARGE_SIDES, LARGE_WEIGHTS)
    doubt = np.log(heads.uncertainties / NEUTRAL_UNCERTAINTY)
    doubt += large * np.log(heads.uncertainties / LARGE_UNCERTAINTY).clip(min=0)
    return DETECTION_WEIGHT * detections.logits + FACE_NET_WEIGHT * heads.logits - doubt


def _stored(value: float) -> float | None:
    return None if math.isnan(value) else round(value, DECIMALS)
