"""Turns an exported net's hidden layers to int8, which more than halves its time."""

import logging
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from indexer.arrays import Pixels
from training.loop import Batches

CALIBRATION_BATCHES = 12


class _Samples(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Batches) -> None:
        rng = np.random.default_rng(0)
        self._feeds = ({"grey": batches(rng)[0][:, None]} for _ in range(CALIBRATION_BATCHES))

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self._feeds, None)


def quantise(file: Path, batches: Batches) -> None:
    """Rewrite `file`, with each layer's range taken from some training batches."""
    nodes = onnx.load(file).graph.node
    # A hidden layer had a norm folded into it. The heads stay in float, for exact outputs; so does
    # the first layer, which with its one channel is slower in int8.
    hidden = [n for n, node in enumerate(nodes) if node.input[-1].endswith(".weight_bias")]
    body = nodes[hidden[1] : hidden[-1] + 2]
    logging.getLogger().setLevel(logging.ERROR)
    quantize_static(
        file,
        file,
        _Samples(batches),
        nodes_to_quantize=[node.name for node in body],
        activation_type=QuantType.QUInt8,
        per_channel=True,
        reduce_range=True,  # with 8-bit weights, the sums overflow on processors without VNNI
    )
