"""The floor on accuracy."""

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..columns import outcomes_of
from .base import Baseline, with_outcomes


class Majority(Baseline):
    """Gives every row the training rows' commonest label, by weight."""

    abilities = frozenset({Ability.DECIDES})

    def fit(self, dataset: BinaryLabelDataset) -> "Majority":
        self._favorable_share = np.average(outcomes_of(dataset), weights=dataset.instance_weights)
        return self

    def predict(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        scores = np.full(len(dataset.labels), self._favorable_share)
        return with_outcomes(dataset, scores > 0.5, scores)
