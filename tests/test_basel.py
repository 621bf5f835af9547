"""Files in the Basel Face Model's layouts, which hold our own shape at Basel's vertices."""

import json
import sys

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import indexer
from indexer.pose.convention import to_rotation
from indexer.shape_fit.model_files import read_shape_model
from indexer.shipped import shipped

DENSE = read_shape_model(shipped("models") / "shape.npz").dense(30, 0)
OURS = read_shape_model(shipped("models") / "shape.npz").cut(30)
POINTS = [(203, 101), (247, 104), (228, 127), (202, 140), (245, 143)]
# The two of the 68 landmarks that each vertex lies midway between. The first two are the pupils.
VERTICES = {1: [36, 39], 2: [42, 45], 8319: [30, 30], 5006: [48, 48], 11714: [54, 54]}
VERTICES |= {2088: [36, 36], 5959: [39, 39], 10603: [42, 42], 14472: [45, 45]}
OTHERS = {"center.nose.tip": 8319, "right.lips.corner": 5006, "left.lips.corner": 11714}
PUPILS = {"right.eye.pupil.center": 1, "left.eye.pupil.center": 2}
CORNERS = {"right.eye.corner_outer": 2088, "right.eye.corner_inner": 5959}
CORNERS |= {"left.eye.corner_inner": 10603, "left.eye.corner_outer": 14472}


def mesh(per_metre):
    """The mean, the orthonormal-style basis and the deviations, with y up and z forward."""
    mean, basis = np.zeros((53490, 3)), np.zeros((53490, 3, 30))
    for vertex, point in VERTICES.items():
        mean[vertex] = (DENSE.mean[point].mean(axis=0) * (1, -1, -1) + (0, 0, 0.13)) * per_metre
        basis[vertex] = (DENSE.components[:, point].mean(axis=1) * (1, -1, -1) * per_metre).T
    deviations = np.linspace(900, 30, 30)
    return mean.astype("f4"), (basis.reshape(-1, 30) / deviations).astype("f4"), deviations


def write_mat(file, per_metre=1e6, without=None):
    mean, basis, deviations = mesh(per_metre)
    parts = {"shapeMU": mean.reshape(-1, 1), "shapePC": basis, "shapeEV": deviations[:, None]}
    savemat(file, {name: part for name, part in parts.items() if name != without})


def write_h5(file, names=PUPILS | OTHERS, without=None, wrap=lambda text: np.array([text], "S")):
    mean, basis, deviations = mesh(1e3)
    marks = [{"id": name, "coordinates": (mean[n] + 0.1).tolist()} for name, n in names.items()]
    parts = {"mean": mean.ravel(), "pcaBasis": basis, "pcaVariance": deviations**2}
    with h5py.File(file, "w") as stored:
        stored["metadata/landmarks/json"] = wrap(json.dumps(marks))
        for name in parts.keys() - {without}:
            stored[f"shape/model/{name}"] = parts[name]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("01_MorphableModel.mat", write_mat),
        ("model2017.h5", write_h5),
        ("model2019.H5", lambda file: write_h5(file, CORNERS | OTHERS, wrap=str)),
    ],
)
def test_each_layout_gives_the_shape_that_it_holds(tmp_path, name, write):
    write(file := tmp_path / name)
    model = read_shape_model(file)
    assert model.cut(30).mean == pytest.approx(OURS.mean, abs=1e-7)
    assert model.cut(30).components == pytest.approx(OURS.components, abs=1e-7)
    theirs, ours = (indexer.pose_from_points(POINTS, shape_model=f) for f in (file, None))
    assert theirs.yaw == pytest.approx(ours.yaw, abs=0.05)
    # Of 68 points, it takes those that it has.
    assert len(model.dense(0, 0).mean) == (5 if name == "model2017.h5" else 7)
    turned = DENSE.mean @ to_rotation(np.array([30, 10, 0])).T
    pose = indexer.pose_from_points(900 * turned[:, :2] / (turned[:, 2:] + 1), shape_model=file)
    assert (pose.yaw, pose.pitch) == pytest.approx((30, 10), abs=1.5)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.mat", lambda file: write_mat(file, without="shapePC"), "lacks shapePC"),
        ("a.mat", lambda file: write_mat(file, per_metre=1e3), "human size"),
        ("a.mat", lambda file: file.write_text("text"), "not a usable"),
        ("a.h5", lambda file: write_h5(file, without="pcaVariance"), "lacks shape/model/pcaVar"),
        ("a.h5", lambda file: write_h5(file, OTHERS), "lack right.eye.pupil.center"),
        ("a.h5", lambda file: file.write_text("text"), "not a usable"),
        ("a.obj", lambda file: file.touch(), r"\.mat of 2009"),
        ("a.h5", lambda file: None, "does not exist"),
    ],
)
def test_a_wrong_file_gets_a_message_that_names_what_is_missing(tmp_path, name, write, message):
    write(file := tmp_path / name)
    with pytest.raises(indexer.UsageError, match=message):
        indexer.pose_from_points(POINTS, shape_model=file)


def test_without_h5py_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(indexer.IndexerError, match="bfm extra"):
        read_shape_model(tmp_path / "a.h5")


def test_a_scan_takes_the_file_and_counts_it_as_another_model(cli, library, tmp_path):
    write_mat(tmp_path / "bfm.mat")
    cli("scan", library, "--method", "pso")
    done = cli("scan", library, "--method", "pso", "--shape-model", "bfm.mat")
    assert "3 photos analysed, 2 faces" in done.stderr
    refused = cli("scan", library, "--method", "net", "--shape-model", "bfm.mat", status=2)
    assert "Only the pso" in refused.stderr
