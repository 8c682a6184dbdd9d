"""The SPN adjustment on the DataFrame front end."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ..methods.base import Method, join_docs
from ..methods.spn.adjustment import SPNMethod, SPNModel
from .base import Twin


@dataclass(kw_only=True, eq=False, repr=False)
class SPNAdjustment(SPNMethod, Twin[SPNModel]):
    __doc__ = join_docs(SPNMethod, Twin, Method)
    _saved_as = ("sklearn", "spn")

    def transform_training(self, X: Any) -> pd.DataFrame:
        """`X` as a model should be trained on it: centred under `technique="centred"`, else as `transform` has it."""
        return self._training_side().transform(X)

    def fit_transform(self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> pd.DataFrame:
        """`fit`, then `transform_training` of the same rows, so a Pipeline gives each side the right form."""
        return self.fit(X, y, sample_weight).transform_training(X)
