"""Each column's distribution by group, before and after: all that plots need, so that results keep no rows."""

from dataclasses import dataclass

import numpy as np

from ..table.arrays import Floats, Ints, cross_count
from ..table.columns import Categorical
from ..table.fields import MISSING_LABEL, UNSEEN, level_label
from .pairs import Pair

MOST_LEVELS = 16
INTERVALS = 24


@dataclass(frozen=True, eq=False)
class Histogram:
    """Shares as groups by cells. The cells are the intervals between `edges`, if any, and then those in `labels`."""

    edges: Floats
    labels: list[str]
    before: Floats
    after: Floats | None

    @classmethod
    def of(cls, pair: Pair, groups: Ints, weights: Floats) -> "Histogram":
        values = pair.before if pair.after is None else np.r_[pair.before, pair.after]
        edges: Floats = np.empty(0)
        if isinstance(pair.column, Categorical):
            cells, labels = _level_cells(pair.column, values.astype(int))
        else:
            edges, cells, labels = _number_cells(values)
        shape = (int(groups.max()) + 1, max(len(edges) - 1, 0) + len(labels))
        masses = [cross_count(groups, side, shape, weights) for side in cells.reshape(-1, len(groups))]
        shares = [side / side.sum(axis=1, keepdims=True) for side in masses]
        return cls(edges, labels, shares[0], None if pair.after is None else shares[1])


def _level_cells(column: Categorical, codes: Ints) -> tuple[Ints, list[str]]:
    counts = np.bincount(codes[codes != UNSEEN], minlength=len(column.levels))
    shown = np.argsort(-counts, kind="stable")[: MOST_LEVELS - 1 if len(counts) > MOST_LEVELS else None]
    labels = [level_label(column.levels[code]) for code in shown] + ["(the rest)"] * (len(shown) < len(counts))
    cell_of = np.full(len(counts), len(shown))
    cell_of[shown] = np.arange(len(shown))
    invalid = codes == UNSEEN
    return np.where(invalid, len(labels), cell_of[codes]), labels + ["(invalid)"] * bool(invalid.any())


def _number_cells(values: Floats) -> tuple[Floats, Ints, list[str]]:
    missing = np.isnan(values)
    present = values[~missing] if not missing.all() else np.zeros(1)
    low, high = present.min(), present.max()
    if low == high or not np.any(present % 1):
        # Intervals that hold unequal numbers of integers would draw a comb.
        width = np.ceil((high - low + 1) / INTERVALS)
        edges = low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1)
    else:
        edges = np.linspace(low, high, INTERVALS + 1)
    cells = np.where(missing, len(edges) - 1, np.searchsorted(edges[1:-1], values, side="right"))
    return edges, cells, [MISSING_LABEL] * bool(missing.any())
