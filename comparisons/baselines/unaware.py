"""Fairness through unawareness."""

from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..columns import features_without
from .base import Baseline


class Unaware(Baseline):
    """Blanks the sensitive column and changes nothing else."""

    abilities = frozenset({Ability.REPAIRS})

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        return self._with_features(dataset, features_without(dataset, self.sensitive_attribute))
