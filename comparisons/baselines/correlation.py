"""fairlearn's CorrelationRemover."""

import numpy as np
from aif360.datasets import BinaryLabelDataset
from fairlearn.preprocessing import CorrelationRemover

from ..abilities import Ability
from ..columns import Floats, features_without
from .base import Baseline


class CorrelationRemoval(Baseline):
    """Subtracts from each feature its linear regression on the group.

    Args:
        alpha: From 0, no change, to 1, no correlation left.
    """

    abilities = frozenset({Ability.REPAIRS})

    def __init__(self, *, sensitive_attribute: str, seed: int, alpha: float = 1.0) -> None:
        super().__init__(sensitive_attribute=sensitive_attribute, seed=seed)
        if not 0 <= alpha <= 1:
            raise ValueError(f"alpha should be from 0 to 1, got {alpha!r}.")
        self.alpha = alpha

    def fit(self, dataset: BinaryLabelDataset) -> "CorrelationRemoval":
        self._learn_groups(dataset)
        self._shares = np.bincount(self._group_numbers(dataset)) / len(dataset.labels)
        indicators = list(range(len(self._groups) - 1))
        self._remover = CorrelationRemover(sensitive_feature_ids=indicators, alpha=self.alpha)
        self._remover.fit(self._prepared(dataset))
        return self

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        return self._with_features(dataset, self._remover.transform(self._prepared(dataset)))

    def _prepared(self, dataset: BinaryLabelDataset) -> Floats:
        """Indicators of the groups, then the features. As one column, three groups would be taken as ordered."""
        # Centred here, since fairlearn 0.10 takes one mean for all of them.
        indicators = (np.eye(len(self._groups)) - self._shares)[self._group_numbers(dataset), 1:]
        return np.hstack([indicators, features_without(dataset, self.sensitive_attribute)])
