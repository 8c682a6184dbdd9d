"""What the data allows, whatever the method: the lines drawn in the plots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from aif360_gansan.audit import audit_damage

from .columns import groups_of, outcomes_of
from .data import Fold
from .scoring import new_classifier


@dataclass(frozen=True)
class Limits:
    """Estimates from the same folds as the methods' figures.

    Attributes:
        hidden_ber: An attacker's balanced error when the rows tell it nothing.
        least_categorical_cells_changed: Changes a row that full independence needs.
        accuracy_at_parity: What per-group thresholds on the unrepaired rows reach with no gap.
        majority_accuracy: What always giving the commonest label reaches.
    """

    hidden_ber: float
    least_categorical_cells_changed: float
    accuracy_at_parity: float
    majority_accuracy: float


def estimate_limits(folds: Sequence[Fold], sensitive: str, seed: int) -> Limits:
    dataset = folds[0].dataset
    # Over all rows, since sampling noise in a fold would inflate the distance between the groups.
    unrepaired = audit_damage(dataset, dataset, sensitive_attribute=sensitive)
    return Limits(
        hidden_ber=1 - 1 / len(np.unique(groups_of(dataset, sensitive))),
        least_categorical_cells_changed=unrepaired.least_categorical_cells_changed,
        accuracy_at_parity=float(np.mean([_accuracy_at_parity(fold, sensitive, seed) for fold in folds])),
        majority_accuracy=float(np.mean([_majority_accuracy(fold) for fold in folds])),
    )


def _accuracy_at_parity(fold: Fold, sensitive: str, seed: int) -> float:
    train, test = fold.train(), fold.test()
    outcomes, classifier = outcomes_of(train), new_classifier(seed)
    # Thresholds chosen on scores of the classifier's own training rows would be overconfident.
    held_out_scores = cross_val_predict(classifier, train.features, outcomes, cv=3, method="predict_proba")
    test_scores = classifier.fit(train.features, outcomes).predict_proba(test.features)
    thresholds = ThresholdOptimizer(
        estimator=LogisticRegression(), constraints="demographic_parity", predict_method="predict_proba"
    )
    thresholds.fit(held_out_scores[:, 1:], outcomes, sensitive_features=groups_of(train, sensitive))
    decisions = thresholds.predict(test_scores[:, 1:], sensitive_features=groups_of(test, sensitive), random_state=seed)
    return float(np.mean(decisions == outcomes_of(test)))


def _majority_accuracy(fold: Fold) -> float:
    return float(np.mean(outcomes_of(fold.test()) == np.bincount(outcomes_of(fold.train())).argmax()))
