"""The methods as AIF360 Transformers on BinaryLabelDataset."""

from .percentile import PercentileEquivalence

__all__ = ["PercentileEquivalence"]
