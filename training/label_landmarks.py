"""Command: give each face that has a pose its 68 landmarks, into `landmarks.npz`.

The features' points are a person's for HELEN and AFW, and are read off the mesh elsewhere. The
jaw's are those of the morphable shape, fitted to them at the face's labelled pose: people and the
mesh draw the outline that shows, which slides over the cheek as a head turns.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.pose.convention import camera_angles
from indexer.shape_fit.fit import Fitter, Prior
from indexer.shape_fit.landmarks import CHIN, COUNT, JAW, PAIRS, midpoints
from indexer.shape_fit.model_files import read_shape_model
from indexer.shape_fit.shape import ShapeModel
from indexer.shape_fit.swarm import NO_SWARM
from training.command import WORK, Weights, Work, run
from training.data import mesh
from training.data.faces import MESHES_FILE, Corpus
from training.data.human_points import human_landmarks

LANDMARKS_FILE = "landmarks.npz"
NEIGHBOURS = 6  # vertices of the mesh that a landmark is a weighted mean of
# Standard errors in the fit, in metres: of a feature's point, of the chin's and of the outline's.
NOISE, CHIN_NOISE, OUTLINE_NOISE, UNSEEN = 0.002, 0.004, 0.02, 1.0
HELD = 0.3  # degrees: the width of the prior that holds the pose at its label
TRUST_HUMAN, TRUST_MESH, TRUST_SHAPE = 1.5, 1, 0.6
SMALLEST = 44  # pixels


@dataclass(frozen=True)
class LandmarkLabels:
    """One row for each face of the corpus. A face with none has no trust in any."""

    points_xy: Floats  # (n, 68, 2)
    trust: Floats  # (n, 68): how much each counts in the loss


def mesh_weights(meshes_xy: Floats, landmarks_xy: Floats) -> Floats:
    """(68, 468): the means of the mesh's vertices that come nearest to people's landmarks."""
    weights = np.zeros((COUNT, meshes_xy.shape[1]))
    for n in range(COUNT):
        offsets = meshes_xy - landmarks_xy[:, n, None]
        near = np.median(np.linalg.norm(offsets, axis=2), axis=0).argsort()[:NEIGHBOURS]
        # The last row makes the weights sum to one.
        rows = np.vstack(
            [offsets[:, near].swapaxes(1, 2).reshape(-1, NEIGHBOURS), [1e3] * NEIGHBOURS]
        )
        weights[n, near] = nnls(rows, np.r_[np.zeros(len(rows) - 1), 1e3])[0]
    return weights / weights.sum(axis=1, keepdims=True)


def fitted(model: ShapeModel, points_xy: Floats, noise: Floats, rotations: Floats) -> Floats:
    prior = Prior(camera_angles(rotations), np.full((len(rotations), 3), HELD))
    fitter = Fitter(model, NO_SWARM, descents=2)
    return fitter.fit(points_xy, noise, prior).points_xy


def label_landmarks(shape: Weights, work: Work = WORK) -> None:
    """Take people's landmarks and the mesh's, and fill in the rest from the shape."""
    corpus, meshes = Corpus.load(work), np.load(work / MESHES_FILE, mmap_mode="r")
    model, found = read_shape_model(shape).dense(20, 10).as_drawn(), corpus.boxes_xywh
    posed = np.isfinite(corpus.labels.angles[:, 0]) & (boxes.sides(found) >= SMALLEST)
    meshed, human = posed & np.isfinite(meshes[:, 0, 0]), human_landmarks(corpus)
    both = [n for n in human if meshed[n]]
    in_boxes = [(human[n] - boxes.centres(found[n])) / boxes.sides(found[n]) for n in both]
    weights = mesh_weights(meshes[both][..., :2].astype(float), np.array(in_boxes))

    points, trust = np.zeros((len(found), COUNT, 2)), np.zeros((len(found), COUNT))
    for n in np.flatnonzero(meshed).tolist():
        points[n], trust[n] = weights @ mesh.in_photo(meshes[n], found[n])[:, :2], TRUST_MESH
    for n, landmarks in human.items():
        points[n], trust[n] = landmarks, TRUST_HUMAN
    marked, noise = trust.any(axis=1), np.full(COUNT, NOISE)
    noise[JAW], noise[CHIN] = OUTLINE_NOISE, CHIN_NOISE
    shapes = fitted(model, points[marked], noise, corpus.rotations[marked])
    points[marked, JAW] = shapes[:, JAW]
    # The mesh fails in profile. There the shape is fitted to the face net's six points alone.
    rest = posed & ~marked
    points[rest] = _from_six_points(model, corpus.labels.points_xy[rest], corpus.rotations[rest])
    trust[rest] = TRUST_SHAPE
    np.savez(work / LANDMARKS_FILE, points_xy=points.astype("f4"), trust=trust.astype("f4"))


def _from_six_points(model: ShapeModel, six_xy: Floats, rotations: Floats) -> Floats:
    """All the model's points, fitted to these alone."""
    parts = model.mean, model.components, model.expressions
    mean, components, expressions = (np.concatenate([midpoints(p, PAIRS), p], -2) for p in parts)
    padded = np.hstack([six_xy, six_xy[:, :1].repeat(COUNT, axis=1)])
    noise = np.r_[[2 * NOISE] * len(PAIRS), [UNSEEN] * COUNT]
    both = ShapeModel(mean, components, expressions, PAIRS + model.pairs, np.zeros_like(mean))
    return fitted(both, padded, noise, rotations)[:, len(PAIRS) :]


def load_landmarks(work: Path) -> LandmarkLabels:
    return LandmarkLabels(**np.load(work / LANDMARKS_FILE))


if __name__ == "__main__":
    run(label_landmarks)
