"""FairGAN's networks. A row is its coded cells, then its label."""

import torch
from torch import Tensor, nn

from ..networks import perceptron

CODE_WIDTH = 128
JUDGE_WIDTHS = (256, 128)


class Generator(nn.Module):
    """From noise and a group to a row: three residual, batch-normalised layers, then the autoencoder's decoder."""

    def __init__(self, width: int, groups: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Linear(CODE_WIDTH + groups, CODE_WIDTH, bias=False), nn.BatchNorm1d(CODE_WIDTH), bend)
            for bend in (nn.ReLU(), nn.ReLU(), nn.Tanh())
        )
        self.decoder = nn.Linear(CODE_WIDTH, width)

    def forward(self, groups: Tensor, noise: torch.Generator) -> Tensor:
        codes = torch.randn(len(groups), CODE_WIDTH, generator=noise, device=groups.device)
        for layer in self.layers:
            codes = codes + layer(torch.cat([codes, groups], dim=1))
        return self.decoder(codes).sigmoid()


class RealityJudge(nn.Module):
    """D1: the logit that a row of a group is real. It also sees the batch's mean row, which exposes lost variety."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, JUDGE_WIDTHS[0])
        self.average = nn.Linear(width, JUDGE_WIDTHS[0], bias=False)
        self.rest = nn.Sequential(nn.LeakyReLU(0.2), perceptron(*JUDGE_WIDTHS, 1))

    def forward(self, rows: Tensor, groups: Tensor) -> Tensor:
        rows = torch.cat([rows, groups], dim=1)
        return self.rest(self.own(rows) + self.average(rows.mean(dim=0)))
