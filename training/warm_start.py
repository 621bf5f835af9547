"""Starts a net's training from an exported file, whose batch norms were folded into its layers."""

import copy
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from training.export import load_exported
from training.loop import Batches

# The root mean square that long training leaves a hidden layer's weights with. A norm follows, so
# this sets only how far one step moves the layer.
TRAINED_SIZE = 0.1
SAMPLE_BATCHES = 3


@torch.no_grad()
def warm_start(net: nn.Module, file: Path, batches: Batches) -> None:
    """Make `net` compute what the file does, with norms that fit these batches."""
    folded = copy.deepcopy(net)
    load_exported(folded, file)
    net.load_state_dict(folded.state_dict(), strict=False)
    layers, seen = dict(folded.named_modules()), dict[nn.Module, tuple[Tensor, Tensor]]()

    def note(layer: nn.Module, _: object, output: Tensor) -> None:
        seen[layer] = torch.std_mean(output, dim=(0, 2, 3))

    for layer in layers.values():
        if isinstance(layer, nn.Conv2d):
            layer.register_forward_hook(note)
    rng = np.random.default_rng(0)
    images = np.concatenate([batches(rng)[0] for _ in range(SAMPLE_BATCHES)])
    folded(torch.from_numpy(images)[:, None])
    for (name, layer), (_, norm) in pairwise(net.named_modules()):
        if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            deviation, mean = seen[layers[name]]
            gain = TRAINED_SIZE / layer.weight.square().mean(dim=(1, 2, 3)).sqrt().clamp(min=1e-6)
            layer.weight *= gain[:, None, None, None]
            norm.load_state_dict(
                {
                    "weight": deviation,
                    "bias": mean,
                    "running_mean": gain * (mean - layers[name].bias),
                    "running_var": (gain * deviation) ** 2,
                }
            )
