"""Percentile equivalence on the DataFrame front end."""

from dataclasses import dataclass

from ..methods.base import Method, join_docs
from ..methods.percentile.joint.chain import Chain
from ..methods.percentile.joint.method import JointMethod
from ..methods.percentile.marginal import MarginalModel, PercentileMethod
from .base import Twin


@dataclass(kw_only=True, eq=False, repr=False)
class PercentileEquivalence(PercentileMethod, Twin[MarginalModel]):
    __doc__ = join_docs(PercentileMethod, Twin, Method)
    _saved_as = ("sklearn", "percentile")


@dataclass(kw_only=True, eq=False, repr=False)
class JointPercentileEquivalence(JointMethod, Twin[Chain]):
    __doc__ = join_docs(JointMethod, Twin, Method)
    _saved_as = ("sklearn", "joint-percentile")
