"""The methods as scikit-learn transformers on DataFrames."""

from .gansan import GANSan
from .percentile import JointPercentileEquivalence, PercentileEquivalence
from .spn import SPNAdjustment

__all__ = ["GANSan", "JointPercentileEquivalence", "PercentileEquivalence", "SPNAdjustment"]
