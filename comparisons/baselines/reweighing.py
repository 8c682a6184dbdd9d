"""AIF360's Reweighing."""

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..columns import features_without, outcomes_of
from .base import Baseline, no_missing_extra_warnings

with no_missing_extra_warnings():
    from aif360.algorithms.preprocessing import Reweighing


class Reweighted(Baseline):
    """Weights the training rows so that the label is independent of the group. The features stay."""

    abilities = frozenset({Ability.REWEIGHTS})

    def fit(self, dataset: BinaryLabelDataset) -> "Reweighted":
        self._learn_groups(dataset)
        conditions = [{self.sensitive_attribute: group} for group in self._groups]
        # AIF360 knows two sides, but a side's factors do not depend on the other, so each group takes a turn.
        with np.errstate(divide="ignore", invalid="ignore"):  # An empty cell's factor applies to no row.
            turns = [Reweighing([each for each in conditions if each != own], [own]).fit(dataset) for own in conditions]
        self._factors = np.array([[turn.w_p_unfav, turn.w_p_fav] for turn in turns])
        return self

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        """For the training rows only, since it reads their labels."""
        weighted = self._with_features(dataset, features_without(dataset, self.sensitive_attribute))
        factors = self._factors[self._group_numbers(dataset), outcomes_of(dataset)]
        weighted.instance_weights = dataset.instance_weights * factors
        return weighted
