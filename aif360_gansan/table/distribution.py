"""A numeric column's distribution: values to percentiles and back."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .columns import Numeric
from .table import Table

MAX_KNOTS = 4096


@dataclass(frozen=True, eq=False)
class Distribution:
    """A distribution function that jumps at its knots, from `below` to `upto`, and is linear between."""

    knots: Floats
    below: Floats
    upto: Floats

    @classmethod
    def empirical(cls, values: Floats, weights: Floats) -> "Distribution":
        """A jump at every value seen."""
        return cls._with_counts(values, weights)[0]

    @classmethod
    def fit(cls, column: Numeric, values: Floats, weights: Floats) -> "Distribution":
        """Jumps at repeated values, such as spikes and round amounts, and a slope through the others.

        With jumps alone, new rows would pile up on one training value each, and each group on its own.
        """
        steps, counts = cls._with_counts(values, weights)
        if column.support is not None:
            return steps
        middle = (steps.below + steps.upto) / 2
        below, upto = np.where(counts > 1, steps.below, middle), np.where(counts > 1, steps.upto, middle)
        kept = _knots_to_keep(below, upto)
        # A group's next row may be as extreme as any in the table, unless its own end is a spike.
        low = column.low if counts[0] == 1 else steps.knots[0]
        high = column.high if counts[-1] == 1 else steps.knots[-1]
        knots, below, upto = (
            np.r_[low, steps.knots[kept], high],
            np.r_[0, below[kept], 1],
            np.r_[0, upto[kept], 1],
        )
        distinct, first = np.unique(knots, return_index=True)
        return cls(distinct, below[first], np.maximum.reduceat(upto, first))

    @classmethod
    def by_group(cls, column: Numeric, values: Floats, table: Table) -> tuple["Distribution", ...]:
        """Each group's and then the pooled one, which a group whose values are all missing borrows."""
        present = ~np.isnan(values)
        pooled = cls.fit(column, values[present], table.weights[present])
        members = [present & (table.groups == group) for group in range(table.n_groups)]
        own = [cls.fit(column, values[rows], table.weights[rows]) if rows.any() else pooled for rows in members]
        return (*own, pooled)

    @classmethod
    def _with_counts(cls, values: Floats, weights: Floats) -> tuple["Distribution", Ints]:
        if np.all(weights == weights[0]):
            knots, counts = np.unique(values, return_counts=True)
            cumulative = counts.cumsum()
        else:
            knots, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
            cumulative = np.bincount(codes, weights).cumsum()
        upto = cumulative / cumulative[-1]
        return cls(knots, np.r_[0.0, upto[:-1]], upto), counts

    def percentile(self, values: Floats, tie_break: Floats | float) -> Floats:
        """The share below each value, plus `tie_break` times the share equal to it."""
        last = len(self.knots) - 1
        left = np.clip(np.searchsorted(self.knots, values, side="right") - 1, 0, last)
        right = np.minimum(left + 1, last)
        start, floor = self.knots[left], self.upto[left]
        along = (values - start) / np.where(left < last, self.knots[right] - start, np.inf)
        between = np.where(values < start, 0.0, floor + along * (self.below[right] - floor))
        return np.where(values == start, floor - (1 - tie_break) * (floor - self.below[left]), between)

    def quantile(self, percentiles: Floats) -> Floats:
        """The least value whose cumulative share reaches each percentile."""
        # Shares summed in different orders differ in the last digits; that must not skip a knot.
        right = np.minimum(np.searchsorted(self.upto, percentiles - 1e-12), len(self.knots) - 1)
        left = np.maximum(right - 1, 0)
        rise = self.below[right] - self.upto[left]
        short = np.clip((self.below[right] - percentiles) / np.where(rise > 0, rise, np.inf), 0, 1)
        return self.knots[right] - short * (self.knots[right] - self.knots[left])


def _knots_to_keep(below: Floats, upto: Floats) -> Ints:
    """All knots or, of many, the largest jumps and an even spread of the rest."""
    if len(below) <= MAX_KNOTS:
        return np.arange(len(below))
    spread = np.searchsorted(upto, np.linspace(0, upto[-1], MAX_KNOTS // 2))
    largest = np.argsort(below - upto, kind="stable")[: MAX_KNOTS // 2]
    return np.union1d(np.r_[0, spread, len(below) - 1], largest[upto[largest] > below[largest]])
