"""Array types, and the two array routines that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def cross_count(first: Ints, second: Ints, shape: tuple[int, int], weights: Floats | None = None) -> Floats:
    """The weighted contingency table of two vectors of codes."""
    cells = first.astype(np.intp) * shape[1] + second
    return np.bincount(cells, weights, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def draw(masses: Floats, uniform: Floats) -> Ints:
    """Draw a column for each row of `masses`, in proportion to its entries."""
    cumulative = masses.cumsum(axis=1)
    passed = cumulative <= (uniform * cumulative[:, -1])[:, None]
    return np.minimum(passed.sum(axis=1), masses.shape[1] - 1)
