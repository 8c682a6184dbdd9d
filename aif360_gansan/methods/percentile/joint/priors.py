"""How firmly a conditional's weights are held near zero.

Errors in the weights that the groups share cancel in the repair. Errors in a group's own weights
do not: they put a difference between the groups where there was none.
"""

import numpy as np

from ....table.arrays import Floats, Ints

SHARED_PRECISION = 15.0
OWN_PRECISION = 60.0
# The evidence is linear, so its absence must not rule out a difference altogether.
MOST_TIGHTENING = 50.0
# A context of more total variance than this offers more chance patterns.
WIDE_CONTEXT = 50


def prior_precisions(context: Floats, variances: Floats, targets: Floats, groups: Ints) -> tuple[float, float]:
    """Of Gaussian priors on the shared weights and on each group's own. `context` is scaled, to these `variances`."""
    tightening = max(1, variances.sum() / WIDE_CONTEXT) ** 1.5
    least = OWN_PRECISION * tightening
    own = np.clip(_estimated_precision(context, targets, groups), least, MOST_TIGHTENING * least)
    return SHARED_PRECISION * tightening, float(own)


def _estimated_precision(context: Floats, targets: Floats, groups: Ints) -> float:
    """Empirical Bayes, from how much more than by chance the groups' covariances of context and target differ."""
    present, sizes = np.unique(groups, return_counts=True)
    covariances, spreads = [], []
    for group, size in zip(present, sizes, strict=True):
        inputs, outputs = context[groups == group], targets[groups == group]
        for rows in (inputs, outputs):
            rows -= np.ones(size, rows.dtype) @ rows / size  # several times as fast as `mean`
        covariances.append(inputs.T @ outputs / size)
        spreads.append(np.einsum("ij,ij->i", inputs, inputs) @ np.einsum("ij,ij->i", outputs, outputs) / size)
    deviations = covariances - np.average(covariances, axis=0, weights=sizes)
    others = 1 - sizes / len(groups)
    observed, by_chance = sizes @ np.sum(deviations**2, axis=(1, 2)), others @ spreads
    if observed <= by_chance:
        return np.inf
    information = np.mean(sizes * others * spreads) / covariances[0].size
    # Twice, since a difference between two groups is split between their two sets of weights.
    return float(2 * information * by_chance / (observed - by_chance))
