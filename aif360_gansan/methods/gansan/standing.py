"""What the fast sanitizer tries to keep of the label."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from ...table.arrays import Floats
from ...table.distribution import Distribution
from ...table.table import Table
from ..sampling import thinned
from .boosting import categorical_mask, training_values

MOST_ROWS = 30_000


def equivalent_chances(table: Table, reference: int, rng: np.random.Generator) -> Floats:
    """For each row, the chance of the label that a reference row of the same standing in its group has.

    The label itself would be noisier, and keeping it would mean keeping the gap between the groups.
    """
    if table.outcome is None:
        return np.full(len(table), 0.5)
    sample = thinned(table, MOST_ROWS, rng)
    model = HistGradientBoostingRegressor(
        max_iter=30,
        learning_rate=0.2,
        max_leaf_nodes=int(np.clip(len(sample) // 200, 4, 31)),
        categorical_features=[*categorical_mask(table), False],
        early_stopping=False,
        random_state=0,
    )
    weights = None if np.ptp(sample.weights) == 0 else sample.weights / sample.weights.mean()
    model.fit(np.c_[training_values(sample), sample.groups], sample.outcome, sample_weight=weights)
    chances = model.predict(np.c_[table.values, table.groups]).clip(0, 1)
    members = [table.groups == group for group in range(table.n_groups)]
    distributions = [Distribution.empirical(chances[rows], table.weights[rows]) for rows in members]
    for rows, own in zip(members, distributions, strict=True):
        chances[rows] = distributions[reference].quantile(own.percentile(chances[rows], 0.5))
    return chances
