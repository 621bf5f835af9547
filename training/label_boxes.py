"""Command: gather face boxes for the detector and the confirmer, into `scenes.jsonl`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from indexer.evaluation.held_out import is_held_out
from indexer.evaluation.wider_labels import read_annotations, read_val
from indexer.faces import boxes
from indexer.media.decode import read_photo
from training.command import WORK, Data, Weights, Work, run
from training.data.box_teachers import AnimalTeacher, BoxTeacher
from training.data.held_out import is_listed
from training.data.scenes import SCENES_FILE, Scene, write_scenes
from training.data.sources import photos_of

# Photos with one face near the centre, and the size at which YuNet is shown them.
PORTRAITS = {"fairface": 96, "cfp-frontal": 96, "cfp-profile": 96, "mtfl": 160}
EVERYDAY = ("everyday", "helen", "afw")  # photos with any number of faces

# YuNet's scores: a face above SURE, nothing below UNSURE, and taught as neither in between.
SURE, UNSURE = 0.8, 0.4
# ImageNet has no class for people, and often takes them for animals. So a slight suspicion only
# keeps a box from being taught as a face; to be taught as no face, it must be a dog or a cat beyond
# doubt, both from near and from far.
SUSPECT, LIKELY, CERTAIN = 0.35, 0.7, 0.95


def wider_scenes(folder: Path) -> Iterator[Scene]:
    """The photos of WIDER train that are present, and the two thirds of val that are free."""
    for name, faces in read_annotations(folder, "train").items():
        if (path := folder / "WIDER_train" / "images" / name).exists():
            yield Scene(
                path, "wider", faces.boxes_xywh[faces.valid], faces.boxes_xywh[~faces.valid]
            )
    for path, found in read_val(folder)[1].items():
        yield Scene(path, "wider", found)


def portrait_scenes(data: Path, teacher: BoxTeacher) -> Iterator[Scene]:
    for source, side in PORTRAITS.items():
        for path in tqdm(photos_of(data, source), source):
            photo = read_photo(path)
            found, scores = teacher.detect(photo.rgb, side, UNSURE)
            size = np.array([photo.width, photo.height])
            central = (abs(boxes.centres(found) / size - 0.5) < 0.25).all(axis=1)
            central &= boxes.sides(found) > size.max() / 4
            if central.any():
                sure = scores >= SURE
                sure[central.argmax()] = True
                yield Scene(path, source, found[sure], found[~sure])


def everyday_scenes(data: Path, teacher: BoxTeacher, animals: AnimalTeacher) -> Iterator[Scene]:
    for source in EVERYDAY:
        for path in tqdm(photos_of(data, source), source):
            if is_listed(path):
                continue
            rgb = read_photo(path).rgb
            found, scores = teacher.detect(rgb, min(512, int(1.5 * max(rgb.shape))), UNSURE)
            chance = np.zeros(len(found))
            if source == "everyday":
                large = boxes.sides(found) >= 14  # the ResNet can tell nothing from fewer pixels
                chance[large] = animals.chances(rgb, found[large], animals.ANIMALS, 2)
            face, animal = (scores >= SURE) & (chance < SUSPECT), chance > LIKELY
            for context in (2, 4):
                pet = animals.chances(rgb, found[animal], animals.DOGS_AND_CATS, context)
                animal[animal] = pet > CERTAIN
            yield Scene(path, source, found[face], found[~face & ~animal], found[animal])


def animal_scenes(data: Path, teacher: BoxTeacher) -> Iterator[Scene]:
    """Photos that show no person, so that whatever YuNet finds there is no face."""
    for path in tqdm(photos_of(data, "animals"), "animals"):
        if not is_held_out(path):
            found, _ = teacher.detect(read_photo(path).rgb, 256, UNSURE)
            yield Scene(path, "animals", np.empty((0, 4)), non_faces=found)


def label_boxes(data: Data, yunet: Weights, resnet: Weights, work: Work = WORK) -> None:
    """Take WIDER's boxes, and have YuNet draw them on the photos that have none."""
    data, teacher = data.resolve(), BoxTeacher(yunet)
    scenes = [
        *wider_scenes(data / "wider"),
        *everyday_scenes(data, teacher, AnimalTeacher(resnet)),
        *portrait_scenes(data, teacher),
        *animal_scenes(data, teacher),
    ]
    work.mkdir(parents=True, exist_ok=True)
    write_scenes(work / SCENES_FILE, scenes)


if __name__ == "__main__":
    run(label_boxes)
