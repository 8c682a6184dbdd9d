"""How well an attacker guesses the sensitive attribute."""

import numpy as np
from numpy.typing import ArrayLike

from .vectors import group_codes, read_vectors, right_guesses


def balanced_error_rate(groups: ArrayLike, guesses: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """BER: the share of wrong guesses within each group, averaged over the groups.

    Blind guessing scores 1 - 1/k with k groups, whatever their sizes: 0.5 for two.

    Args:
        groups: Each row's true group. With several columns, the groups are their combinations.
        guesses: The attacker's guess of it.
        sample_weight: Instance weights.

    Examples:
        >>> balanced_error_rate(["F", "M", "M", "M"], ["M", "M", "M", "M"])
        0.5
    """
    (truth, guessed), weights = read_vectors(sample_weight, groups=groups, guesses=guesses)
    codes, wrong = group_codes(truth), ~right_guesses(truth, guessed)
    return float(np.mean(np.bincount(codes, weights * wrong) / np.bincount(codes, weights)))


def sensitive_accuracy(groups: ArrayLike, guesses: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """sAcc: the share of right guesses. Always naming the largest group scores that group's share.

    Args:
        groups: Each row's true group. With several columns, the groups are their combinations.
        guesses: The attacker's guess of it.
        sample_weight: Instance weights.

    Examples:
        >>> sensitive_accuracy(["F", "M", "M", "M"], ["M", "M", "M", "M"])
        0.75
    """
    (truth, guessed), weights = read_vectors(sample_weight, groups=groups, guesses=guesses)
    return float(np.average(right_guesses(truth, guessed), weights=weights))
