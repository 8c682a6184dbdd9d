"""The distribution that all groups are moved to."""

from typing import Literal, get_args

import numpy as np

from ...table.arrays import Floats

Target = Literal["pooled", "largest", "barycentre"]
TARGETS = get_args(Target)


def target_mix(target: Target, group_shares: Floats) -> Floats:
    """How much each group counts in the target."""
    return np.eye(len(group_shares))[group_shares.argmax()] if target == "largest" else group_shares
