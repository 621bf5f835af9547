"""The steps from batches to a shipped net: start, train, export and quantise."""

from dataclasses import dataclass, replace
from pathlib import Path

from training.export import Exportable, export
from training.loop import Batches, Loss, Schedule, checkpoint_file, train
from training.quantise import quantise
from training.warm_start import warm_start

WARM_RATE_SHARE = 0.4  # of a net's usual rate; more forgets what the starting net knew


@dataclass(frozen=True)
class Recipe:
    name: str  # of the model file, less its suffix
    batches: Batches
    loss: Loss
    schedule: Schedule
    inputs: list[Path]  # the files that the batches depend on


def build(
    net: Exportable, recipe: Recipe, start: Path | None, out: Path, work: Path, device: str | None
) -> None:
    """`start` is an exported net with the same layers, or None to train `net` as it is."""
    schedule, inputs, file = recipe.schedule, recipe.inputs, f"{recipe.name}.onnx"
    if start:
        warm_start(net, start, recipe.batches)
        schedule = replace(schedule, rate=WARM_RATE_SHARE * schedule.rate, decay_share=0.9)
        inputs = [*inputs, start]
    learning = [name for name, weights in net.named_parameters() if weights.requires_grad]
    checkpoint = checkpoint_file(work, recipe.name, inputs, schedule.seed, learning)
    train(net, recipe.batches, recipe.loss, schedule, checkpoint, device)
    export(net, out / file)
    quantise(out / file, recipe.batches)
