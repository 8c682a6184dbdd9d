"""The parts of a report, which each format writes in its own way. All texts are plain and still to be escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ..views import MethodSummary, footnotes


@dataclass(frozen=True)
class Cell:
    """A figure, or a remark.

    Attributes:
        shade: From 0 to 1, in a heat map.
        track: Where an interval's start, mean and end lie on a line from 0 to 1 that has zero in the middle.
    """

    text: str
    interval: str = ""
    signs: str = ""
    strong: bool = False
    shade: float | None = None
    track: tuple[float, float, float] | None = None


@dataclass(frozen=True)
class Column:
    title: str
    meaning: str = ""
    group: str = ""


@dataclass(frozen=True)
class Row:
    """A method's line or, without a number, a limit's. `absence` stands in for the cells if there are none."""

    name: str
    cells: Sequence[Cell] = ()
    number: int | None = None
    signs: str = ""
    absence: str = ""
    verdict: str = ""


@dataclass(frozen=True)
class Table:
    """Figures by method. A `folded` one waits behind its title until the reader opens it."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    title: str = ""
    note: str = ""
    folded: bool = False

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The headings above the columns' own, and how many columns each spans."""
        spans = [(group, len(list(members))) for group, members in groupby(column.group for column in self.columns)]
        return spans if any(group for group, _ in spans) else []

    @property
    def footnotes(self) -> dict[str, str]:
        return footnotes(row.signs + "".join(cell.signs for cell in row.cells) for row in self.rows)


@dataclass(frozen=True)
class Chart:
    """`methods` are those that it draws, for the key."""

    title: str
    caption: str
    svg: str
    methods: Sequence[MethodSummary] = ()


@dataclass(frozen=True)
class Section:
    """Its parts are shown in the order of these fields, except that Markdown and LaTeX have no charts."""

    anchor: str
    title: str
    text: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    tables: Sequence[Table] = ()
    bullets: Sequence[str] = ()
    code: str = ""
    terms: Sequence[tuple[str, str]] = ()

    @property
    def key(self) -> list[MethodSummary]:
        drawn = {method.number: method for chart in self.charts for method in chart.methods}
        return [drawn[number] for number in sorted(drawn)]

    @property
    def key_footnotes(self) -> dict[str, str]:
        return footnotes(method.signs for method in self.key)

    @property
    def has_words(self) -> bool:
        """Whether anything is left of it without its charts."""
        return bool(self.tables or self.bullets or self.code or self.terms or not self.charts)


@dataclass(frozen=True)
class Document:
    title: str
    findings: list[str]
    caveats: list[str]
    sections: list[Section]
    methods: list[MethodSummary]
