"""Between a PyTorch network and the ONNX file that a scan runs."""

import logging
import warnings
from itertools import pairwise
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import nn
from torch.export import Dim

from indexer.arrays import Floats


class Exportable(nn.Module):
    """A net that takes (n, 1, h, w) uint8 images."""

    outputs: tuple[str, ...]
    side: int  # of the images
    any_size = False  # whether it takes other sizes too


def export(net: Exportable, file: Path) -> None:
    free = dict.fromkeys((0, 2, 3) if net.any_size else (0,), Dim.DYNAMIC)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            net.eval(),
            (torch.zeros(2, 1, net.side, net.side, dtype=torch.uint8),),
            input_names=["grey"],
            output_names=net.outputs,
            dynamic_shapes=(free,),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    # The exporter notes each node's source file, which would publish the trainer's folder names.
    for part in (program.model.graph, *program.model.graph):
        part.metadata_props.clear()
    file.parent.mkdir(parents=True, exist_ok=True)
    program.save(file, external_data=False)
    print(f"Wrote {file}")


def load_exported(net: nn.Module, file: Path) -> None:
    """Give `net` an exported file's weights. As there, each batch norm is folded into its layer."""
    for layers in [module for module in net.modules() if isinstance(module, nn.Sequential)]:
        for n, (layer, after) in enumerate(pairwise(list(layers))):
            if isinstance(after, nn.BatchNorm2d):
                layer.bias, layers[n + 1] = (
                    nn.Parameter(torch.zeros(after.num_features)),
                    nn.Identity(),
                )
    stored = {tensor.name: to_array(tensor) for tensor in onnx.load(file).graph.initializer}
    net.load_state_dict({name: torch.tensor(_weights(stored, name)) for name in net.state_dict()})


def _weights(stored: dict[str, Floats], name: str) -> Floats:
    """A parameter under whichever name the exporter gave it, and back in float if it was int8."""
    folded = name.replace(".bias", ".weight_bias")
    if f"{folded}_quantized" in stored:
        scale = stored.get(f"{folded}_scale", stored.get(f"{folded}_quantized_scale"))
        return (stored[f"{folded}_quantized"].T * scale).T
    return stored[folded if folded in stored else name]
