"""The parts of a fitted model that a file may hold, by the tags and field names of format 1.

Files must outlive the code, so neither ever changes. A class may move or be renamed freely. A new field
needs a default under which older files repair as they did, and a new format number.
"""

import types
from collections.abc import Hashable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from ..methods import cells, derived, network
from ..methods.base import Fitted
from ..methods.gansan import history, models, space
from ..methods.percentile import maps, marginal
from ..methods.percentile.joint import chain, conditional, context, merit, moves, trend
from ..methods.spn import adjustment, graph
from ..table import binning, columns, distribution, encoding, fields, groups, layout, vocabulary

PARTS: dict[str, tuple[type, str]] = {
    "fitted": (Fitted, "layout groups frozen key model outputs vocabulary"),
    "layout": (layout.Layout, "fields"),
    "groups": (groups.Groups, "attributes combinations"),
    "vocabulary": (vocabulary.Vocabulary, "columns label weights"),
    "words": (vocabulary.Words, "name words codes"),
    "categorical": (columns.Categorical, "name levels"),
    "numeric": (columns.Numeric, "name low high has_missing support decimals step single_precision"),
    "number field": (fields.NumberField, "column median"),
    "level field": (fields.LevelField, "column commonest"),
    "one-hot field": (fields.OneHotField, "column sources off on commonest never_set"),
    "distribution": (distribution.Distribution, "knots below upto"),
    "bins": (binning.Bins, "cuts has_missing"),
    "level cells": (cells.LevelCells, "cell_of_level rare rare_shares rare_target"),
    "number cells": (cells.NumberCells, "column bins distributions edges uneven reference blur"),
    "derived": (derived.Derived, "rules pinned"),
    "rule": (derived.Rule, "parent child cuts values"),
    "percentile": (marginal.MarginalModel, "maps"),
    "category map": (maps.CategoryMap, "shares target repair_level"),
    "number map": (maps.NumberMap, "column sources targets missing random_ties repair_level"),
    "joint-percentile": (chain.Chain, "derived cells merit order steps mix repair_level"),
    "step": (chain.Step, "position parents conditional move"),
    "parents": (context.Parents, "as_cells as_scores"),
    "conditional": (conditional.Conditional, "inner shifts heads biases head_of"),
    "merit": (merit.Merit, "parents model distributions"),
    "cell move": (moves.CellMove, "cells"),
    "smooth move": (moves.SmoothMove, "column n_slices trend sources targets mix blur polish"),
    "trend": (trend.Trend, "parents units fills unit slopes"),
    "spn": (adjustment.SPNModel, "technique graph contributions group_shares"),
    "dependence graph": (graph.DependenceGraph, "names p_values effects threshold min_effect"),
    "gansan": (models.Trained, "sanitizer selected history"),
    "epoch": (history.Epoch, "alpha number damage discriminator_ber score"),
    "score": (history.Score, "ber fidelity cells_changed spread"),
    "cell sanitizer": (models.CellSanitizer, "derived space shared direct alpha"),
    "cell space": (space.CellSpace, "cells reference moving prior shares"),
    "paper sanitizer": (models.PaperSanitizer, "encoding network"),
    "network": (network.Network, "weights biases"),
    "encoding": (encoding.Encoding, "blocks"),
    "indicator block": (encoding.Indicators, "choices"),
    "scaled block": (encoding.Scaled, "column spike unit"),
}
TAGS = {kind: tag for tag, (kind, _) in PARTS.items()}
_annotations = cache(get_type_hints)


def contents(part: object) -> dict[str, Any]:
    return {name: getattr(part, name) for name in PARTS[TAGS[type(part)]][1].split()}


def build(tag: str, values: Mapping[str, Any]) -> object:
    """The part, if every field is one of its own and of the type that its class declares."""
    if tag not in PARTS:
        raise ValueError(f"no part is tagged {tag!r:.40}")
    kind, names = PARTS[tag]
    for name, value in values.items():
        if name not in names.split() or not _conforms(value, _annotations(kind)[name]):
            raise ValueError(f"a {tag!r} part cannot have this {name!r:.40}")
    return kind(**values)


def _conforms(value: Any, hint: Any) -> bool:
    hint = getattr(hint, "__value__", hint)  # NumPy's aliases
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, types.UnionType):
        return any(_conforms(value, option) for option in arguments)
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if origin is np.ndarray:
        return isinstance(value, np.ndarray)
    if origin in (dict, Mapping):
        return isinstance(value, dict) and all(_conforms(item, tuple[arguments]) for item in value.items())  # type: ignore[valid-type]
    if origin is frozenset or arguments[1:] == (...,):
        return isinstance(value, origin) and all(_conforms(item, arguments[0]) for item in value)
    if origin is tuple:
        return isinstance(value, tuple) and len(value) == len(arguments) and all(map(_conforms, value, arguments))
    if isinstance(hint, TypeVar):
        return type(value) in TAGS
    if hint is Hashable:
        return isinstance(value, Hashable) and type(value) not in TAGS
    return isinstance(value, {float: (int, float, np.floating), bool: int}.get(hint, hint))
