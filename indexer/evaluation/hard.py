"""AFLW2000's portraits, turned, backlit, masked, cut and shrunk: are they still read rightly?"""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from indexer.evaluation.aflw2000 import labelled_face, read_samples
from indexer.evaluation.angles import stored_angles
from indexer.evaluation.hard_photos import KnownFace, Picture, hard_pictures
from indexer.evaluation.measures import Errors, Report, Share
from indexer.evaluation.trial import Trial
from indexer.media.decode import read_photo
from indexer.pose.convention import angle_between, to_rotation
from indexer.records import Face

PORTRAITS = 200
WRONG_DEGREES = 30
JPEG_QUALITY = 92


def measure(folder: Path, trial: Trial) -> Report:
    samples = read_samples(folder)
    portraits = [
        Picture(
            cv2.cvtColor(read_photo(sample.path).rgb, cv2.COLOR_RGB2BGR),
            [KnownFace(sample.landmarks_xy, to_rotation(sample.angles))],
        )
        for sample in samples[:: max(len(samples) // PORTRAITS, 1)][:PORTRAITS]
    ]
    with TemporaryDirectory() as scratch:
        truth = {}
        for number, (kind, picture) in enumerate(hard_pictures(portraits)):
            _, jpeg = cv2.imencode(".jpg", picture.bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
            (file := Path(scratch, f"{number}.jpg")).write_bytes(jpeg.tobytes())
            truth[file] = kind, picture.faces
        analyses = trial.analyse(list(truth))
    pairs: dict[str, list[tuple[KnownFace, Face | None]]] = defaultdict(list)
    for (kind, faces), analysis in zip(truth.values(), analyses, strict=True):
        pairs[kind] += [(face, labelled_face(face.landmarks_xy, analysis)) for face in faces]
    return {name: row for kind in pairs for name, row in _report(kind, pairs[kind]).items()}


def _report(kind: str, pairs: list[tuple[KnownFace, Face | None]]) -> Report:
    given = stored_angles([found for _, found in pairs])
    true = np.array([face.rotation for face, _ in pairs])
    errors = angle_between(to_rotation(given[:, :3]), true)
    found = np.isfinite(errors)
    return {
        f"{kind}: found, with an angle": Share.of(found),
        f"{kind}: over {WRONG_DEGREES}° off": Share.of(errors > WRONG_DEGREES),
        f"{kind}: within the uncertainty": Share.of((errors <= given[:, 3])[found]),
        f"{kind}: rotation": Errors.of(errors),
    }
