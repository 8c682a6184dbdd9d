"""The additive correction that the percentile-equivalence paper compares against."""

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..columns import features_without, groups_of
from .base import Baseline


class AdditiveCorrection(Baseline):
    """Replaces each feature x by x - E(x | group) + E(x), with the training rows' weighted means.

    The paper stops at the residual. Adding E(x) back is the same shift for every row, so it tells a
    model nothing, and it keeps the change of origin from being counted as damage.
    """

    def fit(self, dataset: BinaryLabelDataset) -> "AdditiveCorrection":
        features = features_without(dataset, self.sensitive_attribute)
        groups, weights = groups_of(dataset, self.sensitive_attribute), dataset.instance_weights
        pooled = np.average(features, axis=0, weights=weights)
        self._shifts = {
            group: pooled - np.average(features, axis=0, weights=weights * (groups == group))
            for group in np.unique(groups)
        }
        return self

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        present, positions = np.unique(groups_of(dataset, self.sensitive_attribute), return_inverse=True)
        shifts = np.array([self._shifts[group] for group in present])[positions]
        return self._with_features(dataset, features_without(dataset, self.sensitive_attribute) + shifts)
