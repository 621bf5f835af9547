"""Building blocks. Plain convolutions keep a processor's vector units busy, and suit int8."""

import torch
from torch import Tensor, nn

Pair = int | tuple[int, int]


def conv(
    inputs: int, outputs: int, size: Pair = 3, stride: int = 1, pad: int = 1, dilation: Pair = 1
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, pad, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv(channels, channels), *conv(channels, channels)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.body(features))


def centred(grey: Tensor) -> Tensor:
    """From uint8 to about -2..2."""
    return grey.float() / 64 - 2
