"""A whole file as a DataFrame."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from ...table.layout import as_names
from ...table.messages import listing, warn
from .categories import Categories
from .cells import Cells, TableFile, whole_columns
from .delimited import DelimitedFile
from .header import UNNAMED
from .identifiers import Suspicion, suspect_numbers, suspect_text
from .ids import read_ids
from .kinds import Interpreter, Kind, as_series
from .numbers import Numbers
from .opening import open_table
from .options import FileOptions
from .text import find_columns

Names = str | Sequence[str]
WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


def read_table(
    path: str | os.PathLike[str],
    *,
    id: str | None = None,
    drop: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    missing: Names = (),
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Parquet or xlsx file, as people save them, into clean columns.

    Columns come back as integers, floats, booleans, dates or text. Those that look like identifiers or
    free text are left out with a warning, because names reveal the group. Messages spell the options as
    the command line does: `--date-format` is `date_format`.

    Args:
        path: The file.
        id: A column to become the index. By default, rows are numbered from 0.
        drop: Columns to leave out.
        categorical: Columns to give the `category` dtype, such as numeric codes. Never taken for identifiers.
        numeric: Columns of amounts, whatever leading zeros they have. Never taken for identifiers.
        missing: Texts or numbers that mean a missing value, beside the usual ones such as "?" and "NA".
        encoding: Of a text file without a byte-order mark.
        delimiter: The character between the cells of a text file.
        decimal: "." or ",".
        date_format: A `strptime` pattern such as "%d/%m/%Y".
        sheet: A workbook's sheet, by name or counted from 1.

    Raises:
        ValueError: The file is damaged or ambiguous, or an option does not fit it.
        OSError: The file cannot be opened.
    """
    options = FileOptions(
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        date_format=date_format,
        sheet=sheet,
        missing=tuple(as_names(missing)),
    )
    file = open_table(path, options)
    roles = Roles.find(file, id=id, drop=drop, categorical=categorical, numeric=numeric)
    return Contents.read(file, options, roles).frame


@dataclass(frozen=True)
class Roles:
    """What the user has said of the columns, under the file's own names.

    Attributes:
        needed: Columns to keep whatever they look like.
    """

    id: str | None
    drop: list[str]
    categorical: list[str]
    numeric: list[str]
    needed: Collection[str] = ()

    @classmethod
    def find(cls, file: TableFile, **named: Names | None) -> "Roles":
        found = {role: find_columns(as_names(names), file.headings, f"--{role}") for role, names in named.items()}
        roles: dict[str, str] = {}
        for role, names in found.items():
            for name in names:
                other = roles.setdefault(name, role)
                if other != role and ({role, other} & {"id", "drop"} or {role, other} == {"categorical", "numeric"}):
                    raise ValueError(f"Column {name!r} is named by both --{other} and --{role}. Choose one.")
        return cls(next(iter(found["id"]), None), found["drop"], found["categorical"], found["numeric"], set(roles))


@dataclass(frozen=True, eq=False)
class Contents:
    """A file's values, with the cells and the kinds that they were read from."""

    frame: pd.DataFrame
    cells: dict[str, Cells]
    kinds: dict[str, Kind]

    @classmethod
    def read(cls, file: TableFile, options: FileOptions, roles: Roles) -> "Contents":
        cells = whole_columns(file, [name for name in file.headings if name not in roles.drop])
        index = None if roles.id is None else _index(cells.pop(roles.id))
        interpreter = Interpreter.of(cells, options, delimiter_of(file))
        columns, kinds, suspicions = {}, {}, {}
        for name, own in cells.items():
            if name not in roles.needed and _is_saved_index(own, file):
                warn(f"The unnamed column of row numbers was left out. To keep it, set --id {name!r}.")
                continue
            kind = interpreter.infer(own, name in roles.categorical, name in roles.numeric)
            if name not in roles.needed and (suspicion := _suspect(own, kind, options)):
                suspicions[name] = suspicion
                if suspicion.sure:
                    continue
            kinds[name] = interpreter.with_levels(own, kind)
            column = as_series(own, kinds[name], options.missing)
            columns[name] = column.astype("category") if name in roles.categorical else column
        for name, suspicion in suspicions.items():
            _warn_of(name, suspicion, is_number=bool(interpreter.marks.readable(name).all()))
        if not columns:
            raise ValueError(f"No column of {file.path.name} is left: all were dropped or look like identifiers.")
        frame = pd.DataFrame(columns)
        return cls(frame if index is None else frame.set_axis(index), cells, kinds)


def delimiter_of(file: TableFile) -> str | None:
    return file.dialect.delimiter if isinstance(file, DelimitedFile) else None


def _index(cells: Cells) -> pd.Index:
    ids = read_ids(cells)
    index = pd.Index(ids.astype("int64") if all(map(WHOLE_NUMBER.fullmatch, ids)) else ids, name=cells.name)
    if index.has_duplicates:
        repeated = listing(index[index.duplicated()].unique().tolist(), 3)
        warn(f"The ids in column {cells.name!r} should differ from row to row, but {repeated} repeat(s).")
    return index


def _is_saved_index(cells: Cells, file: TableFile) -> bool:
    if not UNNAMED.fullmatch(cells.name):
        return False
    is_first = cells.name == next(iter(file.headings))
    is_counted = all(str(cell).strip().isdigit() for cell in cells.distinct)
    return cells.name.startswith("__") or (is_first and is_counted)


def _suspect(cells: Cells, kind: Kind, options: FileOptions) -> Suspicion | None:
    if isinstance(kind, Numbers):
        return suspect_numbers(as_series(cells, kind, options.missing).to_numpy(float))
    return suspect_text(cells, options.missing) if isinstance(kind, Categories) else None


def _warn_of(name: str, suspicion: Suspicion, is_number: bool) -> None:
    keep = "--numeric if they are amounts" if is_number else "--categorical if they are categories"
    finding = f"looks like {suspicion.looks_like}" if suspicion.sure else f"may hold {suspicion.looks_like}"
    outcome = "It was left out" if suspicion.sure else "It was kept"
    warn(
        f"Column {name!r} {finding}, which can reveal the group. {outcome}. "
        f"Name it in --drop to leave it out, in --id to label the rows, or in {keep}."
    )
