"""AIF360's DisparateImpactRemover."""

from aif360.datasets import BinaryLabelDataset

from ..columns import features_without
from .base import Baseline, borrowed_global_generators, no_missing_extra_warnings

with no_missing_extra_warnings():
    from aif360.algorithms.preprocessing import DisparateImpactRemover


class RefittedDIRM(Baseline):
    """Full repair of each batch by its own statistics: AIF360 offers `fit_transform` only."""

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        remover = DisparateImpactRemover(repair_level=1.0, sensitive_attribute=self.sensitive_attribute)
        with borrowed_global_generators(self.seed):
            repaired = remover.fit_transform(dataset)
        return self._with_features(dataset, features_without(repaired, self.sensitive_attribute))
