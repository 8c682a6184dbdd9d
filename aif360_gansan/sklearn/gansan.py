"""GANSan on the DataFrame front end."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..methods.base import Method, join_docs
from ..methods.gansan.method import GANSanMethod
from ..methods.gansan.models import Trained
from .base import Twin


@dataclass(kw_only=True, eq=False, repr=False)
class GANSan(GANSanMethod, Twin[Trained]):
    __doc__ = join_docs(GANSanMethod, Twin, Method)
    _saved_as = ("sklearn", "gansan")

    def fit_transform(self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> pd.DataFrame:
        """`fit`, then `transform` of the same rows."""
        self._require_no_label()  # before the training, not after it
        return self.fit(X, y, sample_weight).transform(X)

    def transform_with_label(self, X: Any, y: ArrayLike) -> tuple[pd.DataFrame, pd.Series]:
        """Sanitize `X` and its label together. The label only changes with `sanitize_label=True`."""
        repaired, labels = self._repair(X, y)
        labels = np.asarray(y if labels is None else labels).ravel()
        return repaired, pd.Series(labels, repaired.index, getattr(y, "dtype", None), getattr(y, "name", None))

    def sweep(
        self,
        X: Any,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        alphas: Iterable[float] | None = None,
    ) -> pd.DataFrame:
        """Fit a copy at each alpha, by default the paper's ten. A row has its validation figures and `sanitizer`."""
        return self._sweep(lambda each: each.fit(X, y, sample_weight), alphas)

    @property
    def _is_seeded(self) -> bool:
        return self.random_state is not None
