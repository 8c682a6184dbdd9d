"""The distribution that all groups are moved to."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from ...table.arrays import Floats
from ...table.distribution import Distribution

Target = Literal["pooled", "largest", "barycentre"]
WeightedDistributions = tuple[tuple[float, Distribution], ...]
TARGETS = get_args(Target)


def target_mix(target: Target, group_shares: Floats) -> Floats:
    """How much each group counts in the target."""
    return np.eye(len(group_shares))[group_shares.argmax()] if target == "largest" else group_shares


def target_distributions(
    target: Target, mix: Floats, groups: Sequence[Distribution], pooled: Distribution
) -> WeightedDistributions:
    """The distributions whose quantiles are averaged; only a barycentre has several."""
    if target == "pooled":
        return ((1.0, pooled),)
    return tuple((share, own) for share, own in zip(mix, groups, strict=True) if share)


def mean_quantile(targets: WeightedDistributions, percentiles: Floats) -> Floats:
    # In turn: NumPy would sum a lone row in another order than many.
    return sum((share * target.quantile(percentiles) for share, target in targets), np.zeros(len(percentiles)))
