"""From a chunk of the input to a chunk of the output."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ..datasets.reading.cells import Cells, Chunk
from ..sklearn import GANSan, SPNAdjustment
from ..sklearn.base import Twin
from ..table.arrays import Bools
from .arguments import require_filled
from .outputs import Destination, Output
from .schema import Schema
from .writing.formats import Heading


class Repair:
    """Repairs the chunks of a file, in order, and counts the rows and each column's changed cells."""

    def __init__(self, model: Twin[Any], schema: Schema, destination: Destination) -> None:
        self.n_rows, self.n_changed = 0, Counter[str]()
        self._model, self._inputs = model, destination.inputs
        self._sources, names = dict(self._inputs.sources), model.get_feature_names_out().tolist()
        self._rewritten_label = schema.label if isinstance(model, GANSan) and model.sanitize_label else None
        if self._rewritten_label is not None:
            if self._inputs.label is None:
                raise ValueError(f"This model was fitted with sanitize_label, so it needs the label {schema.label!r}.")
            self._sources[self._rewritten_label] = self._inputs.label
            names.append(self._rewritten_label)

        # For each column of the file, those that take its place.
        self._outputs: dict[str, dict[str, Output]] = {}
        residuals = _residual_columns(model)
        for name in names:
            owner = _owner(name, self._sources)
            source, at_fit = self._sources[owner], schema.columns[owner]
            output = destination.residual(name) if owner in residuals else destination.repaired(source, at_fit)
            self._outputs.setdefault(source, {})[name] = output
        self._passed = {name: destination.passed(name) for name in self._inputs.kept if name not in self._outputs}
        self._order = [name for name in self._inputs.file.headings if name in self._outputs or name in self._passed]

    @property
    def headings(self) -> list[Heading]:
        headings = {name: [heading] for name, (heading, _) in self._passed.items()}
        headings |= {name: [own.heading for own in outputs.values()] for name, outputs in self._outputs.items()}
        return [heading for name in self._order for heading in headings[name]]

    def __call__(self, chunk: Chunk) -> list[Cells]:
        cells = {name: chunk.column(name) for name in self._inputs.first_cells}
        before, after = self._transform(cells)
        written = {source: [convert(cells[source])] for source, (_, convert) in self._passed.items()}
        for source, outputs in self._outputs.items():
            written[source] = []
            for name, output in outputs.items():
                changed = _changed(before[name], after[name]) if name in before else np.ones(len(chunk), dtype=bool)
                written[source].append(output.cells(after[name], changed, cells[source]))
            self.n_changed[source] += int(changed.sum())
        self.n_rows += len(chunk)
        return [column for source in self._order for column in written[source]]

    def _transform(self, cells: dict[str, Cells]) -> tuple[pd.DataFrame, pd.DataFrame]:
        before, groups = self._inputs.frame(cells, self.n_rows), self._model._state.groups
        for name, seen in zip(groups.attributes, zip(*groups.combinations, strict=True), strict=True):
            if None not in seen:
                require_filled(cells[self._sources[name]], before[name], "but the repair needs each row's group.")
        if (label := self._rewritten_label) is None:
            return before, self._model.transform(before)
        labels = self._inputs.values(cells[self._sources[label]]).to_numpy()
        after, new_labels = self._model.transform_with_label(before, labels)
        before[label], after[label] = labels, new_labels.array
        return before, after


def _owner(output: str, columns: Collection[str]) -> str:
    """The column that an output comes from. A category's residuals are called `column=level`."""
    return max((column for column in columns if f"{output}=".startswith(f"{column}=")), key=len)


def _changed(before: pd.Series, after: pd.Series) -> Bools:
    codes, _ = pd.factorize(pd.concat([before, after], ignore_index=True))
    return codes[: len(before)] != codes[len(before) :]


def _residual_columns(model: Twin[Any]) -> set[str]:
    if not isinstance(model, SPNAdjustment):
        return set()
    adjusted = set(model.dependent_features_) - model._state.frozen
    return {source for own in model._state.layout.fields if own.column.name in adjusted for source in own.sources}
