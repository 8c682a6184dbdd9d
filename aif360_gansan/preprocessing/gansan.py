"""GANSan on the AIF360 front end."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from aif360.datasets import BinaryLabelDataset
from aif360.decorating_metaclass import dont_decorate

from ..methods.base import Method, join_docs
from ..methods.gansan.method import GANSanMethod
from ..methods.gansan.models import Trained
from .base import Preprocessor


@dataclass(kw_only=True, eq=False, repr=False)
class GANSan(GANSanMethod, Preprocessor[Trained]):
    __doc__ = join_docs(GANSanMethod, Preprocessor, Method)
    _saved_as = ("aif360", "gansan")

    @dont_decorate
    def sweep(self, dataset: BinaryLabelDataset, *, alphas: Iterable[float] | None = None) -> pd.DataFrame:
        """Fit a copy at each alpha, by default the paper's ten. A row has its validation figures and `sanitizer`."""
        return self._sweep(lambda each: each.fit(dataset), alphas)

    @property
    def _is_seeded(self) -> bool:
        return self.seed is not None
