"""Choosing among the generators that training passes through."""

import numpy as np
from aif360.datasets import BinaryLabelDataset
from sklearn.ensemble import HistGradientBoostingClassifier

from aif360_gansan.metrics import demographic_parity_gap

from ...columns import features_without, groups_of, outcomes_of

SAMPLE_ROWS = 10_000
TOLERATED_GAP = 0.04


def merit(generated: BinaryLabelDataset, real: BinaryLabelDataset, sensitive: str) -> float:
    """On `real`, the accuracy of a quick classifier of `generated`, less its gap beyond the tolerated one."""
    outcomes = outcomes_of(generated)
    if np.bincount(outcomes, minlength=2).min() == 0:
        return -np.inf
    classifier = HistGradientBoostingClassifier(max_iter=30, learning_rate=0.3, early_stopping=False, random_state=0)
    decisions = classifier.fit(features_without(generated, sensitive), outcomes).predict(
        features_without(real, sensitive)
    )
    gap = demographic_parity_gap(decisions, groups_of(real, sensitive))
    return float(np.mean(decisions == outcomes_of(real))) - max(0.0, gap - TOLERATED_GAP)
