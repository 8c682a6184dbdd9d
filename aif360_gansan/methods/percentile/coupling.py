"""Moving a draw from one discrete distribution to another. Each row has its own pair."""

import numpy as np

from ...table.arrays import Floats, Ints, draw


def least_change(codes: Ints, source: Floats, target: Floats, stay: Floats, pick: Floats) -> Ints:
    """Keep each code with probability min(1, target / source), else draw from what the target lacks.

    No other map changes fewer. `stay` and `pick` are uniform draws.
    """
    rows = np.arange(len(codes))
    moving = np.flatnonzero(stay * source[rows, codes] >= target[rows, codes])
    if not len(moving):
        return codes.copy()
    lacking = np.maximum(target[moving] - source[moving], 0)
    # A level that neither distribution has is moved even when they agree.
    lacking = np.where(lacking.any(axis=1, keepdims=True), lacking, target[moving])
    moved = codes.copy()
    moved[moving] = draw(lacking, pick[moving])
    return moved


def percentile_of(codes: Ints, positions: Floats, source: Floats) -> Floats:
    """The percentile of a point that lies `positions` of the way into each ordered cell."""
    rows = np.arange(len(codes))
    return source.cumsum(axis=1)[rows, codes] - (1 - positions) * source[rows, codes]


def point_at(percentiles: Floats, target: Floats) -> tuple[Ints, Floats]:
    """The cell at each percentile and the position in it: the inverse of `percentile_of`."""
    codes = draw(target, percentiles)
    below = percentile_of(codes, np.zeros(len(codes)), target)
    return codes, np.clip((percentiles - below) / np.maximum(target[np.arange(len(codes)), codes], 1e-300), 0, 1)
