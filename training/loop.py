"""The training loop of every network: seeded, resumable, on CPU or CUDA."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from tqdm import tqdm

from indexer.arrays import Floats
from indexer.errors import UsageError
from training.muon import Muon

Batches = Callable[[Generator], Sequence[Floats]]  # images (n, h, w) first, then their targets
Loss = Callable[..., dict[str, Tensor]]  # from the net's outputs and the targets, named terms

WARM_UP_STEPS = 100
SECONDS_BETWEEN_CHECKPOINTS = 60


@dataclass(frozen=True)
class Schedule:
    steps: int
    seed: int
    rate: float
    weight_decay: float = 0.05
    decay_share: float = 0.5  # the rate is level until this last share of the steps, then falls

    def rate_at(self, step: int) -> float:
        falling = (self.steps - step) / (self.decay_share * self.steps)
        return self.rate * min((step + 1) / WARM_UP_STEPS, 1, falling)


class Optimiser:
    """Muon, which needs fewer steps, for hidden layers that feed a norm; AdamW for the rest."""

    def __init__(self, net: nn.Module, weight_decay: float) -> None:
        layers = [m for m in net.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
        hidden = [m.weight for m in layers if m.in_channels > 1 and m.weight.requires_grad]
        rest = [p for p in net.parameters() if not any(p is weight for weight in hidden)]
        self.parts: list[torch.optim.Optimizer] = []
        if hidden:  # a net that is being fine-tuned has its norms folded in, and so has none
            self.parts.append(Muon(hidden, weight_decay))
        self.parts.append(torch.optim.AdamW(rest, weight_decay=0, fused=True))

    def step(self, rate: float) -> None:
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def pick_device(name: str | None) -> torch.device:
    if name not in (None, "cpu", "cuda"):
        raise UsageError(f"The device must be cpu or cuda, not {name!r}.")
    if name == "cuda" and not torch.cuda.is_available():
        raise UsageError("PyTorch finds no CUDA device here. Use --device cpu.")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def has_fast_bfloat16(device: torch.device) -> bool:
    """Where it is native it doubles the speed; where it is emulated it is far slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def checkpoint_file(work: Path, name: str, inputs: Sequence[Path], *settings: object) -> Path:
    """Named after what the run learns from, so that changed labels never resume an old run."""
    digest = hashlib.sha256(repr(settings).encode())
    for file in inputs:
        digest.update(file.read_bytes())
    return work / f"{name}-{digest.hexdigest()[:8]}.pt"


def train(
    net: nn.Module,
    batches: Batches,
    loss: Loss,
    schedule: Schedule,
    checkpoint: Path,
    device_name: str | None,
) -> None:
    """Train `net`, going on from `checkpoint` if that exists. Leaves it on the CPU, for export."""
    device = pick_device(device_name)
    net.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = Optimiser(net, schedule.weight_decay)
    first = _resume(checkpoint, net, optimiser)
    if first > schedule.steps:
        raise UsageError(f"{checkpoint} is already at step {first}. Raise --steps, or delete it.")
    bfloat16, saved_at = has_fast_bfloat16(device), time.monotonic()
    recent: dict[str, float] = {}
    steps = range(first, schedule.steps)
    for step in (progress := tqdm(steps, checkpoint.stem, schedule.steps, initial=first)):
        # Each step has its own seed, so a resumed run sees the batches of an unbroken one.
        batch = batches(np.random.default_rng([schedule.seed, step]))
        images, *targets = (torch.from_numpy(array).to(device) for array in batch)
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            outputs = net(images[:, None])
        terms = loss(*(output.float() for output in outputs), *targets)
        net.zero_grad()
        torch.autograd.backward(list(terms.values()))
        optimiser.step(schedule.rate_at(step))
        for name, term in terms.items():
            recent[name] = 0.995 * recent.get(name, term.item()) + 0.005 * term.item()
        progress.set_postfix(recent, refresh=False)
        if step == steps[-1] or time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
            _save(checkpoint, net, optimiser, step + 1)
            saved_at = time.monotonic()
    net.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def _save(checkpoint: Path, net: nn.Module, optimiser: Optimiser, done: int) -> None:
    parts = [part.state_dict() for part in optimiser.parts]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    partial = checkpoint.with_suffix(".partial")
    torch.save({"net": net.state_dict(), "optimiser": parts, "done": done}, partial)
    partial.replace(checkpoint)


def _resume(checkpoint: Path, net: nn.Module, optimiser: Optimiser) -> int:
    """Load the checkpoint, if there is one, and return the number of steps already done."""
    if not checkpoint.exists():
        return 0
    state = torch.load(checkpoint, map_location="cpu")
    net.load_state_dict(state["net"])
    for part, saved in zip(optimiser.parts, state["optimiser"], strict=True):
        part.load_state_dict(saved)
    return int(state["done"])
