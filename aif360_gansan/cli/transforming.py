"""`aif360-gansan transform`."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._atomic import replacing
from .._loading import load
from ..datasets.reading.cells import CHUNK_CELLS, Cells, Chunk
from ..datasets.reading.numbers import Numbers
from ..datasets.reading.opening import open_table
from ..datasets.reading.options import FileOptions
from ..datasets.reading.text import find_columns
from ..sklearn import GANSan, SPNAdjustment
from ..sklearn.base import Twin
from ..table.arrays import Bools
from .arguments import Columns, require_output, split_names
from .inputs import Inputs, with_schema
from .outputs import Destination, Output
from .schema import Schema
from .terminal import Terminal
from .writing.delimited import write_delimited
from .writing.formats import Format, Heading
from .writing.parquet import write_parquet
from .writing.workbook import write_workbook

WRITERS = {Format.TEXT: write_delimited, Format.PARQUET: write_parquet, Format.WORKBOOK: write_workbook}


def transform_file(
    model_path: Path,
    data: Path,
    out: Path,
    columns: Columns,
    options: FileOptions,
    key: str | None,
    chunk_rows: int | None,
    terminal: Terminal,
) -> dict[str, Any]:
    """Repair a file, a chunk at a time. Gives what there is to report."""
    require_output(out, data, model_path)
    model = _load(model_path, key)
    schema = Schema.of(model)
    options = with_schema(options, schema)
    file = open_table(data, options)
    out_format = Format.of_output(out, file)
    dropped = find_columns(split_names(columns.drop, file.headings), file.headings, "--drop")
    repair = Repair(model, schema, Destination(Inputs.match(file, options, schema, columns), out_format), dropped)
    size = chunk_rows or max(CHUNK_CELLS // max(len(file.headings), len(repair.headings)), 1)

    with replacing(out) as draft, terminal.progress() as progress:
        task = progress.add_task("Transforming", total=file.count_rows())

        def repaired() -> Iterator[list[Cells]]:
            for chunk in file.chunks(size):
                yield repair(chunk)
                progress.advance(task, len(chunk))

        WRITERS[out_format](draft, repair.headings, repaired(), file)
        progress.update(task, total=repair.n_rows)
    return {
        "out": str(out),
        "rows": repair.n_rows,
        "columns": [str(heading.text).strip() for heading in repair.headings],
        "cells_changed": sum(repair.n_changed.values()) / repair.n_rows,
        "changed": {name: count / repair.n_rows for name, count in repair.n_changed.items()},
    }


def _load(path: Path, key: str | None) -> Twin[Any]:
    model = load(path, key=key)
    if not isinstance(model, Twin):
        raise ValueError(
            f"{path.name} was fitted on an AIF360 dataset, whose columns are not a file's. Apply it in Python, or "
            "fit one with this command or with aif360_gansan.sklearn."
        )
    return model


class Repair:
    """Turns each chunk of a file, in order, into the output's columns, and counts what it changed."""

    def __init__(self, model: Twin[Any], schema: Schema, destination: Destination, dropped: list[str]) -> None:
        self._model, self._inputs, self._label = model, destination.inputs, schema.label
        self.n_rows, self.n_changed = 0, Counter[str]()
        self._sources = dict(self._inputs.sources)
        names = [str(name) for name in model.get_feature_names_out()]
        if isinstance(model, GANSan) and model.sanitize_label:
            if self._label is None or self._inputs.label is None:
                raise ValueError(f"This model was fitted with sanitize_label, so it needs the label {self._label!r}.")
            names.append(self._label)
            self._sources[self._label] = self._inputs.label

        # For each column of the file, those that take its place.
        self._outputs: dict[str, dict[str, Output]] = {}
        self._residuals = _residual_columns(model)
        for name in names:
            owner = (
                name if name in self._sources else max((s for s in self._sources if name.startswith(f"{s}=")), key=len)
            )
            source = self._sources[owner]
            is_residual = owner in self._residuals
            output = destination.residual(name) if is_residual else destination.repaired(source, schema.columns[name])
            self._outputs.setdefault(source, {})[name] = output
        kept = [
            name for name in (self._inputs.id, self._inputs.label) if name and name not in (*dropped, *self._outputs)
        ]
        self._passed: dict[str, tuple[Heading, Callable[[Cells], Cells]]] = {n: destination.passed(n) for n in kept}
        self._order = [name for name in self._inputs.file.headings if name in self._outputs or name in self._passed]

    @property
    def headings(self) -> list[Heading]:
        headings = {name: [heading] for name, (heading, _) in self._passed.items()}
        headings |= {name: [own.heading for own in outputs.values()] for name, outputs in self._outputs.items()}
        return [heading for name in self._order for heading in headings[name]]

    def __call__(self, chunk: Chunk) -> list[Cells]:
        cells = {name: chunk.column(name) for name in self._inputs.first_cells}
        before = self._inputs.frame(cells, self.n_rows)
        if isinstance(self._model, GANSan) and self._model.sanitize_label:
            labels = self._inputs.values(cells[self._sources[str(self._label)]]).array
            after, new_labels = self._model.transform_with_label(before, np.asarray(labels))
            before[self._label], after[self._label] = labels, new_labels.array
        else:
            after = self._model.transform(before)
        self.n_rows += len(chunk)

        written = []
        for source in self._order:
            if source in self._passed:
                written.append(self._passed[source][1](cells[source]))
                continue
            for name, output in self._outputs[source].items():
                values = after[name].reset_index(drop=True)
                changed = _changed(before[name], values) if name in before else np.ones(len(chunk), dtype=bool)
                if isinstance(output.kind, Numbers):
                    numbers = values.to_numpy(float, na_value=np.nan, copy=True)
                    numbers[changed] = output.precision.round(numbers[changed])
                    values = pd.Series(numbers)
                written.append(output.cells(values, changed, cells[source]))
            self.n_changed[source] += int(changed.sum())
        return written


def _changed(before: pd.Series, after: pd.Series) -> Bools:
    codes, _ = pd.factorize(pd.concat([before, after], ignore_index=True))
    return codes[: len(before)] != codes[len(before) :]


def _residual_columns(model: Twin[Any]) -> set[str]:
    if not isinstance(model, SPNAdjustment):
        return set()
    adjusted = set(model.dependent_features_) - model._state.frozen
    return {source for own in model._state.layout.fields if own.column.name in adjusted for source in own.sources}
