"""The output folder."""

import csv
import io
import json
import math
import uuid
from dataclasses import asdict, astuple, fields
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import UsageError
from .results import Result

if TYPE_CHECKING:
    from .run import Run

FORMAT = "aif360-gansan-comparison"
# Raised only for a change that would mislead a reader of the earlier format, not for additions.
FORMAT_VERSION = 1
RUN, RESULTS, REPORT = "run.json", "results.csv", "report.html"
COLUMNS = [field.name for field in fields(Result)]
REPORT_SIGNATURE = f'<meta name="generator" content="{FORMAT}">'
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Store:
    """Writes a comparison's three files, and touches no others.

    Raises:
        UsageError: If the folder cannot be used, or a file of one of our names is not ours.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._check_ownership()
        except OSError as error:
            raise self._unusable(error) from error

    @property
    def holds_a_run(self) -> bool:
        return (self.folder / RUN).exists()

    def start(self, run: "Run") -> None:
        """Replace any earlier comparison, in an order that never shows its figures beside the new settings."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for name in (REPORT, RESULTS):
                (self.folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise self._unusable(error) from error
        self.save(run)

    def save(self, run: "Run") -> None:
        record = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(run)}
        del record["results"]
        record |= record.pop("environment")
        self._write(RUN, json.dumps(record, indent=2, allow_nan=False) + "\n")
        table = io.StringIO()
        rows = [[_cell(value) for value in astuple(result)] for result in run.results]
        csv.writer(table, lineterminator="\n").writerows([COLUMNS, *rows])
        self._write(RESULTS, table.getvalue())

    def save_report(self, page: str) -> None:
        self._write(REPORT, page)

    def _write(self, name: str, text: str) -> None:
        """All or nothing, whenever the process stops."""
        draft = self.folder / f".{name}.{uuid.uuid4().hex}"
        try:
            try:
                draft.write_bytes(text.encode())
                draft.replace(self.folder / name)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise self._unusable(error) from error

    def _check_ownership(self) -> None:
        nearest = next(path for path in (self.folder, *self.folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise UsageError(f"--out should be a folder, but {nearest} is a file.")
        for name, is_ours in [(RUN, _is_our_run), (RESULTS, _is_our_table), (REPORT, _is_our_report)]:
            path = self.folder / name
            if not (path.exists() or path.is_symlink()):
                continue
            # A table or report without its run.json is a copy that someone chose to keep.
            if not (self.holds_a_run and path.is_file() and is_ours(path.read_text("utf-8", errors="replace"))):
                raise UsageError(
                    f"{path} is not part of a comparison that this version wrote, and would be overwritten. "
                    "Move it, or choose another --out."
                )

    def _unusable(self, error: OSError) -> UsageError:
        return UsageError(f"Cannot write to {self.folder}: {error.strerror}. Choose another --out.")


def _is_our_run(text: str) -> bool:
    try:
        record = json.loads(text)
        return bool(record["format"] == FORMAT and record["format_version"] <= FORMAT_VERSION)
    except (ValueError, TypeError, KeyError):
        return False


def _is_our_table(text: str) -> bool:
    # Earlier versions wrote fewer columns. One that we do not know is someone's addition.
    header = text.partition("\n")[0].split(",")
    return "status" in header and header == COLUMNS[: len(header)]


def _is_our_report(text: str) -> bool:
    return REPORT_SIGNATURE in text


def _cell(value: object) -> object:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple):
        return ";".join(mark.value for mark in value)
    if isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, str) and value.startswith(FORMULA_STARTS):
        return "'" + value  # A spreadsheet would run it as a formula.
    return value
