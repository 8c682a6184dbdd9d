"""One column's map from each group's distribution to the target."""

from dataclasses import dataclass

import numpy as np

from ...table.arrays import Floats, Ints, cross_count
from ...table.columns import Numeric
from ...table.distribution import Distribution
from ...table.noise import RowNoise
from ..network import blocks
from .coupling import least_change
from .targets import WeightedDistributions, mean_quantile


@dataclass(frozen=True, eq=False)
class CategoryMap:
    """The least-change rule; `shares` is groups by levels."""

    shares: Floats
    target: Floats
    repair_level: float

    @classmethod
    def fit(
        cls, codes: Floats, n_levels: int, groups: Ints, weights: Floats, mix: Floats, repair_level: float
    ) -> "CategoryMap":
        counts = cross_count(groups, codes.astype(int), (len(mix), n_levels), weights)
        shares = counts / counts.sum(axis=1, keepdims=True)
        return cls(shares, mix @ shares, repair_level)

    def apply(self, values: Floats, groups: Ints, noise: RowNoise) -> Floats:
        codes, stay = values.astype(int), noise.uniform(0)
        differs = np.any(self.shares != self.target, axis=1)
        rows = np.flatnonzero(differs[groups] & (stay * self.shares[groups, codes] >= self.target[codes]))
        rows = rows[noise.take(rows).uniform(1) < self.repair_level]
        for block in blocks(len(rows), len(self.target)):
            part = rows[block]
            source = self.shares[groups[part]]
            target = np.broadcast_to(self.target, source.shape)
            codes[part] = least_change(codes[part], source, target, stay[part], noise.take(part).uniform(2))
        return codes.astype(float)


@dataclass(frozen=True, eq=False)
class NumberMap:
    """Each value goes to the target's value at the same percentile.

    Attributes:
        sources: Each group's distribution.
        targets: Weighted distributions whose quantiles are averaged; only a barycentre has several.
        missing: Repairs whether a value is there at all, if some were not.
    """

    column: Numeric
    sources: tuple[Distribution, ...]
    targets: WeightedDistributions
    missing: CategoryMap | None
    random_ties: bool
    repair_level: float

    def apply(self, values: Floats, groups: Ints, noise: RowNoise) -> Floats:
        repaired = values.copy()
        tie_break = noise.uniform(0) if self.random_ties else np.ones(len(values))
        for group, source in enumerate(self.sources):
            if len(self.targets) == 1 and self.targets[0][1] is source:
                continue
            if not len(rows := np.flatnonzero((groups == group) & ~np.isnan(values))):
                continue
            equivalent = mean_quantile(self.targets, source.percentile(values[rows], tie_break[rows]))
            repaired[rows] = self._part_way(values[rows], equivalent, noise.take(rows))
        if self.missing is not None:
            absent = self.missing.apply(np.isnan(values).astype(float), groups, noise.fork(1)) == 1
            filled = np.isnan(values) & ~absent
            repaired[filled] = self.column.snap(mean_quantile(self.targets, noise.take(filled).uniform(2)))
            repaired[absent] = np.nan
        return repaired

    def _part_way(self, values: Floats, equivalent: Floats, noise: RowNoise) -> Floats:
        if self.repair_level == 0:
            return values
        if self.column.support is not None and len(self.column.support) == 2:
            # There is nothing between two values, so a share of the rows goes all the way.
            return np.where(noise.uniform(3) < self.repair_level, self.column.snap(equivalent), values)
        return self.column.snap((1 - self.repair_level) * values + self.repair_level * equivalent)
