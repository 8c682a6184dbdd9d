"""Columns as the discrete variables that a network is learnt on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...table.arrays import Floats, Ints
from ...table.binning import Bins
from ...table.columns import Categorical, Column

Binning = Literal["quantile", "width"]
BINNINGS = ("quantile", "width")


@dataclass(frozen=True, eq=False)
class Variable:
    """A column and its states: its levels if it is categorical, else its `bins`."""

    column: Column
    bins: Bins | None = None

    @classmethod
    def fit(cls, column: Column, values: Floats, weights: Floats, binning: Binning, n_bins: int) -> "Variable":
        if isinstance(column, Categorical):
            return cls(column)
        if binning == "width":
            return cls(column, Bins.by_width(values, n_bins))
        return cls(column, Bins.by_quantile(values, weights, n_bins))

    @property
    def n_states(self) -> int:
        return len(self.column.levels) if isinstance(self.column, Categorical) else len(self.bins or ())

    def states(self, values: Floats) -> Ints:
        return (values if self.bins is None else self.bins.codes(values)).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of some variables.

    Attributes:
        states: Variables by rows.
        sizes: How many states each variable has.
        weights: The weight of each row.
    """

    states: Ints
    sizes: Ints
    weights: Floats

    @classmethod
    def of(cls, variables: Sequence[Variable], values: Sequence[Floats], weights: Floats) -> "Block":
        states = np.stack([variable.states(cells) for variable, cells in zip(variables, values, strict=True)])
        return cls(states, np.array([variable.n_states for variable in variables]), weights / weights.mean())

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def starts(self) -> Ints:
        """Where each variable begins when all the states are put in one line."""
        return self.sizes.cumsum() - self.sizes

    def take_rows(self, rows: Ints) -> "Block":
        return Block(self.states.take(rows, axis=1), self.sizes, self.weights[rows])

    def take_variables(self, variables: Ints | slice) -> "Block":
        return Block(self.states[variables], self.sizes[variables], self.weights)
