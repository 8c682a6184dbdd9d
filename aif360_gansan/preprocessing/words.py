"""The words that a dataset's metadata has for its codes, which a model keeps so as to read records."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from aif360.datasets import BinaryLabelDataset

from ..datasets.metadata import HIDDEN_KEY, SCHEMA_KEY, ColumnRecord
from ..table.fields import Field, LevelField, NumberField, OneHotField
from ..table.layout import Layout
from ..table.meanings import Meanings, usable_meanings
from ..table.rows import LABEL_COLUMN
from ..table.vocabulary import Vocabulary, Words


def vocabulary_of(dataset: BinaryLabelDataset, layout: Layout, attributes: Sequence[str]) -> Vocabulary:
    records = column_records(dataset)
    meanings = {name: each for name, each in usable_meanings(dataset) if list(each) != list(each.values())}
    words = {name: coded_words(name, meanings[name]) for name in attributes if name in meanings}
    label = str(dataset.label_names[0])
    meanings[LABEL_COLUMN] = meanings.get(label, {})
    for hidden in dataset.metadata.get(HIDDEN_KEY, []):  # Its zeros mean nothing.
        meanings.pop(hidden, None)
    groups = {frozenset(record["levels"]): name for name, record in records.items() if "levels" in record}
    for field in layout.fields:
        if (name := groups.get(frozenset(field.sources))) is not None:
            found = _indicator_words(field, name, records[name])
        else:
            found = _field_words(field, meanings.get(field.column.name, {}))
        if found is not None:
            words[field.column.name] = found
    weights = next((name for name, record in records.items() if record.get("weights")), None)
    return Vocabulary(words, label, weights)


def column_records(dataset: BinaryLabelDataset) -> dict[str, ColumnRecord]:
    return dataset.metadata.get(SCHEMA_KEY, {}).get("columns") or {}


def coded_words(name: str, meanings: Meanings) -> Words:
    codes = sorted(meanings)
    return Words(name, tuple(meanings[code] for code in codes), tuple(map(float, codes)))


def _indicator_words(field: Field, name: str, record: ColumnRecord) -> Words | None:
    levels = tuple(record["levels"][source] for source in field.sources)
    if isinstance(field, OneHotField):
        levels += field.column.levels[len(levels) :]
        return Words(name, levels, tuple(map(float, range(len(levels)))))
    if isinstance(field, NumberField) and field.column.low == field.column.high:  # a category of one level
        return Words(name, levels, (field.column.low,))
    return None


def _field_words(field: Field, meanings: Mapping[Any, Hashable]) -> Words | None:
    """A field's words, if there is one for each of its values. Scaling, for one, leaves values that have none."""
    if isinstance(field, LevelField) and set(field.column.levels) <= set(meanings):
        return coded_words(field.column.name, {code: meanings[level] for level, code in field.code_of.items()})
    if isinstance(field, NumberField):
        column = field.column
        if set([column.low, column.high] if column.support is None else column.support.tolist()) <= set(meanings):
            return coded_words(column.name, meanings)
    return None
