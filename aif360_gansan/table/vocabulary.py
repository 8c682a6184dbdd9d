"""The words in which people write the columns that a model was given as codes or indicators."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Number
from typing import Any, cast

import numpy as np
import pandas as pd

from .arrays import Floats, Ints
from .columns import Categorical, Column
from .fields import (
    UNSEEN,
    Field,
    LevelField,
    NumberField,
    OneHotField,
    Written,
    factorize,
    level_label,
    overwrite_levels,
)
from .layout import Layout
from .messages import listing
from .one_hot import DROPPED_LEVEL


@dataclass(frozen=True)
class Words:
    """A column's readable name, and a word for each of its `codes`, which ascend."""

    name: str
    words: tuple[Hashable, ...]
    codes: tuple[float, ...]

    def position(self, cell: Hashable) -> int:
        """Where the cell is among the words. Those that come from indicators' names are text, so 3 is also "3"."""
        found = self._positions.get(cell, self._positions.get(level_label(cell)))
        return self._positions.get(DROPPED_LEVEL, UNSEEN) if found is None else found

    def is_code(self, cell: Hashable) -> bool:
        return isinstance(cell, Number) and cell not in self._positions

    def code(self, cell: Hashable) -> float:
        """The code of a word. A number that is no word is taken for a code."""
        if self.is_code(cell):
            return cast(float, cell)
        if (position := self.position(cell)) == UNSEEN:
            raise ValueError(f"Column {self.name!r} holds {cell!r}, which has no code. Use {listing(self.words)}.")
        return self.codes[position]

    def encode(self, series: pd.Series) -> Floats:
        codes, seen = factorize(series)
        return np.array([self.code(cell) for cell in seen], dtype=float)[codes]

    def nearest(self, values: Any) -> Ints:
        """The positions of the codes nearest to `values`."""
        return self._midpoints.searchsorted(values)

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {word: position for position, word in enumerate(self.words)}

    @cached_property
    def _midpoints(self) -> Floats:
        return np.add(self.codes[1:], self.codes[:-1]) / 2


@dataclass(frozen=True)
class WordField:
    """A field that was `coded` at fit, read from and written to one column of words."""

    coded: Field
    words: Words

    @property
    def column(self) -> Column:
        return self.coded.column

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.words.name,)

    def read(self, frame: pd.DataFrame) -> Floats:
        series = frame[self.words.name]
        positions = self._positions(series)
        if (unseen := positions == UNSEEN).any():
            positions[unseen] = self._as_levels().read(series[unseen].to_frame())
        return np.array(self.words.codes)[positions]

    def write(self, frame: pd.DataFrame, values: Floats) -> Written:
        series, positions = frame[self.words.name], self.words.nearest(values)
        changed = self._positions(series) != positions
        return {self.words.name: overwrite_levels(series, changed, self.words.words, positions[changed])}

    def write_residual(self, residual: Floats) -> Written:
        return self.coded.write_residual(residual)

    def _positions(self, series: pd.Series) -> Ints:
        codes, seen = factorize(series)
        return np.array([self.words.position(cell) for cell in seen], dtype=int)[codes]

    def _as_levels(self) -> LevelField:
        typical = self.coded.median if isinstance(self.coded, NumberField) else self.coded.commonest
        return LevelField(Categorical(self.words.name, self.words.words), int(self.words.nearest(typical)))


@dataclass(frozen=True)
class Vocabulary:
    """What a model knows of its table beside the numbers.

    Attributes:
        columns: The words of a column of the layout or of a sensitive attribute, by its name there.
        label: The name of the label, which a record or a readable table may bring along.
        weights: Likewise that of the instance weights.
    """

    columns: Mapping[str, Words] = field(default_factory=dict)
    label: str | None = None
    weights: str | None = None

    def word_fields(self, layout: Layout) -> tuple[WordField | None, ...]:
        """Each field in words, if it has any. A one-hot group has at least those in its indicators' names."""

        def in_words(coded: Field) -> WordField | None:
            words = self.columns.get(coded.column.name)
            if words is None and isinstance(coded, OneHotField):
                levels = coded.column.levels
                words = Words(coded.column.name, levels, tuple(map(float, range(len(levels)))))
            return None if words is None else WordField(coded, words)

        return tuple(map(in_words, layout.fields))


def as_given(
    layout: Layout, word_fields: tuple[WordField | None, ...], names: Any, cells: Callable[[str], list[Hashable]]
) -> Layout:
    """`layout` for data with these column `names`, in which any field may come in words or as it did at fit."""

    def is_in_words(worded: WordField) -> bool:
        if worded.sources == worded.coded.sources:
            return worded.words.name not in names or not any(map(worded.words.is_code, cells(worded.words.name)))
        return not all(source in names for source in worded.coded.sources) and (
            worded.words.name in names or not any(source in names for source in worded.coded.sources)
        )

    pairs = zip(layout.fields, word_fields, strict=True)
    return Layout(tuple(cast(Field, worded) if worded and is_in_words(worded) else coded for coded, worded in pairs))
