"""The measures of both papers, on plain vectors. Fidelity and diversity come from `audit.audit_damage`."""

from .disparity import (
    demographic_parity_gap,
    disparate_classification_impact,
    equalized_odds_gap,
    probabilistic_disparate_impact,
)
from .inference import balanced_error_rate, sensitive_accuracy
from .predictions import agreement, tail_underestimation

__all__ = [
    "agreement",
    "balanced_error_rate",
    "demographic_parity_gap",
    "disparate_classification_impact",
    "equalized_odds_gap",
    "probabilistic_disparate_impact",
    "sensitive_accuracy",
    "tail_underestimation",
]
