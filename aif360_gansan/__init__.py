"""AIF360 preprocessors that make a table stop revealing a sensitive attribute."""

from .preprocessing import PercentileEquivalence

__all__ = ["PercentileEquivalence"]
