from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from skimage import data

import indexer
from indexer.analysis.analyzer import analyzer_for
from indexer.analysis.files import analyse_file
from indexer.analysis.settings import Settings
from indexer.media.photo import array_photo
from indexer.methods import net
from indexer.pose.convention import angle_between, to_rotation, wrapped

both_methods = pytest.mark.parametrize("method", ["net", "triangle"])


def only_face(image, **options):
    (face,) = indexer.analyze(np.asarray(image), **options)
    return face


def rotation(face):
    return to_rotation(np.array([face.yaw, face.pitch, face.roll]))


@both_methods
def test_a_frontal_portrait_gives_one_frontal_face(astronaut, method):
    face = only_face(astronaut, method=method)
    assert (face.x, face.y, face.w, face.h) == pytest.approx((180, 65, 92, 110), abs=12)
    assert (face.yaw, face.roll) == pytest.approx((0, 3), abs=7)
    assert face.method == method


def test_the_triangle_gives_no_pitch_uncertainty_or_points(astronaut):
    face = only_face(astronaut, method="triangle")
    assert (face.pitch, face.uncertainty, face.points) == (None, None, None)


def test_the_triangle_gives_no_angle_when_the_mouth_is_hidden(astronaut):
    masked = astronaut.copy()
    masked.paste((235, 235, 240), (180, 122, 272, 185))
    face = only_face(masked, method="triangle")
    assert (face.yaw, face.roll) == (None, None)


def test_the_net_is_the_default_and_places_its_points(astronaut):
    face = only_face(astronaut)
    marked = [(203, 101), (247, 104), (224, 127), (202, 140), (245, 143), (223, 147)]
    assert np.array(face.points) == pytest.approx(np.array(marked), abs=5)
    assert 1 < face.uncertainty < 8


@pytest.mark.parametrize(("method", "slack"), [("net", 2), ("triangle", 4)])
def test_a_mirror_flips_yaw_and_roll_and_keeps_pitch(astronaut, hopper, method, slack):
    for image in (astronaut.rotate(12), hopper):
        face, mirrored = (only_face(i, method=method) for i in (image, ImageOps.mirror(image)))
        assert (mirrored.yaw, mirrored.roll) == pytest.approx((-face.yaw, -face.roll), abs=slack)
        assert mirrored.pitch == pytest.approx(face.pitch, abs=2)


@pytest.mark.parametrize("degrees", [20, -20, 60, -60, 90, 135, 180, -90])
def test_turning_the_photo_turns_the_rotation(astronaut, degrees):
    turned = only_face(astronaut.rotate(-degrees, Image.Resampling.BICUBIC))
    expected = to_rotation(np.array([0, 0, degrees])) @ rotation(only_face(astronaut))
    assert angle_between(rotation(turned), expected) < 4


def test_the_triangles_roll_is_positive_clockwise(astronaut):
    level, turned = (only_face(astronaut.rotate(-d), method="triangle") for d in (0, 20))
    assert turned.roll - level.roll == pytest.approx(20, abs=2)


@both_methods
@pytest.mark.parametrize(
    "change",
    [
        lambda image: image.convert("L"),
        lambda image: image.convert("RGBA"),
        lambda image: image.point(lambda level: level // 5),
        lambda image: image.crop((180, 65, 272, 175)).resize((920, 1100)),
        lambda image: ImageOps.pad(image, (8192, 512)),
        lambda image: ImageOps.pad(image.crop((130, 0, 330, 250)), (200, 2000)),
    ],
    ids=["grey", "alpha", "underexposed", "fills the frame", "panorama", "strip"],
)
def test_the_same_face_is_read_however_it_is_shown(astronaut, method, change):
    expected = only_face(astronaut, method=method).yaw
    assert only_face(change(astronaut), method=method).yaw == pytest.approx(expected, abs=6)


@pytest.mark.parametrize("height", [30, 40, 64])
def test_a_face_that_fills_a_thumbnail_is_found(astronaut, height):
    thumbnail = astronaut.crop((181, 64, 274, 175)).resize((height * 5 // 6, height))
    assert only_face(thumbnail).h > 0.8 * height


def test_boxes_and_points_are_in_pixels_of_the_full_size_photo(tmp_path, astronaut):
    astronaut.resize((4096, 4096)).save(tmp_path / "large.jpg")
    (large,), small = indexer.analyze(tmp_path / "large.jpg"), only_face(astronaut)
    assert (large.x / 8, large.h / 8) == pytest.approx((small.x, small.h), abs=6)
    assert np.array(large.points) / 8 == pytest.approx(np.array(small.points), abs=2)


def scene_with(portrait, size):
    scene = Image.new("RGB", size, "grey")
    scene.paste(portrait, (900, 900))
    return scene


def test_min_face_decides_which_faces_are_found(astronaut):
    scene = scene_with(astronaut.reduce(4), (2400, 2400))  # a face of 28 px; the default here is 36
    assert indexer.analyze(np.asarray(scene)) == []
    assert only_face(scene, min_face=20).h == pytest.approx(28, abs=6)
    assert indexer.analyze(np.asarray(astronaut), min_face=200) == []


@pytest.mark.parametrize("size", [(6000, 4000), (2480, 3508)], ids=["24 megapixels", "album page"])
def test_a_small_face_in_a_large_photo_is_read_from_all_its_pixels(tmp_path, astronaut, size):
    scene_with(astronaut.reduce(2), size).save(tmp_path / "large.jpg", quality=95)
    (small,), alone = indexer.analyze(tmp_path / "large.jpg"), only_face(astronaut.reduce(2))
    assert (small.x - 900, small.h) == pytest.approx((alone.x, alone.h), abs=5)
    assert angle_between(rotation(small), rotation(alone)) < 3
    assert small.sharpness == pytest.approx(alone.sharpness, abs=0.12)


def test_a_closer_look_adds_the_small_faces_and_keeps_each_large_one_once(astronaut, hopper):
    scene = scene_with(astronaut.reduce(2), (4000, 3000))
    for x, zoom in (1500, 0.45), (2500, 2):  # one that both looks find, and one for the first alone
        scene.paste(ImageOps.scale(hopper, zoom), (x, 900))
    small, middling, large = indexer.analyze(np.asarray(scene))
    assert small.h < 60 < middling.h < 120 < large.h


def test_a_face_that_the_screener_fails_on_is_tried_again(astronaut, monkeypatch):
    clear, turned = only_face(astronaut), Image.fromarray(np.rot90(astronaut, 2))
    screener = analyzer_for(Settings.choose())._finder._screener
    judge = screener.judge

    def blind_unless_turned(greys, proposals):
        judged = judge(greys, proposals)
        return replace(judged, logits=np.where(proposals.rolls == 0, -30, judged.logits))

    monkeypatch.setattr(screener, "judge", blind_unless_turned)
    expected = to_rotation(np.array([0, 0, 180])) @ rotation(clear)
    assert angle_between(rotation(only_face(turned)), expected) < 3


def test_a_head_that_reads_as_well_the_other_way_up_gets_no_angle(astronaut, monkeypatch):
    turned = Image.fromarray(np.rot90(astronaut, 2))
    assert abs(only_face(turned).roll) > 170
    face_net = analyzer_for(Settings.choose())._sighter._net
    look = face_net.look

    def accepts_any_roll(greys, places, twice):
        heads = look(greys, places, twice)
        return replace(heads, logits=np.where(abs(wrapped(places.rolls)) < 30, 20, heads.logits))

    monkeypatch.setattr(face_net, "look", accepts_any_roll)
    assert [face.yaw for face in indexer.analyze(np.asarray(turned)) if face.h > 90] == [None]


def test_a_face_that_is_left_out_for_its_size_is_counted(tmp_path, astronaut):
    astronaut.save(file := tmp_path / "portrait.jpg")
    kept, left_out = (analyse_file(Settings.choose(min_face=n), file) for n in (60, 130))
    assert (len(kept.faces), kept.small_faces) == (1, 0)
    assert (len(left_out.faces), left_out.small_faces) == (0, 1)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_group_photo_on_its_side_gives_the_same_faces(astronaut, hopper, quarters):
    tiles = [image.resize((170, 190)) for image in (astronaut, hopper, ImageOps.mirror(astronaut))]
    group = np.hstack([*map(np.asarray, tiles)])
    upright, turned = indexer.analyze(group), indexer.analyze(np.rot90(group, -quarters))
    assert len(turned) == len(upright) == 3
    expected = [to_rotation(np.array([0, 0, 90 * quarters])) @ rotation(face) for face in upright]
    for face in turned:
        assert angle_between(rotation(face), np.array(expected)).min() < 1.5


def backlit(image):
    person = Image.new("L", image.size)
    ImageDraw.Draw(person).ellipse((150, 15, 305, 230), 255)
    return Image.composite(
        image.point(lambda v: 14 + v // 6), Image.new("RGB", image.size, "white"), person
    )


def masked(image):
    ImageDraw.Draw(image := image.copy()).ellipse((186, 113, 264, 178), (170, 200, 230))
    return image


@pytest.mark.parametrize(
    "change",
    [backlit, masked, lambda image: image.crop((188, 85, 262, 159)).resize((900, 900))],
    ids=["backlit", "masked", "close-up"],
)
def test_a_hard_face_is_read_as_the_clear_one_is(astronaut, change):
    hard, clear = only_face(change(astronaut)), only_face(astronaut)
    assert angle_between(rotation(hard), rotation(clear)) < 8


@pytest.mark.parametrize("method", ["net", "pso"])
def test_a_guessed_pose_is_not_stored_and_its_box_is(astronaut, monkeypatch, method):
    sure = only_face(astronaut, method=method)
    monkeypatch.setattr(net, "MAX_UNCERTAINTY", sure.uncertainty - 0.5)
    face = only_face(astronaut, method=method)
    assert (face.yaw, face.pitch, face.roll, face.uncertainty, face.points) == (None,) * 5
    assert (face.x, face.h, face.score, face.quality) == (sure.x, sure.h, sure.score, sure.quality)


@pytest.mark.parametrize("method", ["net", "pso", "triangle"])
def test_a_photos_faces_do_not_depend_on_the_photos_beside_it(astronaut, hopper, method):
    images = astronaut, data.coffee(), hopper.rotate(90), np.tile(astronaut.reduce(3), (2, 3, 1))
    photos = [array_photo(np.asarray(image)) for image in images]
    analyzer = analyzer_for(Settings.choose(method))
    together = [each.faces for each in analyzer.examine_together(photos)]
    assert together == [analyzer.examine_together([photo])[0].faces for photo in photos]
    assert [*map(len, together)] == [1, 0, 1, 6]


def test_a_crowd_gives_every_face_from_left_to_right(astronaut):
    tile = np.asarray(astronaut.crop((145, 20, 305, 220)).reduce(2))
    faces = indexer.analyze(np.tile(tile, (9, 12, 1)))
    assert len(faces) == 108
    assert [face.x for face in faces] == sorted(face.x for face in faces)


@pytest.mark.parametrize(
    "pixels",
    [
        data.chelsea(),
        data.coffee(),
        data.rocket(),
        np.zeros((1, 1), "u1"),
        np.zeros((3, 900), "u1"),
    ],
    ids=["cat", "cup", "rocket", "one pixel", "sliver"],
)
def test_no_face_is_found_where_there_is_none(pixels):
    assert indexer.analyze(pixels) == []


@pytest.mark.parametrize(
    "pixels",
    [np.zeros((9, 9)), np.zeros(9, "u1"), np.zeros((0, 9), "u1"), np.zeros((3, 9, 9), "u1")],
)
def test_an_array_that_is_no_image_is_a_usage_error(pixels):
    with pytest.raises(indexer.UsageError, match="uint8"):
        indexer.analyze(pixels)


@pytest.mark.parametrize("options", [{"method": "magic"}, {"min_face": 2}, {"min_face": np.nan}])
def test_a_wrong_option_is_a_usage_error(astronaut, options):
    with pytest.raises(indexer.UsageError):
        indexer.analyze(np.asarray(astronaut), **options)
