"""What the two recipes share in torch: the table on the device, and one interface for the epoch loop."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .models import Sanitizer
from .space import NOISE_INPUTS


class Trainer:
    """All its randomness comes from the generators that are passed in.

    Attributes:
        steps: Updates of the sanitizer in an epoch.
        released: The network that `freeze` turns into a sanitizer.
        parts: Every network and optimizer, for checkpoints.
    """

    steps: int
    released: nn.Module
    parts: nn.ModuleList

    def __init__(self, device: torch.device) -> None:
        self.device, self.random = device, torch.Generator(device)

    def train_epoch(self, epoch: int, rng: np.random.Generator) -> Iterator[Tensor]:
        """Train, yielding after each step its damage and the discriminator's balanced error."""
        self.random.manual_seed(int(rng.integers(2**63)))
        return self._train_epoch(epoch, rng)

    def freeze(self) -> Sanitizer:
        raise NotImplementedError

    def _train_epoch(self, epoch: int, rng: np.random.Generator) -> Iterator[Tensor]:
        raise NotImplementedError

    def _tensor(self, array: Any, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.tensor(np.ascontiguousarray(array), dtype=dtype, device=self.device)

    def _uniform(self, shape: Sequence[int]) -> Tensor:
        return torch.rand(shape, generator=self.random, dtype=torch.float32, device=self.device)

    def _noise(self, shape: Sequence[int]) -> Tensor:
        """The sanitizer's random inputs, for rows laid out in this shape."""
        return 2 * self._uniform((*shape, NOISE_INPUTS)) - 1


def find_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device(name)
    if name == "cuda" and not torch.cuda.is_available():
        raise ValueError("device is 'cuda', but torch finds no GPU. Use 'cpu' or 'auto', or install a CUDA build.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
