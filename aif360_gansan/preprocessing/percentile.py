"""Percentile equivalence on the AIF360 front end."""

from dataclasses import dataclass

from ..methods.base import Method, join_docs
from ..methods.percentile.joint.chain import Chain
from ..methods.percentile.joint.method import JointMethod
from ..methods.percentile.marginal import MarginalModel, PercentileMethod
from .base import Preprocessor


@dataclass(kw_only=True, eq=False, repr=False)
class PercentileEquivalence(PercentileMethod, Preprocessor[MarginalModel]):
    __doc__ = join_docs(PercentileMethod, Preprocessor, Method)
    _saved_as = ("aif360", "percentile")


@dataclass(kw_only=True, eq=False, repr=False)
class JointPercentileEquivalence(JointMethod, Preprocessor[Chain]):
    __doc__ = join_docs(JointMethod, Preprocessor, Method)
    _saved_as = ("aif360", "joint-percentile")
