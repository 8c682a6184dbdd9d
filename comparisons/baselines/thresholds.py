"""The ceiling on accuracy at demographic parity."""

from aif360.datasets import BinaryLabelDataset
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from ..abilities import Ability
from ..columns import outcomes_of
from .base import Baseline, with_outcomes


class GroupThresholds(Baseline):
    """Gradient boosting on all columns, then fairlearn's ThresholdOptimizer for demographic parity.

    It reads each row's group to decide, which a classifier of repaired rows cannot.
    """

    abilities = frozenset({Ability.DECIDES})

    def fit(self, dataset: BinaryLabelDataset) -> "GroupThresholds":
        features, outcomes, groups = dataset.features, outcomes_of(dataset), self._learn_groups(dataset)
        self._classifier = HistGradientBoostingClassifier(random_state=self.seed)
        # Thresholds chosen on scores of the classifier's own training rows would be overconfident.
        held_out_scores = cross_val_predict(self._classifier, features, outcomes, cv=3, method="predict_proba")
        self._classifier.fit(features, outcomes)
        self._thresholds = ThresholdOptimizer(
            estimator=LogisticRegression(), constraints="demographic_parity", predict_method="predict_proba"
        )
        self._thresholds.fit(held_out_scores[:, 1:], outcomes, sensitive_features=groups)
        return self

    def predict(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        scores = self._classifier.predict_proba(dataset.features)[:, 1:]
        groups = self._group_numbers(dataset)
        decisions = self._thresholds.predict(scores, sensitive_features=groups, random_state=self.seed)
        return with_outcomes(dataset, decisions, decisions)
