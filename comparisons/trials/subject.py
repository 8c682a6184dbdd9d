"""One way to drive every kind of method."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..columns import outcomes_of
from ..data import altered, with_outcomes
from .building import abilities_of, implements
from .frame_adapter import FrameAdapter, descends_from


class Subject:
    """The method under test. Its calls are thin, since they are on the clock."""

    def __init__(self, method: Any) -> None:
        self._method = method
        self.abilities = abilities_of(method)
        self._inner = method.transformer if isinstance(method, FrameAdapter) else method
        self._has_transform = implements(self._inner, "transform")
        self._is_aif360s = any(descends_from(method, f"aif360.algorithms.{kind}processing") for kind in ("pre", "in"))

    @property
    def handles_one_row(self) -> bool:
        transforms = not self.abilities.isdisjoint({Ability.REPAIRS, Ability.ENCODES, Ability.DECIDES})
        return transforms and Ability.REFITS not in self.abilities

    def fit(self, train: BinaryLabelDataset) -> None:
        if hasattr(self._inner, "fit"):
            self._method.fit(self._coded(train))

    def for_training(self, train: BinaryLabelDataset) -> BinaryLabelDataset:
        """The rows that a classifier should learn from."""
        if Ability.DECIDES in self.abilities:
            return train
        if Ability.GENERATES in self.abilities:
            return self.for_new_rows(train)
        if not self._has_transform:
            return self._method.fit_transform(self._coded(train))
        return getattr(self._method, "transform_training", self._method.transform)(self._coded(train))

    def for_new_rows(self, rows: BinaryLabelDataset) -> BinaryLabelDataset:
        """These rows repaired or decided on, or as many made-up ones."""
        rows = self._coded(rows)
        if Ability.DECIDES in self.abilities:
            return self._method.predict(rows)
        if Ability.GENERATES in self.abilities:
            return self._method.generate(len(rows.labels))
        if self.abilities == {Ability.REWEIGHTS}:
            return rows
        return self._method.transform(rows) if self._has_transform else self._method.fit_transform(rows)

    def _coded(self, rows: BinaryLabelDataset) -> BinaryLabelDataset:
        """AIF360's algorithms take 1 for favourable and 0 for not, whatever the dataset says. LFR does so silently."""
        if not self._is_aif360s or (rows.favorable_label, rows.unfavorable_label) == (1, 0):
            return rows
        codes = {rows.favorable_label: 1.0, rows.unfavorable_label: 0.0}
        maps = [
            {codes.get(code, code): text for code, text in each.items()} for each in rows.metadata.get("label_maps", [])
        ]
        metadata = rows.metadata | ({"label_maps": maps} if maps else {})
        return with_outcomes(
            altered(rows, favorable_label=1.0, unfavorable_label=0.0, metadata=metadata), outcomes_of(rows)
        )


def conformed(output: Any, original: BinaryLabelDataset, sensitive: str) -> BinaryLabelDataset:
    """A method's output in the original's order of rows and columns, where it has the same ones.

    The groups are the original's, whatever the method wrote there. So is the sensitive column, which
    attackers never get, and a classifier only where the method asks.
    """
    if not isinstance(output, BinaryLabelDataset):
        raise TypeError(f"It should give a BinaryLabelDataset, but gave {type(output).__name__}.")
    features, names = np.asarray(output.features, dtype=float), list(output.feature_names)
    if features.shape != (len(output.labels), len(names)):
        raise ValueError(
            f"Its features have shape {features.shape}, for {len(output.labels)} labels and {len(names)} feature_names."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Its output has several columns named {repeated[0]!r}. Give each a name of its own.")
    if unusable := [name for name, finite in zip(names, np.isfinite(features).all(axis=0), strict=True) if not finite]:
        raise ValueError(f"Its output has missing or infinite values in {', '.join(unusable[:5])}.")
    if strays := set(np.ravel(output.labels).tolist()) - {output.favorable_label, output.unfavorable_label}:
        raise ValueError(
            f"Its labels should be {output.favorable_label:g} (favourable) or {output.unfavorable_label:g}, "
            f"as the dataset codes them, but one is {min(strays)!r}."
        )

    ids = pd.Index(map(str, output.instance_names))
    same_rows = len(ids) == len(original.labels) and set(ids) == set(original.instance_names)
    rows = ids.get_indexer(original.instance_names) if same_rows else np.arange(len(ids))
    base = original if same_rows else altered(output, instance_names=[f"new {name}" for name in ids])
    others = [name for name in names if name != sensitive]
    order = original.feature_names if {*others, sensitive} == set(original.feature_names) else [*others, sensitive]
    columns = dict(zip(names, features[rows].T, strict=True))
    columns[sensitive] = base.protected_attributes[:, base.protected_attribute_names.index(sensitive)]
    favourable = np.reshape(output.labels, (-1, 1))[rows] == output.favorable_label
    return altered(
        base,
        features=np.column_stack([columns[name] for name in order]),
        feature_names=list(order),
        labels=np.where(favourable, base.favorable_label, base.unfavorable_label),
        instance_weights=np.asarray(output.instance_weights, dtype=float)[rows],
    )
