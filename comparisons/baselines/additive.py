"""The additive correction that the percentile-equivalence paper compares against."""

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..columns import features_without
from .base import Baseline


class AdditiveCorrection(Baseline):
    """Replaces each feature x by x - E(x | group) + E(x), with the training rows' weighted means.

    The paper stops at the residual. Adding E(x) back is the same shift for every row, so it tells a
    model nothing, and it keeps the change of origin from being counted as damage.
    """

    abilities = frozenset({Ability.REPAIRS})

    def fit(self, dataset: BinaryLabelDataset) -> "AdditiveCorrection":
        features = features_without(dataset, self.sensitive_attribute)
        groups, weights = self._learn_groups(dataset), dataset.instance_weights
        means = [np.average(features, axis=0, weights=weights * (groups == group)) for group in np.unique(groups)]
        self._shifts = np.average(features, axis=0, weights=weights) - np.array(means)
        return self

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        shifts = self._shifts[self._group_numbers(dataset)]
        return self._with_features(dataset, features_without(dataset, self.sensitive_attribute) + shifts)
