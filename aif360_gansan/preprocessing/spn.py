"""The SPN adjustment on the AIF360 front end."""

from dataclasses import dataclass

from aif360.datasets import BinaryLabelDataset
from aif360.decorating_metaclass import dont_decorate

from ..methods.base import Method, join_docs
from ..methods.spn.adjustment import SPNMethod, SPNModel
from .base import Preprocessor


@dataclass(kw_only=True, eq=False, repr=False)
class SPNAdjustment(SPNMethod, Preprocessor[SPNModel]):
    __doc__ = join_docs(SPNMethod, Preprocessor, Method)
    _saved_as = ("aif360", "spn")

    @dont_decorate
    def transform_training(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        """`dataset` as a model should be trained on it: centred under `technique="centred"`, else as `transform`."""
        return self._training_side().transform(dataset)

    @dont_decorate
    def fit_transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        """`fit`, then `transform_training` of the same rows."""
        return self.fit(dataset).transform_training(dataset)
