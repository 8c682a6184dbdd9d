"""Measuring one fold's repaired rows."""

import numpy as np
from aif360.datasets import BinaryLabelDataset
from sklearn.ensemble import HistGradientBoostingClassifier

from aif360_gansan.audit import audit_damage, audit_leakage
from aif360_gansan.metrics import demographic_parity_gap, equalized_odds_gap

from .columns import Integers, features_without, groups_of, outcomes_of


def new_classifier(seed: int) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(random_state=seed)


def decide(train: BinaryLabelDataset, test: BinaryLabelDataset, sensitive: str, seed: int) -> Integers:
    """The decisions on `test` of a classifier that learned from `train`. It never sees the sensitive column."""
    outcomes = outcomes_of(train)
    if np.ptp(outcomes) == 0:
        return np.full(len(test.labels), outcomes[0])
    # Any weights, even equal ones, put scikit-learn's binning on a much slower path.
    weights = train.instance_weights if np.ptp(train.instance_weights) else None
    classifier = new_classifier(seed).fit(features_without(train, sensitive), outcomes, sample_weight=weights)
    return classifier.predict(features_without(test, sensitive))


def score_decisions(decisions: Integers, original: BinaryLabelDataset, sensitive: str) -> dict[str, float]:
    truth, groups = outcomes_of(original), groups_of(original, sensitive)
    return {
        "accuracy": float(np.mean(decisions == truth)),
        "demographic_parity": demographic_parity_gap(decisions, groups),
        "equalized_odds_favorable": equalized_odds_gap(truth, decisions, groups, label=1),
        "equalized_odds_unfavorable": equalized_odds_gap(truth, decisions, groups, label=0),
    }


def score_leakage(train: BinaryLabelDataset, test: BinaryLabelDataset, sensitive: str, seed: int) -> dict[str, float]:
    leakage = audit_leakage(train, test=test, sensitive_attribute=sensitive, seed=seed)
    low, high = leakage.ber_interval
    return {"ber": leakage.ber, "ber_low": low, "ber_high": high}


def score_damage(original: BinaryLabelDataset, repaired: BinaryLabelDataset, sensitive: str) -> dict[str, float]:
    damage = audit_damage(original, repaired, sensitive_attribute=sensitive)
    return {
        "cells_changed": damage.cells_changed,
        "categorical_cells_changed": damage.categorical_cells_changed,
        "fidelity": damage.fidelity,
    }
