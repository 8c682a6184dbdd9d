"""Reading a benchmark's file, and making sure that it holds the published table."""

import csv
import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..table.messages import listing
from .sources import DataHome, Source


@dataclass(frozen=True)
class PublishedTable:
    """A table whose values are known, however its file was saved.

    Attributes:
        numbers: The columns that hold numbers; the others hold text.
        digest: The `fingerprint` of its values.
    """

    source: Source
    parse: Callable[[Path], pd.DataFrame]
    numbers: Collection[str]
    n_rows: int
    digest: str

    def read(self, data_home: DataHome) -> pd.DataFrame:
        path = self.source.locate(data_home)
        try:
            return self._checked(self.parse(path))
        except (ValueError, csv.Error) as error:
            raise ValueError(
                f"{path} is not the published {self.source.name}: {str(error).strip().rstrip('.')}. "
                "Replace it with a fresh copy or, for a table of your own, use from_frame."
            ) from error

    def _checked(self, cells: pd.DataFrame) -> pd.DataFrame:
        cells = cells.dropna(how="all").reset_index(drop=True)
        table = pd.DataFrame({name: (_numbers if name in self.numbers else _text)(cells[name]) for name in cells})
        if len(table) != self.n_rows:
            raise ValueError(f"it has {len(table):,} row(s), not {self.n_rows:,}")
        if fingerprint(table) != self.digest:
            raise ValueError("some of its values are changed or missing, or its rows are in another order")
        return table


def read_by_header(path: Path, columns: list[str]) -> pd.DataFrame:
    """The named columns of a CSV file, which a spreadsheet may have saved again."""
    wanted = {name.lower() for name in columns}
    table = pd.read_csv(
        path,
        sep=None,
        engine="python",
        encoding="utf-8-sig",
        skipinitialspace=True,
        index_col=False,
        usecols=lambda name: name.strip().lower() in wanted,
        dtype=str,
    )
    found = {name.strip().lower(): name for name in table.columns}
    if absent := [name for name in columns if name.lower() not in found]:
        raise ValueError(f"its first line should name the columns, but lacks {listing(absent)}")
    return table[[found[name.lower()] for name in columns]].set_axis(columns, axis=1)


def read_by_position(path: Path, columns: list[str], **options: object) -> pd.DataFrame:
    """A file's columns under the given names."""
    table = pd.read_csv(path, low_memory=False, **options).dropna(axis=1, how="all")
    if table.shape[1] != len(columns):
        raise ValueError(f"it has {table.shape[1]} column(s), not {len(columns)}")
    return table.set_axis(columns, axis=1)


def fingerprint(table: pd.DataFrame) -> str:
    """A hash of the values that depends on neither the platform nor the version of pandas."""
    digest = hashlib.sha256()
    for _, cells in table.items():
        if cells.dtype.kind in "if":
            digest.update((cells.round(6).fillna(np.inf).to_numpy(float) + 0.0).astype("<f8").tobytes())
        else:
            digest.update("\n".join(cells.fillna("").tolist()).encode())
    return digest.hexdigest()[:16]


def _numbers(cells: pd.Series) -> pd.Series:
    values = pd.to_numeric(cells, errors="coerce").astype(float)
    if len(wrong := np.flatnonzero(cells.notna() & ~np.isfinite(values))):
        raise ValueError(f"{cells.name!r} should be a number, but is {str(cells[wrong[0]])!r} in row {wrong[0] + 1}")
    return values.astype("int64") if (values == values.round()).all() else values


def _text(cells: pd.Series) -> pd.Series:
    return cells.map({value: str(value).strip() for value in cells.dropna().unique()}).astype(object).infer_objects()
