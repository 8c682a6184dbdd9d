"""AIF360's LFR, given the input and the budget it needs."""

import numpy as np
from aif360.datasets import BinaryLabelDataset
from sklearn.preprocessing import StandardScaler

from ..columns import features_without, groups_of, outcomes_of
from .base import Baseline, borrowed_global_generators, no_missing_extra_warnings

with no_missing_extra_warnings():
    from aif360.algorithms.preprocessing import LFR

PROTOTYPES = 10
# At AIF360's default weights (0.01, 1, 50) the fairness term swamps the rest, and LFR gives every row
# one label however long it runs.
LOSS_WEIGHTS = {"Ax": 0.1, "Ay": 1.0, "Az": 2.0}
# AIF360 budgets evaluations of the loss, and spends one for each parameter on every gradient, so its
# default ends the fit of a wide table after a few steps.
GRADIENTS = 30
AIF360_EVALUATIONS = 5000


class ScaledLFR(Baseline):
    """LFR on standardised features and 0/1 labels, with its output back in the dataset's units.

    The output's labels are LFR's own predictions, which is where its fairness is strongest.
    """

    def fit(self, dataset: BinaryLabelDataset) -> "ScaledLFR":
        name = self.sensitive_attribute
        self._scaler = StandardScaler().fit(features_without(dataset, name))
        self._lfr = LFR([{name: 0}], [{name: 1}], k=PROTOTYPES, seed=self.seed, **LOSS_WEIGHTS)
        prepared = self._prepared(dataset)
        prepared.labels = outcomes_of(dataset)[:, None].astype(float)
        parameters = PROTOTYPES * (prepared.features.shape[1] + 1)
        with borrowed_global_generators(self.seed):
            self._lfr.fit(prepared, maxfun=max(AIF360_EVALUATIONS, GRADIENTS * (parameters + 1)))
        return self

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        with borrowed_global_generators(self.seed):
            represented = self._lfr.transform(self._prepared(dataset))
        repaired = self._with_features(dataset, self._scaler.inverse_transform(represented.features))
        repaired.labels = np.where(represented.labels == 1, dataset.favorable_label, dataset.unfavorable_label)
        repaired.scores = represented.scores
        return repaired

    def _prepared(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        """The rows as LFR needs them, without labels. Given the sensitive column, it would encode that too."""
        name = self.sensitive_attribute
        privileged = dataset.privileged_protected_attributes[dataset.protected_attribute_names.index(name)]
        prepared = dataset.copy()
        prepared.metadata = {}  # LFR would copy it deeply, with every earlier table in it.
        prepared.features = self._scaler.transform(features_without(dataset, name))
        prepared.protected_attribute_names = [name]
        prepared.protected_attributes = np.isin(groups_of(dataset, name), privileged)[:, None].astype(float)
        prepared.labels = np.zeros_like(dataset.labels)
        return prepared
