"""AIF360 preprocessors that make a table stop revealing a sensitive attribute."""

from ._loading import load
from .preprocessing import GANSan, JointPercentileEquivalence, PercentileEquivalence, SPNAdjustment

__all__ = ["GANSan", "JointPercentileEquivalence", "PercentileEquivalence", "SPNAdjustment", "load"]
