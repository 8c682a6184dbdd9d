"""Columns that say who a row is, rather than what it is like. Only values count, never a column's name."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...table.arrays import Floats
from ...table.fields import MAX_LEVELS
from .cells import Cells
from .missing import are_missing
from .text import fold

ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+|https?://\S+")
FEWEST_ROWS = 8
# Fewer different texts than this are a category, unless nearly every row has its own.
FEW_LEVELS = 30
MANY_LEVELS = 60
WORDS_IN_SENTENCE = 4
# Amounts would have repeated at least this often.
TELLING_REPEATS = 7
SUSPECT_DIGITS, IDENTIFYING_DIGITS = 7, 9


@dataclass(frozen=True)
class Suspicion:
    """What a column looks like, and whether that is sure enough to leave it out."""

    looks_like: str
    sure: bool = True


def suspect_text(cells: Cells, declared: Collection[str]) -> Suspicion | None:
    present = ~are_missing(cells.distinct, declared)
    texts, n_rows = {fold(cell) for cell in cells.distinct[present]}, cells.counts[present].sum()
    if not texts:
        return None
    counted = f"{len(texts):,} different values in {n_rows:,} rows"
    if sum(bool(ADDRESS.search(text)) for text in texts) > len(texts) / 2:
        return Suspicion("e-mail or web addresses")
    is_prose = np.median([text.count(" ") + 1 for text in texts]) >= WORDS_IN_SENTENCE
    if is_prose and len(texts) > n_rows / 2 and len(cells.codes) >= FEWEST_ROWS:
        return Suspicion(f"free text ({counted})")
    hardly_repeats = n_rows >= FEWEST_ROWS and len(texts) > 0.8 * n_rows
    if hardly_repeats or len(texts) >= MAX_LEVELS or len(texts) > max(FEW_LEVELS, n_rows / 3):
        return Suspicion(f"names, identifiers or free text ({counted})")
    if len(texts) > MANY_LEVELS or len(texts) > max(FEW_LEVELS / 2, n_rows / 5) or len(texts) == n_rows > 2:
        return Suspicion(f"names or free text ({counted})", sure=False)
    if is_prose and len(texts) > FEW_LEVELS / 2:
        return Suspicion(f"free text ({counted})", sure=False)
    return None


def suspect_numbers(values: Floats) -> Suspicion | None:
    """`values` are in the file's order."""
    values = values[~np.isnan(values)]
    if len(values) < FEWEST_ROWS or (values % 1).any() or values.min() < 0:
        return None
    distinct = np.sort(pd.unique(values))
    n_rows, repeats = len(values), len(values) - len(distinct)
    if repeats > n_rows / 20:
        return None
    digits = [len(f"{value:.0f}") for value in distinct[[0, -1]]]
    if digits[0] >= IDENTIFYING_DIGITS and (digits[0] == digits[1] or distinct[-1] >= 2**53):
        return Suspicion(f"identifiers (different numbers of {digits[1]} digits)")
    if distinct[-1] >= 2**53:
        return None
    steps = np.diff(distinct).astype(np.int64)
    n_possible = (distinct[-1] - distinct[0]) / np.gcd.reduce(steps) + 1
    # As with birthdays, amounts drawn from so few possible values would coincide.
    expected_repeats = n_rows + n_possible * np.expm1(-n_rows / n_possible)
    if n_possible == n_rows == len(distinct) or expected_repeats >= max(TELLING_REPEATS, 10 * repeats):
        return Suspicion("running numbers")
    if not repeats and ((np.diff(values) > 0).all() or digits[0] == digits[1] >= SUSPECT_DIGITS):
        return Suspicion("identifiers (whole numbers that never repeat)", sure=False)
    return None
