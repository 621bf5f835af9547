import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.faces import boxes
from indexer.faces.view import View


@given(st.floats(0.12, 2), st.floats(-180, 180), st.booleans(), st.floats(-8, 8))
def test_a_spot_is_cut_where_the_view_maps_it(zoom, roll, mirror, shift):
    spot = np.array([301.3, 257.8])
    gaps = np.indices((521, 611))[::-1].transpose(1, 2, 0) + 0.5 - spot
    photo = (255 * np.exp(-(gaps**2).sum(axis=2) * zoom**2 / 18)).round().astype(np.uint8)
    view = View(spot[0] + shift / zoom, spot[1] - 3 / zoom, zoom, 56, 48, roll, mirror)
    crop = view.cut(photo)
    centroid = (np.indices(crop.shape)[::-1] * crop).sum(axis=(1, 2)) / crop.sum() + 0.5
    assert centroid == pytest.approx(view.from_photo(spot), abs=0.05)
    assert view.to_photo(view.from_photo(spot)) == pytest.approx(spot)


@given(st.floats(-500, 500), st.floats(-500, 500), st.floats(0.001, 20), st.integers(1, 40))
def test_a_view_anywhere_repeats_the_photos_edge(x, y, zoom, width):
    crop = View(x, y, zoom, 8, 6).cut(np.full((9, width), 77, np.uint8))
    assert crop.tolist() == [[77] * 8] * 6


def test_a_view_levels_what_is_tilted_clockwise():
    level = View(0, 0, 1, 10, 10, roll=45).from_photo(np.array([[0, 0], [3, 3]]))
    assert level[1] - level[0] == pytest.approx([18**0.5, 0])


def test_iou_of_known_boxes():
    others = np.array([[0, 0, 10, 10], [5, 0, 10, 10], [20, 20, 5, 5], [3, 3, 0, 0]])
    assert boxes.iou(others[:1], others)[0] == pytest.approx([1, 1 / 3, 0, 0])
