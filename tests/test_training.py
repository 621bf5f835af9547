from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import indexer
from indexer.evaluation.points_csv import MarkedFace
from indexer.evaluation.synthetic_faces import photograph
from indexer.faces import boxes
from indexer.faces.detector import Detector
from indexer.faces.runtime import Net
from indexer.methods.triangle.features import EYE
from indexer.pose.convention import camera_rotation, to_angles, to_rotation
from indexer.shape_fit.landmarks import PAIRS, midpoints
from indexer.shape_fit.model_files import Y_UP, read_shape_model
from indexer.shipped import shipped
from training import (
    confirmer,
    detail,
    detector,
    face,
    features,
    landmarks,
    loop,
    occlusion,
    retrain,
    shape,
    skin,
)
from training.crop_batches import CropBatches
from training.data import augment, hard_cases
from training.data.faces import FACES_FILE, MESHES_FILE, Corpus, FaceLabels
from training.data.mistakes import Mistakes, find_mistakes
from training.data.scenes import SCENES_FILE, Scene, write_scenes
from training.export import load_exported
from training.feature_batches import FeatureBatches
from training.label_landmarks import LANDMARKS_FILE
from training.label_quality import CLOSED_FOLDER, GRADES_FILE, Grades
from training.warm_start import warm_start

BOX = np.array([[180.0, 65, 92, 110]])
POINTS = np.array([(203.0, 101), (247, 104), (224, 127), (202, 140), (245, 143), (223, 147)])


@pytest.fixture
def work(library, tmp_path):
    """A work folder, as the labelling commands leave it."""
    write_scenes(tmp_path / SCENES_FILE, [Scene(library / "astronaut.jpg", "wider", BOX)])
    FaceLabels(np.array([[30.0, 10, 0]]), POINTS[None], np.ones((1, 6))).save(tmp_path / FACES_FILE)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "method"), [("eye", "triangle"), ("mouth", "triangle"), ("detector", "net")]
)
def test_round_trip_from_a_querys_csv_to_a_scan(cli, library, tmp_path, name, method):
    indexer.scan(library)
    (tmp_path / "labels.csv").write_text(cli("query", "--format", "csv").stdout)
    indexer.scan(library, method=method)
    cli(name, "labels.csv", "--out", "own", "--steps", 3, module="training.retrain")
    assert [file.name for file in (tmp_path / "own").iterdir()] == [f"{name}.onnx"]
    done = cli("scan", library, "--method", method, "--models", "own")
    assert "3 photos analysed, 2 faces (2 with an angle), 0 skipped" in done.stderr


def test_fine_tuning_moves_the_face_net_toward_the_labels(library, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "WARM_UP_STEPS", 1)
    (library / "faces.csv").write_text(
        "path,x,y,w,h,yaw,pitch,roll\nastronaut.jpg,180,65,92,110,0,25,3"
    )
    retrain.retrain("face", library / "faces.csv", tmp_path / "own", tmp_path / "work", steps=12)
    (before,), (after,) = (
        indexer.analyze(library / "astronaut.jpg", models=own) for own in (None, tmp_path / "own")
    )
    assert before.pitch + 3 < after.pitch < 35


@pytest.mark.parametrize(
    ("name", "net"),
    [
        ("detector", detector.DetectorNet()),
        ("face", face.FaceNetModule()),
        ("eye", features.PatchNet(EYE)),
    ],
)
def test_fine_tuning_starts_from_the_shipped_weights(astronaut, name, net):
    load_exported(net, file := shipped("models") / f"{name}.onnx")
    images = np.array(astronaut.crop((150, 45, 300, 195)).convert("L").resize((net.side,) * 2))[
        None
    ]
    given = net(torch.from_numpy(images[:, None]))
    for ours, shipped_output in zip(given, Net(file, net.outputs)(images), strict=True):
        gap = abs(ours.detach().numpy() - shipped_output).mean()
        assert gap < 0.04 * abs(shipped_output).mean()  # int8 rounds the shipped net's layers


def test_a_warm_start_computes_what_the_exported_net_does(work):
    batches = CropBatches(face.BATCH_SPEC, Corpus.load(work), Mistakes.none())
    started, folded = face.FaceNetModule(), face.FaceNetModule()
    warm_start(started, file := shipped("models") / "face.onnx", batches)
    load_exported(folded, file)
    images = torch.from_numpy(batches(np.random.default_rng(1))[0][:8, None])
    torch.testing.assert_close(started.eval()(images), folded(images), atol=0.01, rtol=0.01)


def test_a_resumed_run_ends_where_an_unbroken_one_does(library, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    batches = FeatureBatches(EYE, [MarkedFace(library / "astronaut.jpg", POINTS[[0, 1, 5]], "")])

    def run(checkpoint, batches_left):
        torch.manual_seed(0)
        net, left = features.PatchNet(EYE), [batches] * batches_left
        schedule = loop.Schedule(steps=5, seed=1, rate=0.1)
        loop.train(net, lambda rng: left.pop()(rng), features.loss, schedule, checkpoint, "cpu")
        return net.state_dict()

    with pytest.raises(IndexError):
        run(tmp_path / "broken.pt", 3)
    torch.testing.assert_close(run(tmp_path / "broken.pt", 2), run(tmp_path / "whole.pt", 5))


def test_a_crops_labels_turn_and_mirror_with_it(work):
    batches = CropBatches(confirmer.SCREENER_SPEC, Corpus.load(work), Mistakes.none())
    *_, rotations, points, _ = batches(np.random.default_rng(0))
    eye_line = (points[:, 1] - points[:, 0]) @ [1, 1j]
    ear_line = rotations[:, :2, 0] @ [1, 1j]
    assert abs(np.angle(eye_line / ear_line, deg=True)) == pytest.approx(3.9, abs=0.1)
    level = abs(np.angle(ear_line, deg=True)) < 3
    assert {
        (round(yaw / 30), round(pitch / 10)) for yaw, pitch, _ in to_angles(rotations[level])
    } == {(1, 1), (-1, 1)}


def test_what_is_no_face_is_changed_as_often_as_a_face(work, monkeypatch):
    """Otherwise a net learns that a mask, a patch or a blur means a face."""
    changes = []
    for module, name in (hard_cases, "wear_mask"), (hard_cases, "coarsen"), (augment, "cover"):
        monkeypatch.setattr(module, name, lambda _, crop, *__, n=name: changes.append(n) or crop)
    corpus = Corpus.load(work)
    flag = Mistakes(np.zeros(1, int), BOX - (150, 0, 0, 0), *np.zeros((2, 1)), np.zeros(1, bool))

    def counts(faces, non_faces):
        changes.clear()
        spec = replace(confirmer.CONFIRMER_SPEC, faces=faces, non_faces=non_faces)
        CropBatches(spec, corpus, flag)(np.random.default_rng(0))
        return Counter(changes)

    of_faces, of_others = counts(800, 0), counts(1, 800)
    assert len(of_faces) == 3
    assert of_others == pytest.approx(of_faces, rel=0.35)


def test_the_mistakes_include_those_that_the_confirmer_puts_right(work):
    corpus, models = Corpus.load(work), shipped("models")
    mistakes = find_mistakes(models, corpus)
    proposals = Detector(models / "detector.onnx").propose(corpus.photos, [20], np.inf)
    false = proposals[(boxes.iou(proposals.boxes_xywh, BOX)[:, 0] < 0.25) & (proposals.sides >= 20)]
    assert len(false) > 2
    assert boxes.iou(false.boxes_xywh, mistakes.boxes_xywh).max(axis=1) == pytest.approx(1)
    assert boxes.iou(mistakes.boxes_xywh, BOX).max() < 0.25


def test_frozen_blocks_keep_their_weights(work):
    batches = CropBatches(face.BATCH_SPEC, Corpus.load(work), Mistakes.none())
    net = face.FaceNetModule().freeze(3)
    before = {name: weights.clone() for name, weights in net.body.named_parameters()}
    loop.train(net, batches, face.loss, loop.Schedule(1, 0, 0.1), work / "run.pt", "cpu")
    moved = {n[0] for n, weights in net.body.named_parameters() if not weights.equal(before[n])}
    assert moved == set("345678")


def test_every_net_trains_from_nothing_and_loads_in_a_scan(library, work):
    out, start = work / "built", shipped("models")
    (work / "points.csv").write_text(
        "path,right_eye_x,right_eye_y,left_eye_x,left_eye_y,mouth_x,mouth_y\n"
        "photos/astronaut.jpg,203,101,247,104,223,147"
    )
    (work / CLOSED_FOLDER).mkdir()
    for name in (SCENES_FILE, FACES_FILE):
        (work / CLOSED_FOLDER / name).write_bytes((work / name).read_bytes())
    rng, yes = np.random.default_rng(0), np.ones(1, bool)
    np.save(work / MESHES_FILE, rng.normal(0, 0.2, (1, 468, 3)))
    np.savez(work / GRADES_FILE, **vars(Grades(np.zeros(1, int), np.zeros(1, int), yes, ~yes)))
    points = rng.normal((225, 120), 20, (1, 68, 2))
    np.savez(work / LANDMARKS_FILE, points_xy=points, trust=np.ones((1, 68), "f4"))
    detector.train_detector(out, work=work, steps=2)
    for name in confirmer.LESSONS:
        confirmer.train_confirmer(name, start, out, work=work, steps=2)
    face.train_face_net(start, out, work=work, steps=2)
    detail.train_detail_net(out, work, steps=2)
    occlusion.train_occlusion_net(out / "confirmer.onnx", out, work, steps=2)
    landmarks.train_landmark_net(out, work=work, steps=2)
    for name in ("eye", "mouth"):
        features.train_feature(name, work / "points.csv", out, work, steps=2)
    assert {file.name for file in out.iterdir()} == {
        f.name for f in shipped("models").glob("*.onnx")
    }
    for method in ("pso", "triangle"):
        assert indexer.scan(library, method=method, models=out).photos == 3
    assert not any(b"training/" in file.read_bytes() for file in out.iterdir())


def test_the_skin_table_reads_ucis_columns_as_blue_green_red(tmp_path):
    for folder in ("uci-skin", "fairface/train"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "uci-skin/Skin_NonSkin.txt").write_text("r,g,b,skin\n74,85,123,1\n200,90,40,2\n")
    Image.new("RGB", (224, 224), (240, 200, 180)).save(tmp_path / "fairface/train/1.jpg")
    skin.build_skin_table(tmp_path, tmp_path)
    colours = np.array([[(123, 85, 74), (240, 200, 180), (40, 90, 200), (74, 85, 123)]], np.uint8)
    assert np.load(tmp_path / "skin.npy")[skin.chroma(colours)].tolist() == [[255, 255, 0, 0]]


def test_the_shape_model_is_levelled_to_the_labels_and_learns_where_people_draw(library, tmp_path):
    level = read_shape_model(shipped("models") / "shape.npz").dense(0, 0)
    tipped = level.mean @ to_rotation(np.array([0, 12, 0])).T * Y_UP / shape.METRES
    (tmp_path / "ict-facekit").mkdir()
    modes = np.random.default_rng(0).normal(0, 0.001, (30, 68, 3))
    np.savez(
        tmp_path / "ict-facekit/landmarks68.npz", mean=tipped, identity=modes, expression=modes
    )
    shots = photograph(level, 1, 30)
    angles, points = to_angles(camera_rotation(shots.angles)), midpoints(shots.points_xy, PAIRS)
    FaceLabels(angles, points, np.ones((len(angles), 6))).save(tmp_path / FACES_FILE)
    # People drew the frontal face, with its chin 5 mm lower.
    drawn = 1000 * level.mean[:, :2] + 1e-9
    drawn[8, 1] += 5
    np.savetxt(library / "astronaut.pts", drawn)
    found = np.tile([900.0, 900, 9, 9], (len(angles), 1))
    found[len(angles) // 2] = -80, -80, 160, 160
    write_scenes(tmp_path / SCENES_FILE, [Scene(library / "astronaut.jpg", "helen", found)])
    shape.build_shape_model(tmp_path, tmp_path, tmp_path)
    built = read_shape_model(tmp_path / "shape.npz").dense(0, 0)
    assert built.mean == pytest.approx(level.mean, abs=5e-4)
    assert built.drawn_offsets[[8, 30], 1] == pytest.approx([0.005, 0], abs=5e-4)


def test_principal_components_keep_the_covariance_and_come_largest_first():
    modes = np.random.default_rng(0).normal(size=(9, 68, 3))
    modes -= modes.mean(axis=1, keepdims=True)
    before, after = modes.reshape(9, -1), shape.principal_components(modes).reshape(9, -1)
    assert after.T @ after == pytest.approx(before.T @ before)
    assert (np.diff(np.linalg.norm(after, axis=1)) < 0).all()
