"""Percentile equivalence on the DataFrame front end."""

from dataclasses import dataclass

from ..methods.base import Method, join_docs
from ..methods.percentile.marginal import MarginalModel, PercentileMethod
from .base import Twin


@dataclass(kw_only=True, eq=False, repr=False)
class PercentileEquivalence(PercentileMethod, Twin[MarginalModel]):
    __doc__ = join_docs(PercentileMethod, Twin, Method)
