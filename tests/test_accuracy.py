"""The shipped models on the evaluation photos, with a little slack under the documented figures."""

from dataclasses import astuple

import numpy as np
import pytest

from indexer import analyze, poses_from_points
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
from indexer.evaluation.angles import NEAR_FRONTAL
from indexer.evaluation.hard_photos import CHANGES, CROWDS
from indexer.evaluation.trial import Trial
from indexer.media.decode import read_photo
from indexer.pose.convention import angle_between, to_rotation
from indexer.shape_fit.landmarks import six_points


def test_the_net_on_aflw2000(eval_data):
    report = aflw2000.measure(eval_data("[aA][fF][lL][wW]2000*"), Trial(Settings.choose("net")))
    assert report["found"].percent >= 98
    assert report["mean of the three angles, in AFLW's order"].mean <= 3.3
    assert all(report[f"{angle}: all"].mean < 3.2 for angle in ("yaw", "pitch", "roll"))
    assert 62 <= report["rotation error within the uncertainty"].percent <= 72
    assert report["error of the least sure tenth, over the surest half's"] >= 1.8


def test_the_swarm_is_better_than_the_net_that_it_refines(eval_data):
    folder, key = eval_data("[aA][fF][lL][wW]2000*"), "mean of the three angles, in AFLW's order"
    net, pso = (aflw2000.measure(folder, Trial(Settings.choose(m)))[key] for m in ("net", "pso"))
    assert pso.mean < net.mean


def test_the_shape_is_level_with_aflw2000(eval_data):
    samples = aflw2000.read_samples(eval_data("[aA][fF][lL][wW]2000*"))
    poses = poses_from_points([six_points(sample.landmarks_xy)[:5] for sample in samples])
    gaps = np.array([(p.yaw, p.pitch, p.roll) for p in poses]) - [s.angles for s in samples]
    assert abs(np.median(gaps, axis=0)).max() < 2
    assert abs(gaps).mean(axis=0).max() < 3.6


def test_68_real_landmarks_give_a_better_pose_than_five(eval_data):
    samples = aflw2000.read_samples(eval_data("[aA][fF][lL][wW]2000*"))
    true = to_rotation(np.array([sample.angles for sample in samples]))
    landmarks = np.array([sample.landmarks_xy for sample in samples])
    five, every = (
        angle_between(to_rotation(np.array([astuple(p)[:3] for p in poses_from_points(n)])), true)
        for n in (six_points(landmarks)[:, :5], landmarks)
    )
    assert every.mean() < min(five.mean(), 4.2)


def test_hard_photos_are_found_and_never_confidently_wrong(eval_data):
    report = hard.measure(eval_data("[aA][fF][lL][wW]2000*"), Trial(Settings.choose()))
    for kind in (*CHANGES, *CROWDS):
        min_found, max_error = (93, 6.8) if kind in ("masked", "close-up") else (94, 5.5)
        assert report[f"{kind}: found, with an angle"].percent >= min_found
        assert report[f"{kind}: rotation"].mean <= max_error
        assert report[f"{kind}: over 30° off"].percent <= 0.5
        assert report[f"{kind}: within the uncertainty"].percent >= 62


def test_the_triangle_on_aflw2000(eval_data):
    report = aflw2000.measure(
        eval_data("[aA][fF][lL][wW]2000*"), Trial(Settings.choose("triangle"))
    )
    assert report["found"].percent >= 98
    assert report[f"with an angle: {NEAR_FRONTAL}"].percent >= 92.3
    assert report[f"yaw: {NEAR_FRONTAL}"].mean <= 6.41
    assert report[f"roll: {NEAR_FRONTAL}"].mean <= 2.5
    assert report["past 45° of yaw, stored under 20°"].percent <= 2
    assert report[f"yaw from true landmarks: {NEAR_FRONTAL}"].mean == pytest.approx(4.72, abs=0.3)
    assert min(report[f"{name} patches: right"].percent for name in ("eye", "mouth")) >= 98


def test_the_net_on_pointing04(eval_data):
    report = pointing04.measure(eval_data("[pP]ointing04*"), Trial(Settings.choose("net")))
    assert report["found: pitch within 30°"].percent >= 99
    assert report["of those, at 75° of yaw or more, read as 50° or more"].percent >= 95
    assert report["at +60° and +90° of pitch, photos with a face under 12°"].percent <= 1
    assert report["at +90° of pitch, photos with a face past 35°"].percent >= 67
    plain, modified = (report[f"pitch, {kind}: both within 30°"] for kind in ("plain", "modified"))
    assert plain.count == modified.count > 300
    assert modified.mean != plain.mean


@pytest.mark.parametrize(
    ("name", "method", "angle", "sign"),
    [
        ("+0-30", "net", "yaw", 1),
        ("+0+30", "net", "yaw", -1),
        ("+30+0", "net", "pitch", 1),
        ("-30+0", "net", "pitch", -1),
        ("+0-15", "triangle", "yaw", 1),
        ("+0+15", "triangle", "yaw", -1),
    ],
)
def test_each_angle_has_its_sign_on_real_heads(eval_data, name, method, angle, sign):
    photos = eval_data("[pP]ointing04*").rglob(f"*{name}.jpg")
    read = [getattr(face, angle) for photo in photos for face in analyze(photo, method=method)]
    assert sign * np.median([value for value in read if value is not None]) > 5


def test_a_mirror_flips_yaw_and_roll_and_keeps_pitch_at_every_pose(eval_data):
    gaps = []
    for sample in aflw2000.read_samples(eval_data("[aA][fF][lL][wW]2000*"))[:100]:
        rgb = read_photo(sample.path).rgb
        plain, mirrored = analyze(rgb), analyze(rgb[:, ::-1])
        if len(plain) == len(mirrored) == 1:
            a, b = plain[0], mirrored[0]
            gaps.append((a.yaw + b.yaw, a.pitch - b.pitch, a.roll + b.roll))
    assert len(gaps) > 50
    assert np.abs(gaps).mean(axis=0).max() < 2


def test_detection_on_the_wider_third(eval_data):
    report = wider.measure(eval_data("wider"), Trial(Settings.choose()))
    assert report["precision"].percent >= 95
    assert report["recall"].percent >= 84


def test_no_group_of_fairface_is_left_behind(eval_data):
    report = fairface.measure(eval_data("fairface"), Trial(Settings.choose()))
    groups = [share.percent for name, share in report.items() if "with a yaw: " in name]
    assert min(groups) >= max(95, max(groups) - 2.5)


def test_animals_are_not_taken_for_people(eval_data):
    report = faceless.measure(eval_data("pets"), Trial(Settings.choose()))
    assert report["photos with a face"].percent < 5


def test_sharpness_and_occlusion_agree_with_widers_labels(eval_data):
    report = qualities.measure(eval_data("wider"), Trial(Settings.choose()))
    assert report["sharpness: area under the ROC curve"] >= 0.89
    assert report["occlusion: area under the ROC curve"] >= 0.92


def test_closed_and_open_eyes_are_told_apart(eval_data):
    folder = eval_data("cew").parent
    report = eyes.measure(folder, Trial(Settings.choose()))
    assert report["CEW: read as closed"].percent >= 94
    assert report["Yale, the rest: read as open"].percent >= 95
