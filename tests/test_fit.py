import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import indexer
from indexer.drawing.synthetic_plots import draw_experiments
from indexer.evaluation import pointing04, synthetic
from indexer.evaluation.synthetic_faces import Misses, photograph
from indexer.methods.pso import point_noise
from indexer.pose.convention import angle_between, camera_angles, camera_rotation, to_rotation
from indexer.shape_fit.fit import Fitter, Prior
from indexer.shape_fit.model_files import read_shape_model
from indexer.shape_fit.swarm import Swarm
from indexer.shipped import shipped

MODEL = read_shape_model(shipped("models") / "shape.npz")


def seen(yaw=0, pitch=0, roll=0):
    """The mean face's five points, by the manual's own formula."""
    turned = Rotation.from_euler("YXZ", [-yaw, -pitch, roll], degrees=True).apply(MODEL.mean[:5])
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


def test_a_faces_result_does_not_depend_on_its_batch():
    points = photograph(MODEL, 1, 30, 40, noise=1).points_xy[:, :5]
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
    swarm = Fitter(fitter.model, synthetic.LONG, descends=False)
    alone = synthetic.fit_level(swarm, shots, 181, synthetic.EXACT_ALONE).errors()
    free = synthetic.fit_free(fitter, photograph(MODEL, 20, 80)).errors()
    for errors, most in ((whole, (0.6, 1)), (alone, (1.18, 1.14)), (free, (1.18, 2))):
        assert errors["yaw"].mean <= most[0]
        assert errors["pitch"].mean <= most[1]


def test_yaw_is_not_scored_where_it_is_undefined():
    errors = Misses(np.array([[0.0, 90, 0], [0, 0, 0]]), np.array([[50.0, 88, 0], [1, 0, 0]]))
    assert [error.mean for error in errors.errors().values()] == [1, 1]


def test_the_prior_pulls_as_hard_as_it_is_narrow():
    def yaw(width):
        prior = Prior(np.array([[30.0, 0, 0]]), np.full((1, 3), width))
        return camera_angles(Fitter(MODEL.cut(25)).fit(seen(20)[None], 0.1, prior).rotations)[0, 0]

    assert 20 < yaw(40) < 21 < yaw(4) < 29 < yaw(0.3) < 30


def test_points_on_the_hidden_side_count_for_less():
    frontal, to_the_right = point_noise(to_rotation(np.array([[0, 0, 0], [70, 0, 0]])))
    # A head turned to the image's right shows its own right side.
    assert (to_the_right > frontal).tolist() == [False, True, True, False, True]
    assert to_the_right[1] > to_the_right[2]


def test_pso_stays_near_the_net_and_stores_its_residual(library):
    (net,) = indexer.analyze(library / "astronaut.jpg")
    indexer.scan(library / "astronaut.jpg", method="pso")
    with indexer.Index() as index:
        (pso,) = index.query()
    assert (pso.method, pso.points, net.residual) == ("pso", net.points, None)
    assert angles(pso) == pytest.approx(angles(net), abs=2)
    assert 0 < pso.residual < 5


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
