from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import indexer
from indexer.drawing.synthetic_plots import draw_experiments
from indexer.evaluation import pointing04, synthetic
from indexer.evaluation.synthetic_faces import Misses, photograph, snapshots
from indexer.faces.landmark_net import LandmarkNet
from indexer.methods import pso
from indexer.pose.convention import angle_between, camera_angles, camera_rotation, to_rotation
from indexer.shape_fit.fit import Fitter, Prior
from indexer.shape_fit.from_points import PointsFitter
from indexer.shape_fit.landmarks import JAW, MIRRORED
from indexer.shape_fit.model_files import read_shape_model
from indexer.shape_fit.swarm import Swarm
from indexer.shipped import shipped

MODEL = read_shape_model(shipped("models") / "shape.npz")
DENSE = MODEL.dense(100, 53)


def seen(yaw=0, pitch=0, roll=0, shape=MODEL.mean[:5]):
    """The mean face's five points, or another shape's, by the manual's own formula."""
    turned = Rotation.from_euler("YXZ", [-yaw, -pitch, roll], degrees=True).apply(shape)
    return 900 * turned[:, :2] / (turned[:, 2:] + 1) + (320, 240)


def angles(pose):
    return np.array([pose.yaw, pose.pitch, pose.roll])


@given(st.floats(-179, 179), st.floats(-89, 89), st.floats(-179, 179))
def test_the_cameras_order_of_angles_round_trips(yaw, pitch, roll):
    rotation = camera_rotation(np.array([yaw, pitch, roll]))
    expected = Rotation.from_euler("ZXY", [roll, -pitch, -yaw], degrees=True).as_matrix()
    assert rotation == pytest.approx(expected, abs=1e-9)
    assert camera_angles(rotation) == pytest.approx([yaw, pitch, roll], abs=1e-5)


@settings(max_examples=150)
@given(st.floats(-90, 90), st.floats(-60, 60), st.floats(-180, 180))
def test_a_pose_is_recovered_in_the_indexs_convention(yaw, pitch, roll):
    pose = indexer.pose_from_points(seen(yaw, pitch, roll))
    assert angle_between(to_rotation(angles(pose)), to_rotation(np.array([yaw, pitch, roll]))) < 2.5
    assert pose.residual < 1


@given(st.floats(1e-3, 1e3), st.floats(-1e4, 1e4))
@settings(max_examples=20)
def test_a_pose_does_not_depend_on_the_faces_size_or_place(scale, shift):
    points = seen(35, -12, 8)
    moved = indexer.pose_from_points(points * scale + shift)
    assert angles(moved) == pytest.approx(angles(indexer.pose_from_points(points)), abs=0.05)


@pytest.mark.parametrize("model", [MODEL.cut(100), DENSE], ids=["5 points", "68 points"])
def test_a_faces_result_does_not_depend_on_its_batch(model):
    points = snapshots(model, 40, any_roll=True).points_xy
    points[::2] += np.random.default_rng(0).normal(0, 2, points[::2].shape)
    together = indexer.poses_from_points(points)
    assert indexer.poses_from_points(points[::-1])[::-1] == together
    assert [indexer.pose_from_points(face) for face in points[::7]] == together[::7]
    assert indexer.poses_from_points([]) == indexer.poses_from_points(points[:0]) == []


def test_a_full_profile_may_have_one_eye_behind_the_other():
    assert indexer.pose_from_points(seen(90)[[0, 0, 2, 3, 3]]).yaw == pytest.approx(90, abs=4)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (seen()[:4], r"shape \(5, 2\)"),
        (seen().T, r"shape \(5, 2\)"),
        ([seen()], "poses_from_points"),
        ("eyes", "numbers"),
        (seen() * [[1], [1], [np.nan], [1], [1]], "NaN"),
        (seen() * 1e300, "finite"),
        (np.ones((5, 2)), "coincide"),
        (seen()[[0, 0, 2, 3, 4]], "coincide"),
        (seen()[[0, 1, 3, 3, 4]], "coincide"),
        (np.arange(10).reshape(5, 2), "one line"),
        (np.ones((68, 2)), "coincide"),
        (np.arange(136).reshape(68, 2), "one line"),
        (np.ones((68, 3)), r"\(68, 2\)"),
    ],
)
def test_points_that_make_no_face_get_a_clear_error(points, message):
    with pytest.raises(indexer.UsageError, match=message):
        indexer.pose_from_points(points)


def test_a_batch_names_its_wrong_face():
    with pytest.raises(indexer.UsageError, match="of face 1 "):
        indexer.poses_from_points([seen(), np.zeros((5, 2))])


def test_the_fit_meets_the_papers_figures():
    fitter = Fitter(MODEL.cut(25))
    shots = photograph(fitter.model, 200)
    whole = synthetic.fit_level(fitter, shots, 37).errors()
    swarm = Fitter(fitter.model, synthetic.LONG, descents=0)
    alone = synthetic.fit_level(swarm, shots, 181, synthetic.EXACT_ALONE).errors()
    level = photograph(MODEL.cut(100), 20, 80)
    free = level.misses(PointsFitter(MODEL).fit(level.points_xy).rotations).errors()
    for errors, most in ((whole, (0.6, 1)), (alone, (1.18, 1.14)), (free, (1.18, 2))):
        assert errors["yaw"].mean <= most[0]
        assert errors["pitch"].mean <= most[1]


def test_yaw_is_not_scored_where_it_is_undefined():
    errors = Misses(np.array([[0.0, 90, 0], [0, 0, 0]]), np.array([[50.0, 88, 0], [1, 0, 0]]))
    assert [errors.errors()[angle].mean for angle in ("yaw", "pitch")] == [1, 1]


def test_the_prior_pulls_as_hard_as_it_is_narrow():
    def yaw(width):
        prior = Prior(np.array([[30.0, 0, 0]]), np.full((1, 3), width))
        return camera_angles(Fitter(MODEL.cut(25)).fit(seen(20)[None], 0.004, prior).rotations)[
            0, 0
        ]

    assert 20 < yaw(40) < 21 < yaw(4) < 29 < yaw(0.3) < 30


def test_68_exact_points_give_the_rotation_at_any_roll_and_expression():
    shots = snapshots(DENSE, 200, any_roll=True)
    fitted = to_rotation(np.array([*map(angles, indexer.poses_from_points(shots.points_xy))]))
    assert shots.misses(fitted).errors()["rotation"].mean <= 0.8


@pytest.mark.parametrize("expression", range(4))
def test_an_expression_does_not_read_as_pitch(expression):
    for weight in (-3, 3):
        shape = DENSE.mean + weight * DENSE.expressions[expression]
        assert indexer.pose_from_points(seen(20, 0, 0, shape)).pitch == pytest.approx(0, abs=1)


@pytest.mark.parametrize("yaw", [-45, -20, 0, 30])
@pytest.mark.parametrize("model", [DENSE, DENSE.as_drawn()], ids=["3D-style", "drawn"])
def test_a_jaw_that_slides_along_the_outline_does_not_move_the_pose(model, yaw):
    shape = model.mean.copy()
    # The far side of the jaw is hidden, so dlib puts its points further forward, on the cheek.
    far = shape[JAW, 0] * yaw > 0
    shape[JAW][far] *= (0.9, 1, 0.5)
    pose = indexer.pose_from_points(seen(yaw, 10, 5, shape))
    assert angle_between(to_rotation(angles(pose)), to_rotation(np.array([yaw, 10, 5]))) < 2


def test_the_mirrored_order_of_the_landmarks_is_their_mirror_image():
    assert DENSE.mean[MIRRORED] * (-1, 1, 1) == pytest.approx(DENSE.mean, abs=1e-4)


def test_a_point_counts_for_as_little_as_its_error_is_large():
    points, noise = seen(25, 0, 0, DENSE.mean), np.full(68, 0.001)
    points[:8] += 40
    fitter = Fitter(MODEL.dense(10, 5))
    trusting = fitter.fit(points[None], noise).rotations
    noise[:8] = 0.1
    doubting = fitter.fit(points[None], noise).rotations
    true = to_rotation(np.array([25, 0, 0]))
    assert angle_between(doubting, true) < 0.5 < 5 < angle_between(trusting, true)


def test_pso_stays_near_the_net_and_stores_its_residual(library):
    (net,) = indexer.analyze(library / "astronaut.jpg")
    indexer.scan(library / "astronaut.jpg", method="pso")
    with indexer.Index() as index:
        (refined,) = index.query()
    assert (refined.method, refined.points, net.residual) == ("pso", net.points, None)
    assert angles(refined) == pytest.approx(angles(net), abs=2)
    assert angles(refined).tolist() != angles(net).tolist()
    assert 0 < refined.residual < 5


@pytest.mark.parametrize("quarters", [0, 1])
def test_pso_follows_its_landmarks_away_from_the_nets_angles(astronaut, monkeypatch, quarters):
    pixels = np.rot90(np.asarray(astronaut), -quarters)
    (net,) = indexer.analyze(pixels)
    further = to_rotation(angles(net)) @ to_rotation(np.array([12, 0, 0]))
    look = LandmarkNet.look

    def turned_further(*arguments):
        points = 550 * (DENSE.as_drawn().mean @ further.T)[None, :, :2] + net.points.nose
        return replace(look(*arguments), points_xy=points)

    monkeypatch.setattr(pso.LandmarkNet, "look", turned_further)
    (refined,) = indexer.analyze(pixels, method="pso")
    assert angle_between(to_rotation(angles(refined)), further) < 9


def test_the_experiments_run_and_are_drawn(monkeypatch):
    monkeypatch.setattr(synthetic, "LONG", Swarm(10, 10))
    done = list(synthetic.run_experiments(MODEL, faces=1))
    by_axis = {experiment.axis: experiment.report() for experiment in done}
    assert by_axis["px"]["yaw: 4 px"].mean > 3 * by_axis["px"]["yaw: 0 px"].mean
    assert by_axis["points"]["pitch: 15 points"].mean < by_axis["points"]["pitch: 5 points"].mean
    assert draw_experiments(done).size == (1600, 800)


def test_the_modified_error_takes_off_each_persons_own_zero():
    faces = [
        indexer.Face(0, 0, 1, 1, yaw, 0, 0, 1, "net", 1, None) for yaw in (4.0, 19.0, -3.0, 14.0)
    ]
    true = np.array([[0, 0, 0], [15, 0, 0]] * 2, float)
    report = pointing04.modified_report(faces, true, ["a", "a", "b", "b"])
    assert report["yaw, plain: both within 30°"].mean == 2.5
    assert report["yaw, modified: both within 30°"].mean == 1
