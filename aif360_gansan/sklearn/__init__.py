"""The methods as scikit-learn transformers on DataFrames."""

from .percentile import JointPercentileEquivalence, PercentileEquivalence
from .spn import SPNAdjustment

__all__ = ["JointPercentileEquivalence", "PercentileEquivalence", "SPNAdjustment"]
