"""The eye and mouth nets as classifiers of single patches, on faces with known points."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels
from indexer.evaluation.measures import Report, Share
from indexer.evaluation.points_csv import MarkedFace, read_points, with_photos
from indexer.evaluation.trial import Trial
from indexer.faces.view import View
from indexer.methods.triangle.features import EYE, MOUTH, Feature, FeatureNet
from indexer.methods.triangle.portrait import SIDE, stretch, view_of_points

NEGATIVES = 5  # for each positive: half from elsewhere on the face, half from the rest of the photo
FACE_REACH = np.array([26, 32])  # from the portrait's centre to the cheeks, and to brow and chin
CLEAR = 5  # a negative's centre is at least this many pixels from the feature


def measure(file: Path, trial: Trial) -> Report:
    return patch_report(read_points(file), trial)


def patch_report(faces: list[MarkedFace], trial: Trial) -> Report:
    nets = [FeatureNet(f, trial.settings.model(f"{f.name}.onnx")) for f in (EYE, MOUTH)]
    rng = np.random.default_rng(0)
    positives: dict[str, list[bool]] = {net.feature.name: [] for net in nets}
    negatives: dict[str, list[bool]] = {net.feature.name: [] for net in nets}
    for number, (face, photo) in enumerate(with_photos(faces)):
        view = view_of_points(face.points_xy)
        for net in nets:
            true = face.points_xy[list(net.feature.points)]
            count = NEGATIVES * len(true)
            on_face = (count + number % 2) // 2
            others = _other_places(rng, view, photo.grey, true, on_face, count - on_face)
            patches = _patches(net.feature, view, photo.grey, np.vstack([true, others]))
            said = net.chances(patches).ravel() >= 0.5
            positives[net.feature.name] += said[: len(true)].tolist()
            negatives[net.feature.name] += (~said[len(true) :]).tolist()
    report: Report = {}
    for name, right in positives.items():
        report[f"{name} patches: right"] = Share.of(np.array(right + negatives[name]))
        report[f"{name} patches: positives right"] = Share.of(np.array(right))
    return report


def _other_places(
    rng: Generator, view: View, grey: Pixels, true_xy: Floats, on_face: int, off_face: int
) -> Floats:
    """Points of the photo that are not the feature. In a close-up, the face's rim counts as off."""
    near = rng.uniform(-1, 1, (200, 2)) * FACE_REACH + SIDE / 2
    gaps = np.linalg.norm(near[:, None] - view.from_photo(true_xy), axis=2).min(axis=1)
    anywhere = rng.random((200, 2)) * grey.shape[::-1]
    reach = (abs(view.from_photo(anywhere) - SIDE / 2) / FACE_REACH).max(axis=1)
    outside = anywhere[np.argsort(-reach.clip(max=1), kind="stable")]
    return np.vstack([view.to_photo(near[gaps >= CLEAR][:on_face]), outside[:off_face]])


def _patches(feature: Feature, view: View, grey: Pixels, centres_xy: Floats) -> Pixels:
    """At the scale, roll and contrast of the face's portrait."""
    portrait, (width, height) = view.cut(grey), feature.patch
    views = [view._replace(x=x, y=y, width=width, height=height) for x, y in centres_xy]
    return np.stack([stretch(patch.cut(grey), portrait) for patch in views])
