import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

import indexer
from indexer.faces.quality import quality
from training.data.eyes import shut

EYES = (203, 101), (247, 104)


def only_face(image, **options):
    (face,) = indexer.analyze(np.asarray(image), **options)
    return face


def painted(image, *ovals, colour):
    pen = ImageDraw.Draw(image := image.copy())
    for oval in ovals:
        pen.ellipse(oval, colour)
    return image


def test_every_method_gives_a_clear_portrait_the_same_good_qualities(astronaut):
    faces = [only_face(astronaut, method=method) for method in ("net", "pso", "triangle")]
    ((sharpness, occlusion, eyes_open, overall),) = {
        (face.sharpness, face.occlusion, face.eyes_open, face.quality) for face in faces
    }
    assert min(sharpness, eyes_open, overall) > 0.65
    assert occlusion < 0.1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image, n: image.filter(ImageFilter.GaussianBlur(0.8 * n)),
        lambda image, n: cv2.blur(np.asarray(image), (1 + 4 * n, 1)),
        lambda image, n: image.reduce(1 + n),
        lambda image, n: image.reduce(1 + n).resize((1536, 1536), Image.Resampling.BICUBIC),
    ],
    ids=["defocus", "shake", "tiny", "enlarged"],
)
def test_sharpness_and_quality_fall_as_detail_is_lost(astronaut, spoil):
    faces = [only_face(astronaut), *(only_face(spoil(astronaut, n)) for n in (1, 2, 3))]
    assert (np.diff([(face.sharpness, face.quality) for face in faces], axis=0) < 0).all()
    assert faces[-1].sharpness < 0.45


@pytest.mark.parametrize("blur", [0, 1.5])
def test_grain_and_a_dim_exposure_hardly_move_sharpness(astronaut, blur):
    pixels = np.asarray(astronaut.filter(ImageFilter.GaussianBlur(blur)))
    grain = np.random.default_rng(0).normal(0, 7, (512, 512, 1))
    changed = (pixels + grain).clip(0, 255).astype("u1"), pixels // 4
    for image in changed:
        assert only_face(image).sharpness == pytest.approx(only_face(pixels).sharpness, abs=0.1)


def test_a_mask_sunglasses_and_the_photos_edge_hide_a_face(astronaut):
    mask = painted(astronaut, (186, 113, 264, 178), colour=(170, 200, 230))
    lenses = painted(
        astronaut, *((x - 19, y - 12, x + 19, y + 14) for x, y in EYES), colour="black"
    )
    cut = astronaut.crop((212, 0, 512, 512))
    assert [only_face(image).occlusion > 0.17 for image in (mask, lenses, cut)] == [True] * 3
    assert only_face(lenses).eyes_open is None


@pytest.mark.parametrize("eyes", [EYES, EYES[:1], EYES[1:]], ids=["blink", "right", "left"])
def test_one_shut_eye_is_enough_to_read_as_closed(astronaut, eyes):
    grey, along = np.asarray(astronaut.convert("L")), np.linspace(-1, 1, 9)
    for x, y in eyes:
        lids = (np.c_[x + 1 + 11 * along, y + 1 + gap * (1 - along**2)] for gap in (-4.5, 3.5))
        grey = shut(np.random.default_rng(0), grey, *lids)
    face = only_face(grey)
    assert face.eyes_open < 0.5
    assert face.quality < only_face(astronaut).quality


def test_the_eyes_of_a_tiny_face_are_not_judged(astronaut):
    assert only_face(astronaut.reduce(4)).eyes_open is None


shares = st.floats(0, 1)


@given(st.tuples(shares, shares, shares, shares, st.floats(0, 40)), st.integers(0, 4), shares)
def test_no_fault_raises_quality(values, which, step):
    worse = np.array(values)
    worse[which] = (worse[which] + step * (-1, 1, -1, -1, 20)[which]).clip(0, (1, 40)[which == 4])
    assert 0 <= quality(*worse) <= quality(*np.array(values)) <= 1
