import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

from indexer import Face, analyze
from indexer.analysis.settings import Settings
from indexer.evaluation import (
    aflw2000,
    eyes,
    faceless,
    fairface,
    hard,
    pointing04,
    qualities,
    wider,
)
from indexer.evaluation.hard_photos import CHANGES, CROWDS
from indexer.evaluation.measures import Errors, Share, report_lines
from indexer.evaluation.trial import Trial
from indexer.evaluation.wider_labels import read_labels, read_val
from indexer.pose.convention import to_aflw, to_rotation
from indexer.records import Analysis
from indexer.shape_fit.model_files import read_shape_model
from indexer.shipped import shipped

TRIAL = Trial(Settings.choose())


def detection(x, score, side=50):
    return Face(x, 0, side, side, None, None, None, None, "net", score, None)


def test_errors_wrap_around_and_leave_out_faces_with_no_angle():
    errors = Errors.between(np.array([179, 4, math.nan, -6]), np.array([-179, 0, 50, 0]))
    assert errors == Errors(3, 4, pytest.approx((8 / 3) ** 0.5), 3, 4, 5)
    lines = list(report_lines({"found": Share(3, 4), "yaw": errors}))
    assert lines[0].split() == ["found", "75.0%", "3", "of", "4"]
    assert lines[-1].split() == ["yaw", "3", "4.00", "1.63", "4.00", "3.00", "5.00"]


def test_wider_ignores_small_faces_and_counts_a_second_box_as_false():
    labelled = np.array([[0, 0, 50, 50], [100, 0, 50, 50], [200, 0, 20, 20], [300, 0, 50, 50]])
    found = (detection(0, 0.9), detection(200, 0.85, 20), detection(2, 0.8), detection(100, 0.7))
    assert wider.detection_report([(labelled, Analysis(640, 480, found))]) == {
        "recall": Share(2, 3),
        "precision": Share(2, 3),
        "recall at 95% precision": Share(1, 3),
    }


def test_both_of_widers_label_layouts_give_the_same_boxes(tmp_path):
    (tmp_path / "own.txt").write_text("e/a.jpg\n1\n10 20 30 40 0 0 0 0 0 0 \n")
    (tmp_path / "v2.txt").write_text("# e/a.jpg 640 480\n10 20 40 60\n")
    for name in ("own.txt", "v2.txt"):
        assert read_labels(tmp_path / name)["e/a.jpg"].tolist() == [[10, 20, 30, 40]]


def test_wider_is_measured_on_every_third_photo(tmp_path):
    (tmp_path / "labelv2.txt").write_text("".join(f"# {n}.jpg 9 9\n" for n in range(1, 8)))
    assert [path.stem for path in read_val(tmp_path)[0]] == ["1", "4", "7"]


def test_the_area_under_the_roc_curve_counts_a_tie_as_a_half():
    values, positive = np.array([1, 2, 2, 3, 0]), np.array([0, 0, 1, 1, 1], bool)
    assert qualities.area_under_roc(values, positive) == pytest.approx(3.5 / 6)


def test_the_hard_photos_carry_their_labels_along(tmp_path, astronaut):
    astronaut.crop((100, 0, 356, 256)).save(file := tmp_path / "image1.jpg", quality=95)
    (face,), shape = analyze(file), read_shape_model(shipped("models") / "shape.npz").dense(0, 0)
    angles = np.array([face.yaw, face.pitch, face.roll])
    landmarks = 600 * shape.mean @ to_rotation(angles).T + (*face.points.nose, 0)
    labels = {"Pose_Para": np.radians([to_aflw(angles)[[1, 0, 2]]]), "pt3d_68": landmarks.T}
    savemat(file.with_suffix(".mat"), labels)
    report = hard.measure(tmp_path, TRIAL)
    for kind in (*CHANGES, *CROWDS):
        assert report[f"{kind}: found, with an angle"] == Share(1, 1)
        assert report[f"{kind}: rotation"].mean < 9


def test_a_throat_read_as_a_level_face_counts_even_beside_the_true_face():
    def photo(*pitches):
        return Analysis(9, 9, tuple(replace(detection(0, 1), pitch=pitch) for pitch in pitches))

    photos = [photo(50, 3), photo(40), photo(None), photo(20), photo(0)]
    report = pointing04.steep_report(photos, np.array([90, 90, 90, 60, 30]))
    assert list(report.values()) == [Share(1, 4), Share(2, 3)]


def test_eyes_are_measured_on_yales_names_and_a_missed_face_is_wrong(tmp_path, astronaut):
    (tmp_path / "yale").mkdir()
    for name in ("subject01.happy", "subject01.sleepy"):
        astronaut.save(tmp_path / "yale" / name, "PNG")
    astronaut.crop((0, 400, 99, 499)).save(tmp_path / "yale/subject01.sad", "GIF")
    report = eyes.measure(tmp_path, TRIAL)
    assert report["Yale, the rest: read as open"] == Share(1, 2)
    assert report["Yale, sleepy: read as closed"] == Share(0, 1)


def test_aflw2000_flips_yaw_drops_wild_labels_and_matches_by_overlap(tmp_path, astronaut):
    on_face = np.random.default_rng(0).uniform((185, 90, 0), (268, 172, 1), (68, 3)).T
    for n, (yaw, landmarks) in enumerate([(20, on_face), (120, on_face), (0, on_face + 200)]):
        astronaut.save(tmp_path / f"image{n}.jpg")
        labels = {"Pose_Para": np.radians([[0, yaw, 0, 0]]), "pt3d_68": landmarks}
        savemat(tmp_path / f"image{n}.mat", labels)
    report = aflw2000.measure(tmp_path, TRIAL)
    assert report["found"] == Share(1, 2)
    assert report["yaw: all"].mean == pytest.approx(analyze(tmp_path / "image0.jpg")[0].yaw + 20)


def test_pointing04_reads_pitch_then_yaw_from_the_name(tmp_path, astronaut):
    astronaut.save(file := tmp_path / "person01107-30+60.jpg")
    report, (face,) = pointing04.measure(tmp_path, TRIAL), analyze(file)
    assert report["yaw: all"].mean == pytest.approx(face.yaw + 60)
    assert report["pitch: all"].mean == pytest.approx(face.pitch + 30)


def test_fairface_counts_large_faces_by_group(tmp_path, astronaut):
    (tmp_path / "val").mkdir()
    astronaut.crop((165, 55, 285, 175)).resize((224, 224)).save(tmp_path / "val/1.jpg")
    astronaut.resize((224, 224)).save(tmp_path / "val/2.jpg")
    (tmp_path / fairface.LABELS).write_text("file,race\nval/1.jpg,A\nval/2.jpg,B\n")
    report = fairface.measure(tmp_path, TRIAL)
    assert [report[f"found, with a yaw: {group}"].count for group in "AB"] == [1, 0]


def test_faceless_counts_the_photos_that_get_a_face(library):
    (library / "broken.jpg").unlink()
    assert faceless.measure(library, TRIAL) == {"photos with a face": Share(2, 3)}
