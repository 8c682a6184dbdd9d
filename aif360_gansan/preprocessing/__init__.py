"""The methods as AIF360 Transformers on BinaryLabelDataset."""

from .gansan import GANSan
from .percentile import JointPercentileEquivalence, PercentileEquivalence
from .spn import SPNAdjustment

__all__ = ["GANSan", "JointPercentileEquivalence", "PercentileEquivalence", "SPNAdjustment"]
