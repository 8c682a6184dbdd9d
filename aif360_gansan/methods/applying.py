"""Applying a fitted method to a DataFrame or to one record, which both front ends can."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..table.fields import Written, factorize
from ..table.frames import row_ids, split_sensitive
from ..table.layout import with_text_names
from ..table.messages import listing
from ..table.records import Record, plain, plain_record, read_cell, write_cell
from ..table.rows import LABEL_COLUMN, Rows
from ..table.vocabulary import as_given
from .base import Method, ModelT


@dataclass(kw_only=True, eq=False, repr=False)
class Applicable(Method[ModelT]):
    def transform_record(self, record: Mapping[Any, Any], *, id: Hashable = 0) -> dict[Any, Any]:
        """Repair one row, giving a new dict of plain Python values without the sensitive attribute.

        Args:
            record: The row's value for each column, the sensitive one included. A category is given in words,
                such as `{"workclass": "Private"}`, or as it was at fit. `None` is a missing value. The label
                is not needed, and passes through.
            id: The row's index label or instance name. With it the result equals `transform` of that row.
                Give each person their own: equal records with one id are repaired alike.
        """
        fitted, given = self._state, plain_record(record)
        cells, label = dict(given), self._label_name
        if absent := [name for name in self._sensitive_names if name not in cells]:
            raise ValueError(f"The record lacks {listing(absent)}. The repair needs the true value, to hide it.")
        group = self._group_of({name: cells.pop(name) for name in self._sensitive_names})
        if self._rewrites_label:
            if cells.get(label) is None:
                raise ValueError(f"With sanitize_label=True the label is needed, but the record has no {label!r}.")
            cells[LABEL_COLUMN] = cells.pop(label)
        layout = as_given(fitted.layout, fitted.word_fields, cells, lambda name: [cells[name]])
        passing = self._passing(given, layout.sources)
        layout.require_columns([name for name in cells if name not in passing])

        values = np.array([[read_cell(field, cells) for field in layout.fields]], dtype=float)
        repaired = fitted.apply(values, np.array([group]), row_ids([id if pd.isna(id) is True else plain(id)]))
        replacements: dict[str, Record] = {name: {name: given[name]} for name in passing}
        for field in layout.fields:
            if field.column.name in fitted.frozen:
                replacements |= {source: {source: cells[source]} for source in field.sources}
            elif field.column.name in repaired:
                for name, cell in write_cell(field, cells, repaired[field.column.name]).items():
                    replacements.setdefault(name if name in field.sources else field.sources[0], {})[name] = cell
        if self._rewrites_label:
            replacements[label] = {label: replacements.pop(LABEL_COLUMN)[LABEL_COLUMN]}
        return _in_order(list(record.keys()), replacements)

    @property
    def _sensitive_names(self) -> Sequence[str]:
        return self._state.groups.attributes

    @property
    def _keeps_sensitive(self) -> bool:
        return False

    @property
    def _label_name(self) -> str:
        name = self._state.vocabulary.label or "label"
        return LABEL_COLUMN if self._rewrites_label and name in self._state.outputs else name

    def _grouped(self, sensitive: Mapping[str, Any]) -> Mapping[str, Any]:
        """The columns whose combinations are the groups, given those of the sensitive attributes."""
        return sensitive

    def _group_of(self, sensitive: Record) -> int:
        fitted = self._state
        words = fitted.vocabulary.columns
        coded = {name: [words[name].code(cell) if name in words else cell] for name, cell in sensitive.items()}
        columns = self._grouped(coded)
        group = fitted.groups.code_of.get(tuple(cells[0] for cells in columns.values()))
        return int(fitted.groups.read(pd.DataFrame(columns))[0]) if group is None else group

    def _passing(self, names: Any, sources: Sequence[str]) -> list[str]:
        """Those of `names` that are no features and come out as they went in."""
        vocabulary = self._state.vocabulary
        beside = [vocabulary.weights, None if self._rewrites_label else vocabulary.label]
        beside = [name for name in beside if name not in self._sensitive_names]
        beside += self._sensitive_names if self._keeps_sensitive else []
        return [name for name in beside if name is not None and name in names and name not in sources]

    def _repair_readable(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Repair a table such as `to_frame` gives, by the rules of `transform_record`."""
        fitted, given, label = self._state, with_text_names(frame), self._label_name
        features, sensitive = split_sensitive(frame, self._sensitive_names, "sensitive_attribute")
        words = fitted.vocabulary.columns
        coded = {name: words[name].encode(cells) if name in words else cells for name, cells in sensitive.items()}
        if self._rewrites_label:
            if label not in features:
                raise ValueError(f"With sanitize_label=True the label is needed, but there is no column {label!r}.")
            features = features.rename(columns={label: LABEL_COLUMN})
        layout = as_given(fitted.layout, fitted.word_fields, features, lambda name: factorize(features[name])[1])
        passing = self._passing(given, layout.sources)
        features = features.drop(columns=passing, errors="ignore")
        rows = Rows(features, pd.DataFrame(self._grouped(coded)), row_ids(frame.index.tolist()))
        replacements = replace(fitted, layout=layout).repair(rows) | {name: {name: given[name]} for name in passing}
        if self._rewrites_label:
            replacements[label] = {label: replacements.pop(LABEL_COLUMN)[LABEL_COLUMN]}
        return frame_like(frame, _in_order(list(frame.columns), replacements))


def frame_like(frame: pd.DataFrame, columns: Mapping[Any, ArrayLike]) -> pd.DataFrame:
    """The columns under the index of `frame`."""
    repaired = pd.DataFrame({name: _unindexed(cells) for name, cells in columns.items()}, pd.RangeIndex(len(frame)))
    # A slice of a MultiIndex still holds the ids of all the rows it was cut from.
    repaired.index = frame.index.remove_unused_levels() if isinstance(frame.index, pd.MultiIndex) else frame.index
    return repaired


def _unindexed(cells: Any) -> Any:
    """Cells that pandas will neither align on a repeated index nor give a new dtype."""
    return cells.reset_index(drop=True) if isinstance(cells, pd.Series) else cells


def _in_order(names: Sequence[Hashable], replacements: Mapping[str, Written]) -> dict[Any, Any]:
    """What takes the place of each name, which need not be text."""
    own = {str(name): name for name in names}
    return {own.get(new, new): cells for name in own for new, cells in replacements.get(name, {}).items()}
