import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from indexer import UsageError, triangle_yaw
from indexer.methods.triangle.formula import eye_line_roll
from indexer.pose import convention
from indexer.shape_fit.landmarks import TRIANGLE, six_points

EYES = [(100, 100), (160, 100)]
angles = st.tuples(st.floats(-179, 179), st.floats(-89, 89), st.floats(-179, 179)).map(np.array)


@given(angles)
def test_rotation_is_scipys_yxz_and_converts_back(pose):
    expected = Rotation.from_euler("YXZ", pose * (-1, -1, 1), degrees=True).as_matrix()
    assert convention.to_rotation(pose) == pytest.approx(expected)
    assert convention.to_angles(expected) == pytest.approx(pose, abs=1e-6)


@given(st.tuples(st.floats(-89, 89), st.floats(-89, 89), st.floats(-179, 179)))
def test_aflw_angles_give_the_same_rotation_and_convert_back(pose):
    yaw, pitch, roll = pose
    expected = Rotation.from_euler("XYZ", [-pitch, yaw, roll], degrees=True).as_matrix()
    ours = convention.from_aflw(np.array(pose))
    assert convention.to_rotation(ours) == pytest.approx(expected, abs=1e-6)
    assert convention.to_aflw(ours) == pytest.approx(pose, abs=1e-5)


@given(angles, angles)
def test_angle_between_rotations_is_scipys(a, b):
    first, second = convention.to_rotation(a), convention.to_rotation(b)
    expected = math.degrees(Rotation.from_matrix(first.T @ second).magnitude())
    assert convention.angle_between(first, second) == pytest.approx(expected, abs=1e-4)


@given(angles)
def test_a_mirror_flips_yaw_and_roll(pose):
    flipped = convention.mirrored(convention.to_rotation(pose))
    assert flipped == pytest.approx(convention.to_rotation(pose * (-1, 1, -1)))


def test_positive_angles_point_the_nose_right_and_up_and_tilt_clockwise():
    nose, crown = np.array([0, 0, -1]), np.array([0, -1, 0])
    assert (convention.to_rotation(np.array([30, 0, 0])) @ nose)[0] == pytest.approx(0.5)
    assert (convention.to_rotation(np.array([0, 30, 0])) @ nose)[1] == pytest.approx(-0.5)
    assert (convention.to_rotation(np.array([0, 0, 30])) @ crown)[0] == pytest.approx(0.5)


def test_twist_is_the_turn_in_the_image_plane_even_in_profile():
    turned = convention.to_rotation(np.array([0, 0, 25])) @ convention.to_rotation(
        np.array([90, 0, 0])
    )
    assert convention.twist(turned) == pytest.approx(25)


def test_triangle_yaw_follows_the_formula():
    assert triangle_yaw(EYES, (130, 170)) == pytest.approx(0)
    # Under the right eye, the angles are 45°, 90° and 45°.
    assert triangle_yaw(EYES, (160, 160)) == pytest.approx(45)
    assert triangle_yaw(EYES, (100, 160)) == pytest.approx(-45)


@given(st.floats(100, 160), st.floats(140, 200), st.floats(-3, 3), st.floats(0.1, 50))
def test_triangle_yaw_ignores_roll_and_scale_and_flips_in_a_mirror(x, y, turn, scale):
    yaw = triangle_yaw(EYES, (x, y))
    moved = np.array([*EYES, (x, y)]) @ [1, 1j] * scale * np.exp(1j * turn) + 7
    points = np.stack([moved.real, moved.imag], axis=1)
    assert triangle_yaw(points[:2], points[2]) == pytest.approx(yaw, abs=1e-6)
    assert eye_line_roll(points[:2]) == pytest.approx(math.degrees(turn), abs=1e-6)
    assert triangle_yaw(EYES, (260 - x, y)) == pytest.approx(-yaw, abs=1e-6)


@pytest.mark.parametrize(
    ("eyes", "mouth", "message"),
    [
        (EYES, (1, 2, 3), "shape"),
        (EYES, (math.nan, 1), "finite"),
        (EYES, (130, 100), "one line"),
        ([(1, 1), (1, 1)], (5, 5), "one line"),
        ([(1, 1), (1,)], (5, 5), "numbers"),
    ],
)
def test_triangle_yaw_refuses_what_is_no_triangle(eyes, mouth, message):
    with pytest.raises(UsageError, match=message):
        triangle_yaw(eyes, mouth)


def test_triangle_yaw_follows_a_real_head_as_it_turns(eval_data):
    head = np.load(eval_data("ict-facekit/landmarks68.npz"))["mean"] * (1, -1, -1)
    for yaw in range(-30, 31, 5):
        seen = (head @ convention.to_rotation(np.array([yaw, 0, 0])).T)[:, :2]
        points = six_points(seen)[TRIANGLE]
        assert triangle_yaw(points[:2], points[2]) == pytest.approx(yaw, rel=0.3, abs=0.5)
