"""What text files and spreadsheets share: rows of cells, of which only some are data."""

import re
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from ...table.arrays import Ints
from ...table.messages import warn
from .cells import Cells, Chunk, Objects
from .header import Header, NumberedRow, Row
from .text import fold, is_blank, tidy

ROWS_TO_FIND_HEADER = 200
MOST_FOOTER_ROWS = 10
FEWEST_COLUMNS_FOR_NOTES = 4
TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|итого|合计|合計):?")


class Grid:
    """The table in a file of rows. A subclass supplies `_rows`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with closing(self._filled_rows()) as rows:
            self._header = Header.find(list(islice(rows, ROWS_TO_FIND_HEADER)), path.name)
        self.headings = self._header.headings
        self._width = max(self._header.positions.values()) + 1

    def chunks(self, size: int) -> Generator[Chunk, None, None]:
        first, cells = self._header.row, self._header.cells
        with closing(self._filled_rows()) as rows:
            # Files that were joined end to end repeat their header.
            data = (numbered for numbered in rows if numbered[0] > first and numbered[1] != cells)
            held = list(islice(data, size + MOST_FOOTER_ROWS + 1))
            while len(held) > size + MOST_FOOTER_ROWS:
                yield self._chunk(held[:size])
                held = [*held[size:], *islice(data, size)]
        held = self._without_footer(held)
        if not held:
            raise ValueError(f"{self.path.name} has column names but no rows.")
        for start in range(0, len(held), size):
            yield self._chunk(held[start : start + size])

    def _rows(self) -> Generator[Row, None, None]:
        raise NotImplementedError

    def _pad(self, number: int, row: Row) -> Row:
        """A row that ends early, at full width."""
        return [*row, *[None] * (self._width - len(row))]

    def _filled_rows(self) -> Generator[NumberedRow, None, None]:
        with closing(self._rows()) as rows:
            for numbered in enumerate(rows, 1):
                if not all(map(is_blank, numbered[1])):
                    yield numbered

    def _without_footer(self, rows: list[NumberedRow]) -> list[NumberedRow]:
        for _ in range(min(MOST_FOOTER_ROWS, len(rows) - 1)):
            number, row = rows[-1]
            filled = [cell for cell in row if not is_blank(cell)]
            is_note = len(filled) == 1 and len(self.headings) >= FEWEST_COLUMNS_FOR_NOTES
            is_total = TOTAL.fullmatch(fold(filled[0])) and not any(filled[0] in other for _, other in rows[:-1])
            if not is_note and not is_total:
                break
            warn(f"Row {number} of {self.path.name} ({tidy(filled[0])[:40]!r}) is a total or a note, and was skipped.")
            rows = rows[:-1]
        return rows

    def _chunk(self, numbered: list[NumberedRow]) -> Chunk:
        width = self._width
        cells = np.empty((len(numbered), width), dtype=object)
        cells[:] = [row if len(row) == width else self._fitted(number, row) for number, row in numbered]
        rows = np.array([number for number, _ in numbered])
        return Chunk(rows, partial(self._column, cells, rows))

    def _column(self, cells: Objects, rows: Ints, name: str) -> Cells:
        return Cells.of(name, cells[:, self._header.positions[name]], rows)

    def _fitted(self, number: int, row: Row) -> Row:
        if len(row) < self._width:
            return self._pad(number, row)
        if extra := [cell for cell in row[self._width :] if not is_blank(cell)]:
            raise ValueError(
                f"Row {number} of {self.path.name} has more cells than there are column names, ending in "
                f"{tidy(extra[-1])[:40]!r}. Name that column, or put quotes around a cell that holds the delimiter."
            )
        return row[: self._width]
