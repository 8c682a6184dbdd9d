"""The methods as AIF360 Transformers on BinaryLabelDataset."""

from .percentile import JointPercentileEquivalence, PercentileEquivalence
from .spn import SPNAdjustment

__all__ = ["JointPercentileEquivalence", "PercentileEquivalence", "SPNAdjustment"]
