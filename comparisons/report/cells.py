"""From estimates to the cells and rows of a table."""

from collections.abc import Iterable, Sequence

from ..intervals import Estimate
from ..measures import DASH, Measure
from ..views import SHARED_SIGN, MethodSummary
from .document import Cell, Column, Row


def figure(measure: Measure, found: Estimate, signs: str = "", *, signed: bool = False) -> Cell:
    if not found.folds:
        return Cell(DASH)
    mean, low, high = (measure.format(value, signed=signed) for value in (found.mean, found.low, found.high))
    low = low.lstrip("<")
    if found.folds < 2 or low == high or high.startswith("<"):
        return Cell(mean, signs=signs)
    return Cell(mean, f"{low} to {high}" if signed or found.low < 0 else f"{low}{DASH}{high}", signs)


def mean_cell(method: MethodSummary, measure: Measure, signs: str = "") -> Cell:
    return figure(measure, method.estimate(measure), signs + SHARED_SIGN * (measure.timed and method.shared_cores))


def method_row(method: MethodSummary, cells: Iterable[Cell]) -> Row:
    return Row(method.name, [] if method.absence else list(cells), method.number, method.signs, method.absence)


def column_of(measure: Measure, group: str = "") -> Column:
    return Column(measure.title, measure.meaning, group)


def present(measures: Iterable[Measure], methods: Sequence[MethodSummary]) -> list[Measure]:
    """Without those that would be a column of dashes."""
    return [measure for measure in measures if any(method.has(measure) for method in methods)]
