"""From a user's values to a variable's states, and back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...table.arrays import Floats, Ints
from ...table.columns import Categorical, Numeric
from ...table.distribution import Distribution
from ...table.fields import factorize, read_numbers
from .variables import Variable

IMPOSSIBLE = -1


def read_states(variable: Variable, series: pd.Series) -> Ints:
    """The state of each value: `IMPOSSIBLE` for a category, or a missing value, that was not seen at fit."""
    if isinstance(variable.column, Numeric):
        values = read_numbers(series)
        return np.where(np.isnan(values) & (not variable.column.has_missing), IMPOSSIBLE, variable.states(values))
    codes, seen = factorize(series)
    states = {level: state for state, level in enumerate(variable.column.levels)}
    return np.array([states.get(level, IMPOSSIBLE) for level in seen], dtype=int)[codes]


def state_labels(variable: Variable) -> pd.Index:
    """A category's levels, or a number's intervals, with a missing label last if there is such a state."""
    column = variable.column
    if isinstance(column, Categorical):
        return pd.Index(column.levels, name=column.name, tupleize_cols=False)
    assert variable.bins is not None
    intervals = pd.IntervalIndex.from_breaks(np.r_[-np.inf, variable.bins.cuts, np.inf], "left", name=column.name)
    return intervals.insert(len(intervals), np.nan) if column.has_missing else intervals


@dataclass(frozen=True, eq=False)
class Spread:
    """How a numeric column's values lie inside its intervals, which the network knows only by their means.

    Attributes:
        lowest: For each state, its least value: NaN for the missing state.
        highest: Likewise its greatest.
    """

    column: Numeric
    distribution: Distribution
    lowest: Floats
    highest: Floats

    @classmethod
    def fit(cls, variable: Variable, values: Floats, weights: Floats) -> "Spread":
        assert isinstance(variable.column, Numeric)
        present = ~np.isnan(values)
        distribution = Distribution.fit(variable.column, values[present], weights[present])
        ends = pd.Series(values).groupby(variable.states(values)).agg(["min", "max"]).reindex(range(variable.n_states))
        # Smoothing gives an interval that no row fell in a small chance of being drawn.
        ends = ends.fillna(dict.fromkeys(ends, pd.Series(variable.middles)))
        return cls(variable.column, distribution, ends["min"].to_numpy(), ends["max"].to_numpy())

    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        start = self.distribution.percentile(np.nan_to_num(self.lowest), 0.0)[states]
        stop = self.distribution.percentile(np.nan_to_num(self.highest), 1.0)[states]
        values = self.column.snap(self.distribution.quantile(start + rng.random(len(states)) * (stop - start)))
        return np.clip(values, self.lowest[states], self.highest[states])
