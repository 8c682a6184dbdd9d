"""Applying a model that was fitted on a DataFrame, as the command line's are, to an AIF360 dataset."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from aif360.datasets import BinaryLabelDataset

from ..datasets.decode import to_frame
from ..methods.base import Fitted
from ..preprocessing.output import repaired_dataset
from ..preprocessing.words import coded_words, column_records
from ..table.arrays import Floats
from ..table.fields import Field, LevelField, Written, factorize, level_label, level_order
from ..table.frames import row_ids, split_dataset
from ..table.meanings import in_words, usable_meanings
from ..table.rows import LABEL_COLUMN, Rows


def repair_dataset(fitted: Fitted[Any], dataset: BinaryLabelDataset, twin: Any) -> BinaryLabelDataset:
    """Decode the columns that the model knows in words, repair the rows, and encode them as they came."""
    attributes, label = fitted.groups.attributes, dataset.label_names[0]
    features, sensitive = split_dataset(dataset, attributes)
    for name, seen in zip(attributes, zip(*fitted.groups.combinations, strict=True), strict=True):
        sensitive[name] = _as_at_fit(dataset, name, sensitive[name].to_numpy(), seen)
    readable, indicators, columns = to_frame(dataset), {}, dict(features.items())
    for field in fitted.layout.fields:
        name, levels = field.sources[0], field.column.levels if isinstance(field, LevelField) else ()
        if name == LABEL_COLUMN:
            columns[name] = _as_at_fit(dataset, label, dataset.labels.ravel(), levels)
        elif name in columns and levels:
            columns[name] = _as_at_fit(dataset, name, features[name].to_numpy(), levels)
        elif name not in columns and name in readable and (found := _indicators(dataset, name)):
            indicators[name], columns[name] = found, readable[name].array
            columns = {source: cells for source, cells in columns.items() if source not in found}
    replacements = fitted.repair(Rows(pd.DataFrame(columns), sensitive, row_ids(dataset.instance_names)))

    encoded: dict[str, Written] = {name: {name: np.zeros(len(features))} for name in attributes}
    for field in fitted.layout.fields:
        name = field.sources[0]
        if name in indicators and name in replacements[name]:
            indicators[name] |= _unknown_levels(field, indicators[name], replacements[name][name])
            encoded[next(iter(indicators[name]))] = _one_hot(replacements[name][name], indicators[name])
        elif name in indicators:
            encoded[next(iter(indicators[name]))] = replacements[name]
        elif name != LABEL_COLUMN:
            for source in field.sources:
                encoded[source] = {new: _codes(dataset, new, cells) for new, cells in replacements[source].items()}
    written = {new: cells for name in dataset.feature_names for new, cells in encoded.get(name, {}).items()}
    labels = _codes(dataset, label, replacements[LABEL_COLUMN][LABEL_COLUMN]) if LABEL_COLUMN in columns else None
    repaired = repaired_dataset(dataset, written, labels, hidden=attributes, transformer=twin, params=twin.get_params())
    for name, record in column_records(repaired).items():
        if name in indicators:
            record["levels"] = indicators[name]
    return repaired


def _as_at_fit(dataset: BinaryLabelDataset, name: str, codes: Floats, seen: tuple[Hashable, ...]) -> Any:
    """The words for the codes, unless the model was fitted on the codes themselves."""
    words = in_words(dataset, name, codes)
    return codes if set(words).isdisjoint(seen) and set(codes) <= set(seen) else words


def _indicators(dataset: BinaryLabelDataset, name: str) -> dict[str, Hashable]:
    if levels := column_records(dataset).get(name, {}).get("levels"):
        return dict(levels)
    return {source: source[len(name) + 1 :] for source in dataset.feature_names if source.startswith(f"{name}=")}


def _unknown_levels(field: Field, indicators: Mapping[str, Hashable], cells: pd.Series) -> dict[str, Hashable]:
    """Indicators for the levels that a repair may give but that the dataset, of a few rows perhaps, lacks."""
    possible = field.column.levels if isinstance(field, LevelField) else factorize(cells)[1]
    known = set(indicators.values())
    return {f"{field.column.name}={level_label(level)}": level for level in possible if level not in known}


def _one_hot(cells: pd.Series, indicators: Mapping[str, Hashable]) -> Written:
    codes, seen = factorize(cells)
    code_of = {level: code for code, level in enumerate(seen)}
    ordered = sorted(indicators.items(), key=lambda pair: level_order(pair[1]))
    return {source: codes == code_of.get(level, -1) for source, level in ordered}


def _codes(dataset: BinaryLabelDataset, name: str, cells: Any) -> Floats:
    series, meanings = pd.Series(cells), dict(usable_meanings(dataset)).get(name)
    codes = coded_words(name, meanings).encode(series) if meanings else series.to_numpy(float, na_value=np.nan)
    if np.isnan(codes).any():
        raise ValueError(
            f"The repair makes some values of {name!r} missing, as some were at fit, and an AIF360 dataset cannot "
            "hold them. Transform a DataFrame instead, such as to_frame(dataset) without its label."
        )
    return codes
