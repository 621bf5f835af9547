import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from indexer.methods.triangle.features import EYE, MOUTH, Candidates, FeatureNet, find_candidates
from indexer.methods.triangle.portrait import CORE, stretch
from indexer.methods.triangle.skin import SkinTable
from indexer.methods.triangle.template import best_triangle
from indexer.shipped import shipped

SKIN, BLUE = (200, 150, 125), (40, 90, 200)


def mask_of(rgb):
    return SkinTable(shipped("models") / "skin.npy").mask(rgb)


def candidates(*rows):
    table = np.reshape(rows, (-1, 3)).astype(float)
    return Candidates(np.zeros((80, 80)), table[:, :2], table[:, 2])


@pytest.mark.parametrize(("feature", "patch"), [(EYE, (11, 21)), (MOUTH, (13, 33))])
def test_a_map_equals_its_sliding_window(feature, patch):
    net = FeatureNet(feature, shipped("models") / f"{feature.name}.onnx")
    image = np.random.default_rng(0).integers(256, size=(24, 40), dtype=np.uint8)
    windows = sliding_window_view(image, patch)
    one_by_one = net.chances(windows.reshape(-1, *patch)).reshape(windows.shape[:2])
    assert net.chances(image[None])[0] == pytest.approx(one_by_one, abs=1e-5)


@given(st.floats(20, 60), st.floats(20, 60))
def test_a_peak_is_found_to_a_fraction_of_a_pixel(x, y):
    rows, columns = np.indices((80, 80)) + 0.5
    found = find_candidates(np.exp(-((np.hypot(columns - x, rows - y) / 3) ** 4)).astype("f4"))
    assert found.points_xy[0] == pytest.approx([x, y], abs=0.05)


def test_the_template_takes_the_heaviest_triple_that_fits():
    eyes = candidates((40, 8, 1.0), (53, 30, 0.8), (27, 31, 0.7), (27, 24, 0.3))
    mouths = candidates((75, 60, 1.0), (41, 60, 0.6), (40, 52, 0.4))
    assert best_triangle(eyes, mouths).tolist() == [[27, 31], [53, 30], [41, 60]]


def test_one_eye_or_no_mouth_fits_no_template():
    assert best_triangle(candidates((27, 30, 1)), candidates((40, 60, 1))) is None
    assert best_triangle(candidates((27, 30, 1), (53, 30, 1)), candidates()) is None


@pytest.mark.parametrize("colour", [(245, 208, 185), SKIN, (141, 85, 56), (75, 50, 40)])
def test_light_and_dark_skin_are_skin(colour):
    assert mask_of(np.full((80, 80, 3), colour, np.uint8)).skin.all()


def test_the_mask_fills_the_eyes_and_leaves_out_the_background():
    portrait = np.full((80, 80, 3), BLUE, np.uint8)
    portrait[10:75, 15:65] = SKIN
    portrait[28:34, 15:32] = 255
    mask = mask_of(portrait)
    assert not mask.skin[30, 20]
    assert mask.region[30, 20]
    assert not mask.region[:, :8].any()


@pytest.mark.parametrize("colour", [(128, 128, 128), BLUE])
def test_a_face_without_skin_colour_is_searched_whole(colour):
    assert mask_of(np.full((80, 80, 3), colour, np.uint8)).region.all()


def test_the_stretch_spans_black_to_white_whatever_the_background():
    dull = np.random.default_rng(0).integers(100, 140, (80, 80), dtype=np.uint8)
    dull[:10] = 255
    core = stretch(dull, dull)[CORE]
    assert (core.min(), core.max()) == (0, 255)
