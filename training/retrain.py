"""Command: fine-tune a shipped net on your own labelled photos."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer
from numpy.random import Generator
from torch import Tensor

from indexer.arrays import Floats
from indexer.errors import UsageError
from indexer.evaluation.points_csv import read_points
from indexer.faces.runtime import Net
from indexer.methods.triangle.features import FEATURES
from indexer.shipped import shipped
from training import detector, face, features
from training.command import WORK, Device, Out, Seed, Steps, Work, run
from training.crop_batches import CropBatches
from training.data.mistakes import find_mistakes
from training.data.own_faces import own_corpus
from training.detector_batches import DetectorBatches
from training.export import Exportable, export, load_exported
from training.feature_batches import FeatureBatches
from training.loop import Batches, Loss, Schedule, checkpoint_file, train

Name = Literal["eye", "mouth", "detector", "face"]
RATE = 5e-5  # higher fits the new photos sooner, and forgets more of the old ones


def lesson(name: Name, labels: Path, work: Path) -> tuple[Exportable, Batches, Loss]:
    if feature := FEATURES.get(name):
        return (
            features.PatchNet(feature),
            FeatureBatches(feature, read_points(labels)),
            features.loss,
        )
    corpus = own_corpus(labels, work, boxes_only=name == "detector")
    if name == "detector":
        return detector.DetectorNet(), DetectorBatches(corpus.scenes, corpus.photos), detector.loss
    if np.isnan(corpus.labels.angles).all():
        raise UsageError(f"The face net needs a yaw, a pitch and a roll in some rows of {labels}.")
    mistakes = find_mistakes(shipped("models"), corpus)
    crops = CropBatches(face.BATCH_SPEC, corpus, mistakes)
    before = Net(shipped("models") / "face.onnx", face.FaceNetModule.outputs)

    def batches(rng: Generator) -> list[Floats]:
        images, *targets = crops(rng)
        return [images, *before(images), *targets]

    return face.FaceNetModule(), batches, anchored_face_loss


def anchored_face_loss(*tensors: Tensor) -> dict[str, Tensor]:
    """The face net's loss, with what the labels don't cover held where the shipped net has it.

    That includes the uncertainty, which a few photos, seen many times, would make far too small.
    """
    given, before, labels = tensors[:4], tensors[4:8], tensors[8:]
    logit, _, points, error = ((a - b).abs() for a, b in zip(given, before, strict=True))
    unmarked = 1 - labels[-1]
    return face.loss(*given, *labels) | {
        "error": error.mean(),
        "held": 10 * (points[: len(unmarked)].sum(dim=2) * unmarked).mean() + 0.02 * logit.mean(),
    }


def retrain(
    name: Annotated[Name, typer.Argument(help="Which net to fine-tune.")],
    labels: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="CSV of labels.")],
    out: Out,
    work: Work = WORK,
    steps: Steps = 500,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Fine-tune a shipped net, for `indexer scan --models OUT`. See docs/retraining.md.

    Example: python -m training.retrain eye points.csv --out my-models
    """
    start = shipped("models") / f"{name}.onnx"
    net, batches, loss = lesson(name, labels, work)
    load_exported(net, start)
    checkpoint = checkpoint_file(
        work, f"own-{name}", [labels, start], labels.resolve(), seed, steps
    )
    train(net, batches, loss, Schedule(steps, seed, RATE), checkpoint, device)
    export(net, out / start.name)


if __name__ == "__main__":
    run(retrain)
