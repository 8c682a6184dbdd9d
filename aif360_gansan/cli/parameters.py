"""The options that several commands share."""

from typing import Annotated, Any

import typer

from ..datasets.reading.options import FileOptions

SEVERAL = "Repeat it, or separate names by commas."
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


Sensitive = Annotated[list[str], _option("COL", f"The column to hide. Of several, their combinations. {SEVERAL}")]
Drop = Annotated[list[str] | None, _option("COL", f"Columns to leave out, such as names and notes. {SEVERAL}")]
Categorical = Annotated[list[str] | None, _option("COL", f"Columns of codes that have no order. {SEVERAL}")]
Numeric = Annotated[list[str] | None, _option("COL", f"Columns of amounts that look like ids or codes. {SEVERAL}")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

Missing = Annotated[list[str] | None, _option("TEXT", "A cell that means 'missing', beside ?, NA and the like.")]
Encoding = Annotated[str | None, _option("NAME", "Of a text file, such as cp1252. Found if not given.")]
Delimiter = Annotated[str | None, _option("CHAR", "Between cells: a character, 'tab' or 'space'. Found if not given.")]
DecimalMark = Annotated[str | None, _option("CHAR", "'.' or ',', for a file whose numbers allow either.")]
DateFormat = Annotated[str | None, _option("PATTERN", "Such as %d/%m/%Y, for dates that may be day or month first.")]
Sheet = Annotated[str | None, _option("NAME", "A workbook's sheet, by name or counted from 1.")]


def file_options(
    missing: list[str] | None,
    encoding: str | None,
    delimiter: str | None,
    decimal: str | None,
    date_format: str | None,
    sheet: str | None,
) -> FileOptions:
    return FileOptions(
        missing=tuple(missing or ()),
        encoding=encoding,
        delimiter=DELIMITER_NAMES.get(delimiter or "", delimiter),
        decimal=decimal,
        date_format=date_format,
        sheet=sheet,
    )
