"""What training learns from, and what it must never see."""

import numpy as np
import pytest
from scipy.io import savemat
from xxhash import xxh3_64_hexdigest

from indexer.evaluation.held_out import is_held_out
from indexer.evaluation.wider_labels import read_val
from indexer.pose.convention import angle_between, to_rotation
from training import label_boxes, label_faces, label_landmarks, pitch_faces
from training.data import held_out, mesh
from training.data.pose_teachers import MeshTeacher


class NoFaces:
    def detect(self, *_):
        return np.empty((0, 4)), np.empty(0)

    def chances(self, *_):
        return np.empty(0)


def cells(*items):
    """A column of MATLAB cells."""
    column = np.empty((len(items), 1), object)
    for n, item in enumerate(items):
        column[n, 0] = item
    return column


def test_training_gets_wider_train_and_none_of_the_measured_third(tmp_path):
    (tmp_path / "WIDER_train/images/e").mkdir(parents=True)
    (tmp_path / "WIDER_train/images/e/t.jpg").touch()
    lists = {"file": "t", "face_bbx": np.array([[1, 2, 3, 4], [5, 6, 7, 8]])}
    lists |= dict.fromkeys(("invalid_label", "blur_label", "occlusion_label"), np.array([[0], [1]]))
    labels = {f"{name}_list": cells(cells(value)) for name, value in lists.items()}
    savemat(tmp_path / "wider_face_train.mat", labels | {"event_list": cells("e")})
    (tmp_path / "labelv2.txt").write_text("".join(f"# {n}.jpg 9 9\n" for n in range(1, 8)))
    scenes = list(label_boxes.wider_scenes(tmp_path))
    assert [scene.path.stem for scene in scenes] == ["t", "2", "3", "5", "6"]
    assert not {scene.path for scene in scenes} & read_val(tmp_path)[0].keys()
    assert (scenes[0].faces.tolist(), scenes[0].unsure.tolist()) == ([[1, 2, 3, 4]], [[5, 6, 7, 8]])


@pytest.mark.parametrize("names", ["abc", "cba"])
def test_everyday_photos_are_held_out_by_content(tmp_path, astronaut, monkeypatch, names):
    (tmp_path / "scenes").mkdir()
    for side, name in enumerate(names, 20):
        astronaut.resize((side, side)).save(tmp_path / f"scenes/{name}.jpg")
    digest = xxh3_64_hexdigest((tmp_path / f"scenes/{names[0]}.jpg").read_bytes())
    monkeypatch.setattr(held_out, "_listed_digests", lambda: {digest})
    monkeypatch.setattr(label_boxes, "EVERYDAY", ["everyday"])
    teacher = NoFaces()
    teacher.ANIMALS = teacher.DOGS_AND_CATS = None
    scenes = label_boxes.everyday_scenes(tmp_path, teacher, teacher)
    assert {scene.path.stem for scene in scenes} == set(names[1:])


def test_training_gets_none_of_the_animals_that_are_measured(tmp_path, astronaut):
    (tmp_path / "animals").mkdir()
    for side in range(20, 60):
        astronaut.resize((side, side)).save(tmp_path / f"animals/{side}.jpg")
    photos = set(tmp_path.glob("animals/*"))
    measured = set(filter(is_held_out, photos))
    assert 2 <= len(measured) <= 16
    assert {
        scene.path for scene in label_boxes.animal_scenes(tmp_path, NoFaces())
    } == photos - measured


def dome(count=MeshTeacher.POINTS):
    """A mesh of a frontal face, one box side tall, whose middle is nearest to the viewer."""
    flat = np.random.default_rng(0).uniform((-0.3, -0.45), (0.3, 0.45), (count, 2))
    flat[mesh.CHIN] = 0, 0.5
    return np.c_[flat, (flat**2).sum(axis=1) - 0.2]


def test_a_mesh_moves_its_faces_pose_a_little_unless_it_disagrees():
    taught_angles = np.array([(yaw, 0, 0) for yaw in [*range(-40, 41, 2), 0, 0]], float)
    mesh_angles = taught_angles.copy()
    mesh_angles[-2:, 0] = 10, -30
    meshes = (dome() @ to_rotation(mesh_angles).swapaxes(1, 2)).astype(np.float16)
    taught = label_faces.Taught(to_rotation(taught_angles), np.zeros((len(meshes), 6, 2)), meshes)
    labels = label_faces.merged(taught, np.tile([0.0, 0, 100, 100], (len(meshes), 1)))
    assert labels.angles[-2:, 0] == pytest.approx([10 * label_faces.MESH_WEIGHT, 0], abs=0.2)
    assert np.isnan(taught.meshes[:, 0, 0]).tolist() == [False] * (len(meshes) - 1) + [True]
    assert labels.trust[-2:, 0].tolist() == [label_faces.MESH_TRUST, label_faces.FACE_NET_TRUST]


@pytest.mark.parametrize("degrees", [35, -25])
def test_a_pitched_faces_pixels_follow_its_labels(degrees):
    side, face = pitch_faces.SIDE, dome()
    face[mesh.SIX_POINTS[3][0]] = -0.1, 0.15, -0.17
    face = face * pitch_faces.FACE + (side / 2, side / 2, 0)
    grey, (x, y) = np.zeros((side, side), "u1"), face[mesh.SIX_POINTS[3][0], :2].round().astype(int)
    grey[y - 2 : y + 2, x - 2 : x + 2] = 255
    box = np.array([74.0, 62, 60, 84])
    made = pitch_faces.pitched(np.random.default_rng(0), grey, face, box, np.eye(3), degrees)
    assert np.argwhere(made.grey > 90).mean(axis=0)[::-1] + 0.5 == pytest.approx(
        made.points_xy[3], abs=2
    )
    assert angle_between(made.rotation, to_rotation(np.array([0, degrees, 0]))) < 1e-4
    assert len(made.throats_xywh) == (degrees > 0)


def test_landmarks_are_found_as_means_of_the_meshs_vertices():
    rng = np.random.default_rng(0)
    meshes = dome()[:, :2] + rng.normal(0, 0.004, (30, MeshTeacher.POINTS, 2))
    weights = label_landmarks.mesh_weights(meshes, meshes[:, 100:168])
    assert weights == pytest.approx(np.eye(MeshTeacher.POINTS)[100:168], abs=1e-3)
