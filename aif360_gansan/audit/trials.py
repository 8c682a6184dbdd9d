"""Training an attacker on some rows and scoring it on others."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.stats import beta
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

from ..metrics import balanced_error_rate, sensitive_accuracy
from ..table.arrays import Floats, Ints
from ..table.table import Table
from .attackers import Attacker, Scorer, rank_in_group

ROWS_AT_ONCE = 20_000
# Each fold helps train the others' models, so their errors move together. With two folds that at most
# doubles the variance; with more, the false-alarm benchmark checks that doubling is enough.
CROSS_FIT_VARIANCE = 2.0


@dataclass(frozen=True, eq=False)
class Split:
    train: Ints
    test: Ints


def stratified_splits(table: Table, rows: Ints, n_folds: int, rng: np.random.Generator) -> list[Split]:
    """Folds of `rows`, dealt within each group so that the first has some of every group."""
    folds = rank_in_group(table.groups[rows], rng) % n_folds
    return [Split(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]


def scores_of(scorer: Scorer, values: Floats) -> Floats:
    return np.vstack([scorer(values[start : start + ROWS_AT_ONCE]) for start in range(0, len(values), ROWS_AT_ONCE)])


@dataclass(frozen=True, eq=False)
class Trial:
    """One attacker's scores on the rows it never saw, in the order of the splits."""

    splits: list[Split]
    scorers: list[Scorer]
    scores: Floats
    groups: Ints
    weights: Floats

    @classmethod
    def run(cls, attacker: Attacker, table: Table, splits: list[Split], seed: int) -> "Trial":
        with warnings.catch_warnings():
            # Attackers have a fixed budget, and are judged by their errors whether or not they converge.
            warnings.simplefilter("ignore", ConvergenceWarning)
            scorers = [attacker(table.take(split.train), seed) for split in splits]
        scores = [scores_of(scorer, table.values[split.test]) for scorer, split in zip(scorers, splits, strict=True)]
        rows = np.concatenate([split.test for split in splits])
        return cls(splits, scorers, np.vstack(scores), table.groups[rows], table.weights[rows])

    @property
    def ber(self) -> float:
        return balanced_error_rate(self.groups, self.scores.argmax(axis=1), sample_weight=self.weights)

    @property
    def accuracy(self) -> float:
        return sensitive_accuracy(self.groups, self.scores.argmax(axis=1), sample_weight=self.weights)

    @property
    def auc(self) -> float:
        """Of each group against the rest, averaged over the groups."""
        each = enumerate(self.scores.T)
        return float(np.mean([roc_auc_score(self.groups == g, own, sample_weight=self.weights) for g, own in each]))

    def interval(self, tail: float) -> tuple[float, float]:
        wrong = self.scores.argmax(axis=1) != self.groups
        return ber_interval(self.groups, wrong, self.weights, tail, CROSS_FIT_VARIANCE if len(self.splits) > 1 else 1)


def ber_interval(groups: Ints, wrong: Ints, weights: Floats, tail: float, inflation: float) -> tuple[float, float]:
    """Bounds on the balanced error, each wrong with probability about `tail` at most.

    Each group's error rate gets a Clopper-Pearson interval on its effective number of rows (Kish), which
    holds for tiny groups and for rates of 0. Their distances from the rates then add in squares (MOVER).
    """
    weights = weights / weights.mean()
    masses = np.bincount(groups, weights)
    rates = np.bincount(groups, weights * wrong) / masses
    sizes = masses**2 / np.bincount(groups, weights**2) / inflation
    misses, hits = rates * sizes, (1 - rates) * sizes
    lows = np.nan_to_num(beta.ppf(tail, misses, hits + 1), nan=0.0)
    highs = np.nan_to_num(beta.isf(tail, misses + 1, hits), nan=1.0)
    below, above = (np.linalg.norm(bounds - rates) / len(rates) for bounds in (lows, highs))
    return float(rates.mean() - below), float(rates.mean() + above)
