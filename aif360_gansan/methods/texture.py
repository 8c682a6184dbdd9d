"""Fine structure in numeric columns, which cells are too coarse to show and a careless repair would break."""

import numpy as np
import pandas as pd

from ..table.arrays import Bools, Floats
from ..table.columns import Numeric
from ..table.table import Table

MOST_ROUGHNESS = 0.05
MOST_COPIED = 0.02
MOST_RANK_CORRELATION = 0.9
SPIKE_SHARE = 0.05
SAMPLE_ROWS = 4000


def is_smooth(values: Floats) -> bool:
    """Whether few rows hold a value far commoner than its neighbours, so that any small move looks natural."""
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    if len(counts) < 2:
        return False
    neighbours = (np.r_[counts[1], counts[:-1]] + np.r_[counts[1:], counts[-2]]) / 2
    return np.maximum(counts - 2 * neighbours - 3 * np.sqrt(neighbours), 0).sum() < MOST_ROUGHNESS * counts.sum()


def tied_columns(table: Table) -> Bools:
    """For each column, whether it is a number that often copies another or closely follows one."""
    tied = np.array([isinstance(column, Numeric) and column.low < column.high for column in table.columns])
    sample = pd.DataFrame(table.values[:: max(1, len(table) // SAMPLE_ROWS), tied])
    ranks = sample.rank(pct=True)
    # Rows that share a spike, such as 0, agree without any fine structure.
    uncommon = (sample.rank(method="max") - sample.rank(method="min") < SPIKE_SHARE * len(sample)).to_numpy()
    centred = (ranks - ranks.mean()).fillna(0).to_numpy()
    centred = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    close = np.abs(centred.T @ centred) > MOST_RANK_CORRELATION

    values = sample.to_numpy()
    others = np.roll(values, len(values) // 2, axis=0)  # equal to these only by chance
    for position, own in enumerate(values.T):
        rows = uncommon[:, position]
        copies = np.sum(values[rows] == own[rows, None], axis=0)
        by_chance = np.sum(others[rows] == own[rows, None], axis=0)
        close[position] |= copies > 4 * by_chance + max(MOST_COPIED * len(values), 10)
    np.fill_diagonal(close, False)
    tied[tied] = close.any(axis=0) | close.any(axis=1)
    return tied
