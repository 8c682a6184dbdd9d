"""The G-test, and the sets of variables that it links."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from ...table.arrays import Bools, Floats, Ints
from .variables import Block

# Counting this many cells at a time stays in the processor's cache.
CELLS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class GTests:
    """Tests of independence between one variable and each of several others.

    Attributes:
        statistics: G = 2 sum(observed log(observed / expected)).
        p_values: From the chi-squared distribution, counting only the states that occur.
        effects: Cramér's V, from 0 for independence to 1.
    """

    statistics: Floats
    p_values: Floats
    effects: Floats

    def links(self, threshold: float, min_effect: float) -> Bools:
        return (self.p_values < threshold) & (self.effects >= min_effect)


def g_tests(block: Block, variable: int, others: Ints) -> GTests:
    counts = _contingency(block, variable, others)
    shares = counts[counts.any(axis=1)] / block.weights.sum()
    own, theirs = shares[:, : block.sizes[others[0]]].sum(axis=1), shares.sum(axis=0)
    # Empty cells add nothing to either sum, whatever their ratio.
    ratios = np.divide(shares, np.outer(own, theirs), out=np.ones_like(shares), where=shares > 0)

    starts = block.sizes[others].cumsum() - block.sizes[others]
    information = np.add.reduceat((shares * np.log(ratios)).sum(axis=0), starts)
    contingency = np.add.reduceat((shares * ratios).sum(axis=0), starts) - 1
    free_rows, free_columns = len(own) - 1, np.add.reduceat(theirs > 0, starts, dtype=int) - 1
    freedom, smaller_side = free_rows * free_columns, np.minimum(free_rows, free_columns)

    # Kish's effective number of rows: scaling the weights up must not make more things significant.
    n_rows = block.weights.sum() ** 2 / np.square(block.weights).sum()
    statistics = 2 * n_rows * np.maximum(information, 0)
    return GTests(
        statistics,
        np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), statistics), 1.0),
        np.where(freedom > 0, np.sqrt(np.clip(contingency / np.maximum(smaller_side, 1), 0, 1)), 0.0),
    )


def components(block: Block, threshold: float, min_effect: float) -> Iterator[Ints]:
    """The connected sets of variables, each in order, starting with that of the first variable.

    A variable already reached is not tested again, so a connected block takes far fewer tests than it has pairs.
    """
    unreached: Ints = np.arange(len(block.sizes))
    while len(unreached):
        members, unreached = [int(unreached[0])], unreached[1:]
        for member in members:  # The list grows as the search goes.
            if not len(unreached):
                break
            linked = g_tests(block, member, unreached).links(threshold, min_effect)
            members += unreached[linked].tolist()
            unreached = unreached[~linked]
        yield np.sort(members)


def _contingency(block: Block, variable: int, others: Ints) -> Floats:
    """The weighted tables of `variable` against each of `others`, side by side."""
    height, step = block.sizes[variable], max(CELLS_AT_ONCE // len(block), 1)
    weighted = block.weights.min() < block.weights.max()
    tables = []
    for first in range(0, len(others), step):
        part = block.take_variables(others[first : first + step])
        width = part.sizes.sum()
        cells = part.states + part.starts[:, None]
        cells += block.states[variable] * width
        weights = np.tile(block.weights, len(part.sizes)) if weighted else None
        tables.append(np.bincount(cells.ravel(), weights, height * width).reshape(height, width))
    return np.hstack(tables) * (1.0 if weighted else block.weights[0])
