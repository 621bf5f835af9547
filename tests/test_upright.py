"""Named poses, the map and samples go by the head after the quarter turn that rights it."""

from collections import Counter

import numpy as np
import pytest
from helpers import on_both_databases, random_angles, upright_angles
from hypothesis import given
from hypothesis import strategies as st

import indexer
from indexer.index import queries
from indexer.index.cells import cell_of
from indexer.index.regions import POSES
from indexer.pose.convention import Z, about, angle_between, to_angles, to_rotation
from indexer.pose.upright import righted
from indexer.retrieval.coverage import binned


@given(st.floats(-80, 80), st.floats(-30, 30), st.floats(-15, 15), st.integers(1, 3))
def test_a_quarter_turn_is_undone(yaw, pitch, roll, quarters):
    assert righted(yaw, pitch, roll) is None
    turned = to_angles(about(Z, 90.0 * quarters) @ to_rotation(np.array([yaw, pitch, roll])))
    assert righted(*turned) == pytest.approx((yaw, pitch, roll), abs=0.051)


def in_pose(angles, name):
    return np.any(
        [
            np.all([(e[0] <= a) & (a <= e[1]) for a, e in zip(angles.T, box, strict=True) if e], 0)
            for box in POSES[name]
        ],
        axis=0,
    )


@on_both_databases
def test_named_poses_and_the_map_go_by_upright_angles_and_ranges_by_stored_ones(fill, monkeypatch):
    stored = random_angles(1200)
    faces = [
        {"yaw": y, "pitch": p, "roll": r, "x": n} for n, (y, p, r) in enumerate(stored.tolist())
    ]
    fill({f"/{n:04}.jpg": [face] for n, face in enumerate(faces)})
    upright = upright_angles(stored)
    gaps = angle_between(to_rotation(stored), to_rotation(np.array([10.0, 60, 80])))
    with indexer.Index() as index:

        def found(**search):
            return [face.x for face in index.query(**search)]

        for name in ("frontal", "profile-left", "up", "passport"):
            passing = np.flatnonzero(in_pose(upright, name))
            for many in (1, 10**6):
                monkeypatch.setattr(queries, "MANY", many)
                assert found(pose=name) == passing.tolist() != []
            assert found(pose=name, roll="45..") == passing[stored[passing, 2] >= 45].tolist()
            assert found(pose=name, near=(10, 60, 80)) == sorted(passing, key=gaps.__getitem__)
        either_side = found(pose="profile")
        assert sorted(found(pose="profile-left", mirror=True, near=(0, 0))) == either_side
        assert found(yaw="-15..15", pitch="-15..15", upright=True) == found(pose="frontal")
        cells = Counter(cell_of(yaw, pitch) for yaw, pitch, _ in upright)
        assert index.stats().coverage == index.stats(min_size=1).coverage == binned(cells)
        assert index.stats().poses["profile"] == len(either_side)


def test_a_sample_takes_a_sideways_profile_for_a_profile_and_leaves_the_triangles_faces(fill):
    sideways = dict(zip(("yaw", "pitch", "roll"), (0.0, -75.0, 90.0), strict=True))
    poses = [{"yaw": 75.0}] * 9 + [sideways] * 9 + [{"yaw": 5.0, "pitch": None, "roll": 90.0}] * 9
    fill({f"/{n:02}.jpg": [pose] for n, pose in enumerate(poses)})
    with indexer.Index() as index:
        assert index.stats().coverage == {(75, 0): 18, (0, None): 9}
        assert [face.yaw for face in index.sample(12)].count(5) == 6
