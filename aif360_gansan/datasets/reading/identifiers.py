"""The rules for identifiers, applied to cells as a file spells them."""

from collections.abc import Collection

from ...table.identifiers import Suspicion, suspect_numbers, suspect_texts
from .cells import Cells
from .missing import are_missing
from .text import fold

__all__ = ["Suspicion", "suspect_numbers", "suspect_text"]


def suspect_text(cells: Cells, missing: Collection[str]) -> Suspicion | None:
    """Spellings of one value count as one, and missing values as none."""
    filled = ~are_missing(cells.distinct, missing)
    return suspect_texts(set(map(fold, cells.distinct[filled])), int(cells.counts[filled].sum()), len(cells.codes))
