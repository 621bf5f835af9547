"""Writes a trained network as the ONNX file that a scan runs."""

import logging
import warnings
from pathlib import Path

import torch
from torch import nn
from torch.export import Dim


def export(
    net: nn.Module,
    file: Path,
    outputs: tuple[str, ...],
    shape: tuple[int, int],
    any_size: bool = False,
) -> None:
    """The file takes any number of images: of `shape`, unless `any_size`."""
    free: dict[int, Dim] = {0: Dim("batch")}
    if any_size:
        free |= {2: Dim.DYNAMIC, 3: Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            net.eval(),
            (torch.zeros(2, 1, *shape, dtype=torch.uint8),),
            input_names=["grey"],
            output_names=outputs,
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
