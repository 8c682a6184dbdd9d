"""P(cell | context, group): a softmax regression for each group, over the context and shared hidden units."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ....table.arrays import Floats, Ints
from ...network import on_grid, softmax

CALIBRATION_ROUNDS = 5
PSEUDO_COUNT = 0.01


@dataclass(frozen=True, eq=False)
class Conditional:
    """Every array is on the grid that makes float64 products exact.

    Attributes:
        inner: Hidden units by context features.
        shifts: Groups by hidden units.
        heads: Heads by cells by context features and then hidden units.
        biases: Groups by cells.
        head_of: Each group's head. The smallest of many groups share one.
    """

    inner: Floats
    shifts: Floats
    heads: Floats
    biases: Floats
    head_of: Ints

    def own(self, context: Floats, groups: Ints) -> Floats:
        """Rows by cells, for each row in its own group."""
        shares = np.empty((len(groups), self.biases.shape[1]), order="F")
        for group in np.bincount(groups).nonzero()[0].tolist():
            rows = groups == group
            shares[rows] = self._of_group(context if rows.all() else context[rows], group)
        return shares

    def mixed(self, context: Floats, mix: Floats) -> Floats:
        """Rows by cells, for a mixture of the groups."""
        return reduce(np.add, (mix[group] * self._of_group(context, group) for group in np.flatnonzero(mix).tolist()))

    def calibrated(self, context: Floats, targets: Floats, groups: Ints, weights: Floats) -> "Conditional":
        """The same, with each group's predicted shares made equal to its observed ones."""
        biases = self.biases.copy()
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            shares = self._of_group(context[rows], group)
            mass = (weights[rows] / weights[rows].mean()).astype(shares.dtype)
            observed, odds = mass @ targets[rows] + PSEUDO_COUNT, np.ones_like(shares[0])
            for _ in range(CALIBRATION_ROUNDS):
                odds *= observed / (odds * ((mass / (shares @ odds)) @ shares) + PSEUDO_COUNT)
            biases[group] += np.log(odds)
        return replace(self, biases=on_grid(biases))

    def _of_group(self, context: Floats, group: int) -> Floats:
        """In the precision of `context`: float32 is faster, float64 the same in any batch."""
        inner, shift, head, bias = (
            array.astype(context.dtype, copy=False)
            for array in (self.inner, self.shifts[group], self.heads[self.head_of[group]], self.biases[group])
        )
        units = np.maximum(inner @ context.T + shift[:, None], 0)
        units = on_grid(units) if context.dtype == np.float64 else units
        width = context.shape[1]
        return softmax(head[:, :width] @ context.T + head[:, width:] @ units + bias[:, None]).T
