"""The methods as scikit-learn transformers on DataFrames."""

from .percentile import PercentileEquivalence

__all__ = ["PercentileEquivalence"]
