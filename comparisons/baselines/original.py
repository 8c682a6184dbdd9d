"""No repair at all."""

from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from .base import Baseline


class Original(Baseline):
    """Gives the rows back as they are, sensitive column included."""

    abilities = frozenset({Ability.REPAIRS, Ability.SHOWS_GROUP})

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        return dataset.copy()
