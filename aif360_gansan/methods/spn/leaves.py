"""Fitting the smoothed histograms at a network's leaves."""

import numpy as np

from ...table.arrays import Floats, Ints, cross_count
from .network import Leaves
from .variables import Variable


def fit_leaves(variable: Variable, values: Floats, weights: Floats, owners: Ints, smoothing: float) -> Leaves:
    """A leaf for each product node in `owners`, which says where each row's value ended up.

    Each leaf gets `smoothing` extra rows spread like the whole column. Spread evenly, they would
    pull every mean toward the rare and extreme values.
    """
    is_owner = np.bincount(owners) > 0
    parents, leaf = np.flatnonzero(is_owner), (is_owner.cumsum() - 1)[owners]
    states, shape = variable.states(values), (len(parents), variable.n_states)
    counts = cross_count(leaf, states, shape, weights)
    overall = counts.sum(axis=0) + smoothing / variable.n_states
    extra = smoothing * overall / overall.sum()
    masses = (counts + extra) / (counts.sum(axis=1, keepdims=True) + smoothing)
    if variable.bins is None:
        return Leaves(parents, masses, None)

    intervals = slice(variable.bins.n_intervals)
    sums = cross_count(leaf, states, shape, weights * values)[:, intervals]
    counts, extra = counts[:, intervals], extra[intervals]
    typical = np.divide(sums.sum(axis=0), counts.sum(axis=0), out=variable.middles, where=counts.any(axis=0))
    return Leaves(parents, masses, (sums + extra * typical) / (counts + extra))
