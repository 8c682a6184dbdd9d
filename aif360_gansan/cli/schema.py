"""What a model remembers of the file it was fitted on, so that later files are read and written alike."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ..datasets.reading.categories import Categories
from ..datasets.reading.dates import Dates
from ..datasets.reading.kinds import Kind
from ..datasets.reading.numbers import Numbers
from ..datasets.reading.options import FileOptions
from ..sklearn.base import Twin
from ..table.fields import LevelField, NumberField
from ..table.rows import LABEL_COLUMN
from .spelling.dates import DateStyle
from .spelling.numbers import NumberStyle, Precision
from .spelling.styles import TextStyle
from .spelling.words import Padding, WordStyle

NOTES_KEY, VERSION = "command_line", 1
KINDS: dict[str, tuple[type, type]] = {
    "numbers": (Numbers, NumberStyle),
    "dates": (Dates, DateStyle),
    "categories": (Categories, WordStyle),
}


@dataclass(frozen=True)
class ColumnSchema:
    kind: Kind
    style: TextStyle
    precision: Precision = field(default_factory=Precision)

    @classmethod
    def plain(cls, kind: Kind, precision: Precision | None = None) -> "ColumnSchema":
        return cls(kind, TextStyle.plain(kind), precision or Precision())

    @property
    def holds(self) -> str:
        return next(name for name, (kind, _) in KINDS.items() if isinstance(self.kind, kind))

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "ColumnSchema":
        (kind_class, core_class), style = KINDS[record["holds"]], record["style"]
        kind = Categories(tuple(record["kind"]["levels"])) if kind_class is Categories else kind_class(**record["kind"])
        text_style = TextStyle(core_class(**style["core"]), Padding(**style["padding"]), str(style["missing"]))
        return cls(kind, text_style, Precision(**record["precision"]))


@dataclass(frozen=True)
class Schema:
    """A table as the model knows it.

    Attributes:
        columns: The features, the sensitive attributes and the label.
        dropped: Columns that the user left out, and need not be told of again.
    """

    columns: dict[str, ColumnSchema]
    label: str | None = None
    id: str | None = None
    dropped: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    encoding: str | None = None
    delimiter: str | None = None

    def to_notes(self) -> dict[str, Any]:
        columns = {name: {"holds": column.holds, **asdict(column)} for name, column in self.columns.items()}
        return {NOTES_KEY: {"version": VERSION, **asdict(self), "columns": columns}}

    @classmethod
    def of(cls, model: Twin[Any]) -> "Schema":
        """The schema in the model's notes or, if it was fitted in Python, the one that its columns imply."""
        if NOTES_KEY not in model.notes_:
            return cls(_implied_columns(model))
        try:
            record = dict(model.notes_[NOTES_KEY])
            if record.pop("version") != VERSION:
                raise ValueError("they are from another release")
            columns = {name: ColumnSchema.from_json(column) for name, column in record["columns"].items()}
            record |= {name: tuple(map(str, record[name])) for name in ("dropped", "missing")}
            record["columns"] = columns
            schema = cls(**record)
            FileOptions(encoding=schema.encoding, delimiter=schema.delimiter)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"The model's notes on its table cannot be read ({error}). Upgrade, or fit again."
            ) from None
        return schema


def _implied_columns(model: Twin[Any]) -> dict[str, ColumnSchema]:
    groups, columns = model._state.groups, {}
    for at, name in enumerate(groups.attributes):
        columns[name] = _of_levels(combination[at] for combination in groups.combinations)
    for own in model._state.layout.fields:
        if isinstance(own, LevelField):
            columns[own.column.name] = _of_levels(own.column.levels)
        elif isinstance(own, NumberField):
            columns[own.column.name] = ColumnSchema.plain(Numbers(), Precision(0) if own.column.decimals == 0 else None)
        else:
            columns |= dict.fromkeys(own.sources, ColumnSchema.plain(Numbers()))
    if LABEL_COLUMN in columns:
        raise ValueError("This model rewrites the label, and was fitted in Python. Apply it there, or fit it here.")
    return columns


def _of_levels(levels: Iterable[Hashable]) -> ColumnSchema:
    present = list(dict.fromkeys(level for level in levels if level is not None))
    numbers = [level for level in present if isinstance(level, int | float) and not isinstance(level, bool)]
    if numbers and len(numbers) == len(present):
        return ColumnSchema.plain(Numbers(), None if any(number % 1 for number in numbers) else Precision(0))
    return ColumnSchema.plain(Categories(tuple(level if isinstance(level, bool) else str(level) for level in present)))
