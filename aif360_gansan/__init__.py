"""AIF360 preprocessors that make a table stop revealing a sensitive attribute."""

from .preprocessing import JointPercentileEquivalence, PercentileEquivalence, SPNAdjustment

__all__ = ["JointPercentileEquivalence", "PercentileEquivalence", "SPNAdjustment"]
