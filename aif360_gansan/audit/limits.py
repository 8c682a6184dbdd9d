"""The least change that independence allows."""

import numpy as np

from ..table.arrays import Floats


def least_share_changed(masses: Floats) -> float:
    """The share of a column's cells that must change for all groups to have one distribution of it.

    A group with level shares p keeps at most sum(min(p, q)) of its cells on the way to a common q. Raising
    a level's q keeps more cells of the groups whose p is still above it, so the best q spends its total of 1
    where those groups weigh most. With two groups this is the smaller one's share times their distance in
    total variation.

    Args:
        masses: The weight of each group (rows) at each level (columns).
    """
    shares = masses.sum(axis=1) / masses.sum()
    within = masses / masses.sum(axis=1, keepdims=True)
    order = np.argsort(within, axis=0)
    lengths = np.diff(np.take_along_axis(within, order, axis=0), axis=0, prepend=0).ravel()
    gains = shares[order][::-1].cumsum(axis=0)[::-1].ravel()
    best_first = np.argsort(-gains, kind="stable")
    spent = np.diff(np.minimum(lengths[best_first].cumsum(), 1), prepend=0)
    return max(0.0, float(1 - spent @ gains[best_first]))
