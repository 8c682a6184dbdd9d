"""Writing CSV and TSV."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...datasets.reading.cells import TableFile, as_objects
from ...datasets.reading.delimited import DelimitedFile, Dialect
from ...datasets.reading.numbers import figure_parts
from .formats import Chunks, Heading

# A sign alone is a way to write "nothing", and runs nothing.
FORMULA = re.compile(r"\s*(=|[+\-@].*\w)", re.DOTALL)


def write_delimited(path: Path, headings: Sequence[Heading], chunks: Chunks, source: TableFile) -> None:
    dialect = output_dialect(path, source)
    with path.open("w", encoding=dialect.encoding, newline="") as file:
        quoting: Any = csv.QUOTE_ALL if dialect.quotes_all else csv.QUOTE_MINIMAL
        writer = csv.writer(file, delimiter=dialect.delimiter, lineterminator=dialect.line_end, quoting=quoting)
        try:
            writer.writerow([_guarded(str(heading.text)) for heading in headings])
            for chunk in chunks:
                columns = [as_objects([*map(_guarded, cells.distinct)])[cells.codes].tolist() for cells in chunk]
                writer.writerows(zip(*columns, strict=True))
        except UnicodeEncodeError as error:
            raise ValueError(
                f"The output needs {error.object[error.start : error.end]!r}, which {dialect.encoding} does not have. "
                f"Save {source.path.name} as UTF-8, or write xlsx or Parquet."
            ) from None


def output_dialect(path: Path, source: TableFile) -> Dialect:
    """The input's, as far as the output's name allows."""
    dialect = source.dialect if isinstance(source, DelimitedFile) else Dialect()
    if (suffix := path.suffix.lower()) == ".tsv":
        return replace(dialect, delimiter="\t")
    if suffix == ".csv" != source.path.suffix.lower() and dialect.delimiter != ";":
        return replace(dialect, delimiter=",")
    return dialect


def _guarded(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) and not figure_parts(cell) else cell
