"""How one column's values move, given each row's distribution over cells in its group and in the target."""

from dataclasses import dataclass

import numpy as np

from ....table.arrays import Floats, Ints
from ....table.columns import Numeric
from ....table.distribution import Distribution
from ....table.noise import RowNoise
from ....table.table import Table
from ...cells import Cells, NumberCells
from ..coupling import least_change, percentile_of, point_at
from ..targets import Target, target_mix
from .trend import Trend


@dataclass(frozen=True, eq=False)
class Place:
    """Each row's cell, and how far into it the row lies."""

    cells: Ints
    positions: Floats


@dataclass(frozen=True, eq=False)
class CellMove:
    """A value stays unless its cell changes: a number to the same percentile, a category as seldom as can be."""

    cells: Cells

    def __len__(self) -> int:
        return len(self.cells)

    def locate(self, table: Table, position: int, noise: RowNoise) -> Place:
        return Place(self.cells.codes(table.values[:, position]), noise.uniform(0))

    def couple(self, place: Place, source: Floats, target: Floats, noise: RowNoise) -> Place:
        if isinstance(self.cells, NumberCells):
            return _same_percentile(place, source, target, self.cells.bins.has_missing, noise)
        return Place(least_change(place.cells, source, target, place.positions, noise.uniform(0)), place.positions)

    def release(self, place: Place, table: Table, position: int, repaired: Floats, noise: RowNoise) -> Floats:
        return self.cells.release(table.values[:, position], place.cells, table.groups, noise)


@dataclass(frozen=True, eq=False)
class SmoothMove:
    """A continuous value goes to the same percentile of the target. Cells are equal slices of percentiles.

    Attributes:
        sources: Each group's distribution, of the values or of what `trend` leaves of them.
        targets: Weighted distributions whose quantiles are averaged.
        mix: How much each group's trend counts in the target's.
    """

    column: Numeric
    n_slices: int
    trend: Trend | None
    sources: tuple[Distribution, ...]
    targets: tuple[tuple[float, Distribution], ...]
    mix: Floats

    @classmethod
    def fit(cls, table: Table, position: int, earlier: list[int], cells: NumberCells, target: Target) -> "SmoothMove":
        trend, mix = Trend.fit(table, position, earlier), target_mix(target, table.group_shares)
        *sources, pooled = cells.distributions
        if trend is not None:
            residuals = trend.remove(table.values[:, position], table.values, table.groups)
            *sources, pooled = Distribution.by_group(Numeric.infer("", residuals), residuals, table)
        averaged = [(share, source) for share, source in zip(mix, sources, strict=True) if share]
        targets = [(1.0, pooled)] if target == "pooled" else averaged
        return cls(cells.column, cells.bins.n_intervals, trend, tuple(sources), tuple(targets), mix)

    def __len__(self) -> int:
        return self.n_slices + self.column.has_missing

    def locate(self, table: Table, position: int, noise: RowNoise) -> Place:
        values, percentiles = table.values[:, position], noise.uniform(0)
        if self.trend is not None:
            values = self.trend.remove(values, table.values, table.groups)
        for group, source in enumerate(self.sources):
            rows = np.flatnonzero((table.groups == group) & ~np.isnan(values))
            percentiles[rows] = source.percentile(values[rows], percentiles[rows])
        slices = np.minimum(percentiles * self.n_slices, self.n_slices - 1).astype(int)
        return Place(np.where(np.isnan(values), self.n_slices, slices), percentiles * self.n_slices - slices)

    def couple(self, place: Place, source: Floats, target: Floats, noise: RowNoise) -> Place:
        return _same_percentile(place, source, target, self.column.has_missing, noise)

    def release(self, place: Place, table: Table, position: int, repaired: Floats, noise: RowNoise) -> Floats:
        percentiles = (place.cells + place.positions) / self.n_slices
        values = np.sum([share * target.quantile(percentiles) for share, target in self.targets], axis=0)
        if self.trend is not None:
            values = self.trend.restore(values, repaired, self.mix)
        return np.where(place.cells == self.n_slices, np.nan, self.column.snap(values))


Move = CellMove | SmoothMove


def _same_percentile(place: Place, source: Floats, target: Floats, has_missing: bool, noise: RowNoise) -> Place:
    if not has_missing:
        return Place(*point_at(percentile_of(place.cells, place.positions, source), target))
    # Missing has no place in the order, so whether a value is there is repaired on its own.
    missing = source.shape[1] - 1
    was_absent = place.cells == missing
    presence = [np.c_[1 - shares[:, -1], shares[:, -1]] for shares in (source, target)]
    absent = least_change(was_absent.astype(int), presence[0], presence[1], noise.uniform(0), noise.uniform(1))
    source, target = (shares[:, :-1] / shares[:, :-1].sum(axis=1, keepdims=True) for shares in (source, target))
    percentiles = percentile_of(np.where(was_absent, 0, place.cells), place.positions, source)
    cells, positions = point_at(np.where(was_absent, noise.uniform(2), percentiles), target)
    return Place(np.where(absent == 1, missing, cells), positions)
