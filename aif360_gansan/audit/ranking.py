"""Which columns leak most."""

import numpy as np
import pandas as pd

from ..metrics import balanced_error_rate
from ..table.arrays import Floats
from ..table.binning import Bins
from ..table.columns import Categorical
from ..table.table import Table
from .attackers import even_sample
from .trials import Split, Trial, scores_of
from .views import ValueRecord

BINS = 16
# Shuffling costs one prediction for each column and row, so a wide table gets fewer rows.
PREDICTIONS = 40_000
ROWS_TO_SHUFFLE = (400, 4_000)


def rank_columns(table: Table, strongest: Trial, rng: np.random.Generator) -> pd.DataFrame:
    """What each column gives away alone, and how much the strongest attacker leans on it.

    The first misses columns that leak only together; the second, columns that stand in for each other.
    """
    ranking = pd.DataFrame(
        {
            "ber_alone": [_ber_alone(table, position, strongest) for position in range(len(table.columns))],
            "rise_if_shuffled": _rises_if_shuffled(table, strongest, rng),
        },
        index=pd.Index([column.name for column in table.columns], name="column"),
    )
    leak = np.maximum(1 - 1 / table.n_groups - ranking["ber_alone"], ranking["rise_if_shuffled"])
    return ranking.iloc[np.argsort(-leak.to_numpy(), kind="stable")]


def _ber_alone(table: Table, position: int, trial: Trial) -> float:
    """The error of guessing from counts of the column's exact values or of its bins, whichever does better."""
    cells = table.values[:, position]

    def lifts(split: Split, binned: bool) -> Floats:
        train, test, weights = cells[split.train], cells[split.test], table.weights[split.train]
        if binned and not np.isnan(train).all():
            bins = Bins.by_quantile(train, weights, BINS)
            train, test = bins.codes(train).astype(float), bins.codes(test).astype(float)
        return ValueRecord(train, table.groups[split.train], weights, table.n_groups).lift(test)

    ways = [False] if isinstance(table.columns[position], Categorical) else [False, True]
    guesses = (np.vstack([lifts(split, binned) for split in trial.splits]).argmax(axis=1) for binned in ways)
    return min(balanced_error_rate(trial.groups, guessed, sample_weight=trial.weights) for guessed in guesses)


def _rises_if_shuffled(table: Table, trial: Trial, rng: np.random.Generator) -> Floats:
    n_columns = len(table.columns)
    size = int(np.clip(PREDICTIONS // n_columns, *ROWS_TO_SHUFFLE)) // len(trial.splits)
    sampled, guesses = [], []
    for scorer, split in zip(trial.scorers, trial.splits, strict=True):
        rows = split.test[even_sample(table.groups[split.test], size, rng)]
        donors = table.values[rng.permutation(rows)]
        # Few calls, each on many copies of the rows; the last copy is left as it is.
        batches = np.array_split(np.arange(n_columns + 1), (n_columns + 1) * len(rows) // PREDICTIONS + 1)
        guessed = []
        for shuffled in filter(len, batches):
            copies = np.where((shuffled[:, None] == np.arange(n_columns))[:, None], donors, table.values[rows])
            guessed.append(scores_of(scorer, copies.reshape(-1, n_columns)).argmax(axis=1).reshape(-1, len(rows)))
        sampled.append(rows)
        guesses.append(np.vstack(guessed))
    scored = table.take(np.concatenate(sampled))
    errors = np.array([balanced_error_rate(scored.groups, g, sample_weight=scored.weights) for g in np.hstack(guesses)])
    return errors[:-1] - errors[-1]
