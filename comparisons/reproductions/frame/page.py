"""What a reproduction finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import isnan, nan
from statistics import fmean, stdev
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Mean(NamedTuple):
    """A mean over folds or repeats, and the standard deviation among them."""

    value: float
    deviation: float = nan

    @classmethod
    def of(cls, values: Iterable[float]) -> "Mean":
        known = [float(value) for value in values if not isnan(value)]
        return cls(fmean(known) if known else nan, stdev(known) if len(known) > 1 else nan)


Value = Mean | float | str | None


def as_mean(value: Value) -> Mean:
    """Text and absent figures have no number, and become NaN."""
    if isinstance(value, Mean):
        return value
    return Mean(nan if value is None or isinstance(value, str) else float(value))


@dataclass(frozen=True)
class Entry:
    """One cell of a table: our figure, and the paper's if it prints one."""

    row: str
    measure: str
    ours: Value
    paper: Value = None
    style: str = ".3f"

    def text(self, value: Value) -> str:
        number = as_mean(value).value
        return value if isinstance(value, str) else "" if isnan(number) else format(number, self.style)

    def spread(self, value: Value) -> str:
        deviation = as_mean(value).deviation
        return "" if isnan(deviation) else format(deviation, self.style)


@dataclass(frozen=True)
class Plot:
    title: str
    draw: Callable[["Axes"], object]


class Cell(NamedTuple):
    text: str = ""
    spread: str = ""


@dataclass(frozen=True)
class Section:
    """A table, with the plots and notes that belong to it."""

    title: str
    entries: Sequence[Entry]
    notes: Sequence[str] = ()
    plots: Sequence[Plot] = ()

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(entry.row for entry in self.entries))

    @property
    def sides(self) -> dict[str, tuple[str, ...]]:
        """For each measure, its columns: the paper's stands before ours wherever it has a figure."""
        printed = {entry.measure for entry in self.entries if entry.paper is not None}
        return {entry.measure: ("paper", "ours") if entry.measure in printed else ("ours",) for entry in self.entries}

    def cells(self, row: str) -> list[Cell]:
        found = {
            (entry.measure, side): Cell(entry.text(value), entry.spread(value))
            for entry in self.entries
            if entry.row == row
            for side, value in (("paper", entry.paper), ("ours", entry.ours))
        }
        return [found.get((measure, side), Cell()) for measure, sides in self.sides.items() for side in sides]


@dataclass(frozen=True)
class Page:
    """A reproduction's findings.

    Attributes:
        protocol: How this run measured them.
        notes: What holds for all sections.
        failures: What was asked for and could not be measured.
    """

    title: str
    protocol: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    failures: Sequence[str] = ()
