"""Muon (Jordan et al. 2024): momentum, with each update made nearly orthogonal.

PyTorch's own works in bfloat16, which is many times slower on a processor that lacks that type,
and takes only matrices.
"""

import math
from collections.abc import Callable, Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
# The polynomial that drives every singular value toward 1, and how often it is applied.
LINEAR, CUBIC, QUINTIC, ITERATIONS = 3.4445, -4.775, 2.0315, 5
ADAMW_SIZE = 0.2  # the usual size of an AdamW update, which ours match so that one rate suits both


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
            velocity.lerp_(weight.grad, 1 - MOMENTUM)
            update = _orthogonalised(weight.grad.lerp(velocity, MOMENTUM).flatten(1))
            size = ADAMW_SIZE * math.sqrt(max(update.shape))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = LINEAR * matrix + (CUBIC * gram + QUINTIC * gram @ gram) @ matrix
    return matrix
