"""AIF360's DisparateImpactRemover."""

from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..columns import features_without
from .base import Baseline, borrowed_global_generators, no_missing_extra_warnings

with no_missing_extra_warnings():
    from aif360.algorithms.preprocessing import DisparateImpactRemover


class RefittedDIRM(Baseline):
    """Repairs each batch by its own statistics: AIF360 offers `fit_transform` only.

    Args:
        repair_level: From 0, no change, to 1, full repair.
    """

    abilities = frozenset({Ability.REPAIRS, Ability.REFITS})

    def __init__(self, *, sensitive_attribute: str, seed: int, repair_level: float = 1.0) -> None:
        super().__init__(sensitive_attribute=sensitive_attribute, seed=seed)
        if not 0 <= repair_level <= 1:
            raise ValueError(f"repair_level should be from 0 to 1, got {repair_level!r}.")
        self.repair_level = repair_level

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        remover = DisparateImpactRemover(repair_level=self.repair_level, sensitive_attribute=self.sensitive_attribute)
        with borrowed_global_generators(self.seed):
            repaired = remover.fit_transform(dataset)
        return self._with_features(dataset, features_without(repaired, self.sensitive_attribute))
