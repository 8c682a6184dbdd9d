"""The fast recipe's networks. Their tensors are moving groups by rows by features."""

import numpy as np
import torch
from torch import Tensor, nn

from .layers import Perceptron
from .space import NOISE_INPUTS, CellSpace

SANITIZER_WIDTHS = (96, 96)
DISCRIMINATOR_WIDTHS = (64,)
# Adam takes steps of one size; this makes those of the direct weights larger.
DIRECT_GAIN = 4.0
# Columns that must change together, such as marital status and relationship, need a draw they share.
SHARED_NOISE = 3.0


class SanitizerNet(nn.Module):
    """Features and noise to a logit for every cell, and one a column for staying.

    A perceptron that all groups share stands beside direct weights for each.
    """

    def __init__(self, space: CellSpace, rng: np.random.Generator) -> None:
        super().__init__()
        n_moving = len(space.moving)
        n_inputs = space.n_features + NOISE_INPUTS
        self.shared = Perceptron([n_inputs + n_moving, *SANITIZER_WIDTHS, space.n_features], rng)
        self.direct = nn.Parameter(torch.zeros(n_moving, n_inputs, space.n_features))
        with torch.no_grad():
            # Few inputs are on at once, and training should start from the prior.
            self.shared.layers[0][0].mul_((n_inputs / len(space.cells)) ** 0.5)
            self.shared.layers[0][0][space.n_features :].mul_(3)
            for weights in self.shared.layers[-1]:
                weights.mul_(0.1)
            self.direct[:, space.n_features, space.width :] = SHARED_NOISE / DIRECT_GAIN

    def forward(self, inputs: Tensor) -> Tensor:
        members = torch.eye(len(inputs)).to(inputs)[:, None].expand(-1, inputs.shape[1], -1)
        shared = self.shared(torch.cat([inputs, members], dim=2).flatten(0, 1))
        return torch.baddbmm(shared.unflatten(0, inputs.shape[:2]), inputs, self.direct, alpha=DIRECT_GAIN)


class Discriminator(nn.Module):
    """The log-odds that a row is of the moving group rather than the reference.

    Most of it is a weight for each pair of features from different columns. That is linear in any
    one column, so its gradient is the exact effect of changing a cell. A perceptron's is a poor
    guess, and a sanitizer trained on that alone destroys far more than it must.
    """

    apart: Tensor

    def __init__(self, space: CellSpace, rng: np.random.Generator) -> None:
        super().__init__()
        n_moving = len(space.moving)
        self.pairs = nn.Parameter(torch.zeros(n_moving, space.n_features, space.n_features))
        self.singles = nn.Parameter(torch.zeros(n_moving, 1, space.n_features))
        self.rest = Perceptron([space.n_features, *DISCRIMINATOR_WIDTHS, n_moving], rng, leak=0.2)
        owners = torch.tensor(np.r_[space.owners, np.arange(len(space.cells))])
        self.register_buffer("apart", (owners[:, None] < owners).float(), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        slopes = torch.baddbmm(self.singles, features, self.pairs * self.apart)
        rest = self.rest(features.flatten(0, 1)).unflatten(0, features.shape[:2])
        return (slopes * features).sum(dim=2) + rest.diagonal(dim1=0, dim2=2).T


class Predictor(nn.Module):
    """A logistic model of the label on the released rows, whose misses the sanitizer tries to lessen."""

    def __init__(self, space: CellSpace) -> None:
        super().__init__()
        self.slopes = nn.Parameter(torch.zeros(space.n_features))
        self.intercept = nn.Parameter(torch.zeros(()))

    def forward(self, features: Tensor) -> Tensor:
        return (features @ self.slopes + self.intercept).sigmoid()

    def gradients(self, features: Tensor, misses: Tensor) -> list[Tensor]:
        """Of the cross-entropy."""
        return [misses.flatten() @ features.flatten(0, 1), misses.sum()]
