"""Reading and writing one row that is a dict.

A DataFrame would cost more than the repair. So ordinary cells are looked up here, and any other goes
through its field's own `read`, whose rules, warnings and errors then hold for a record too.
"""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats
from .fields import UNSEEN, Field, LevelField, NumberField, OneHotField
from .layout import Residual
from .vocabulary import WordField

Record = dict[str, Any]


def plain_record(record: Mapping[Any, Any] | pd.Series) -> Record:
    """The record with text for names, Python's own types for values, and `None` for every missing one."""
    if not isinstance(record, Mapping | pd.Series):
        raise TypeError(f"Expected a dict of one row's values, got {type(record).__name__}. For a table use transform.")
    cells = {str(name): plain(cell) for name, cell in record.items()}
    if len(cells) < len(record):
        raise ValueError("The record has two names that read alike, such as 1 and '1'. Rename one.")
    for name, cell in cells.items():
        if not isinstance(cell, Hashable):
            raise ValueError(f"The record should hold one value for {name!r}, but holds a {type(cell).__name__}.")
    return cells


def plain(cell: Any) -> Any:
    if isinstance(cell, tuple):
        return tuple(part.item() if isinstance(part, np.generic) else part for part in cell)
    if isinstance(cell, np.generic) and not isinstance(cell, np.datetime64 | np.timedelta64):
        cell = cell.item()
    return None if cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and math.isnan(cell)) else cell


def read_cell(field: Field | WordField, record: Record) -> float:
    value = _look_up(field, record)
    if value is None:
        return float(field.read(pd.DataFrame({source: [record[source]] for source in field.sources}))[0])
    return value


def write_cell(field: Field | WordField, record: Record, repaired: Floats | Residual) -> Record:
    """The entries that take the field's place, given its repaired column of one row."""
    if isinstance(repaired, Residual):
        return {name: plain(cells[0]) for name, cells in field.write_residual(repaired.values).items()}
    value, name = float(repaired[0]), field.sources[0]
    if _look_up(field, record) == value:
        return {source: record[source] for source in field.sources}
    if isinstance(field, WordField):
        return {name: field.words.words[field.words.nearest(value)]}
    if isinstance(field, LevelField):
        return {name: field.column.levels[int(value)]}
    if isinstance(field, NumberField):
        return {name: _like(record[name], value, whole=field.column.decimals == 0)}
    cells = {source: _like(record[source], off) for source, off in zip(field.sources, field.off.tolist(), strict=True)}
    if value < len(field.sources):
        source = field.sources[int(value)]
        cells[source] = _like(record[source], np.ravel(field.on_value(source, np.array([record[source]], float)))[0])
    return cells


def _look_up(field: Field | WordField, record: Record) -> float | None:
    cell = record[field.sources[0]]
    if isinstance(field, WordField):
        position = field.words.position(cell)
        return None if position == UNSEEN else field.words.codes[position]
    if isinstance(field, LevelField):
        return field.code_of.get(cell)
    if isinstance(field, OneHotField):
        cells = [record[source] for source in field.sources]
        hot = [code for code, off in enumerate(field.off.tolist()) if cells[code] != off]
        return hot[0] if len(hot) == 1 and cells[hot[0]] == field.on[hot[0]] else None
    return float(cell) if isinstance(cell, int | float) and math.isfinite(cell) else None


def _like(original: Any, value: float, whole: bool = False) -> Any:
    """`value` in the type of the cell that it replaces, or else a changed cell would stand out."""
    value = float(value)
    if isinstance(original, bool) and value in (0, 1):
        return bool(value)
    as_integer = isinstance(original, int) or (whole and not isinstance(original, float))
    return int(value) if as_integer and value.is_integer() else plain(value)
