"""One point of a curve of time against the size of the table."""

import re
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..data import Fold, altered, stratified_sample
from ..entrants import Entrant
from ..results import Findings, ScalingPoint, Status
from ..settings import Settings
from .base import Trial, collected_warnings
from .timing import time_method

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
FEWEST_ROWS = 50
INDICATOR = re.compile(r"(.+?)(?<![<>!=])=")  # Not the "=" of a flag such as debt>=5.


@dataclass(frozen=True)
class ScalingTrial(Trial):
    """Fits and transforms a part of the fold's training rows: `size` of its "rows" or of its "columns"."""

    axis: str
    size: int

    @property
    def place(self) -> str:
        return f"{self.size:,} {self.axis}"

    def run(self) -> Findings:
        with collected_warnings():  # The method's other trials report them.
            part = self._part()
            # A classifier transforms no training rows, so its decisions on them are timed.
            to_decide = part if Ability.DECIDES in self.new_subject().abilities else None
            figures = time_method(self.new_subject, part, to_decide, self.settings.repeats).figures
        kept = {name: figures[name] for name in ("fit_seconds", "transform_seconds", "peak_memory_mb")}
        return self._point(Status.OK, **kept)

    def without_figures(self, status: Status, reason: str) -> Findings:
        return self._point(status, reason=reason)

    def _point(self, status: Status, **figures: Any) -> Findings:
        point = ScalingPoint(method=self.entrant.name, axis=self.axis, size=self.size, status=status, **figures)
        return Findings(scaling=[point])

    def _part(self) -> BinaryLabelDataset:
        train, sensitive = self.fold.train(), self.fold.sensitive
        if self.axis == "rows":
            return stratified_sample(train, sensitive, self.size, self.settings.seed)
        chosen = np.random.default_rng(self.settings.seed).permutation(_columns(self.fold))[: self.size]
        columns = _columns_by_feature(self.fold)
        names = [name for name in train.feature_names if name == sensitive or columns[name] in chosen]
        return altered(train, features=train.features[:, np.isin(train.feature_names, names)], feature_names=names)


def scaling_trials(entrant: Entrant, fold: Fold, settings: Settings) -> list[ScalingTrial]:
    rows, columns = len(fold.train_rows), len(_columns(fold))
    sizes = {
        "rows": {max(ceil(share * rows), min(FEWEST_ROWS, rows)) for share in SHARES},
        "columns": {ceil(share * columns) for share in SHARES},
    }
    return [ScalingTrial(entrant, fold, settings, axis, size) for axis in sizes for size in sorted(sizes[axis])]


def _columns(fold: Fold) -> list[str]:
    return list(dict.fromkeys(_columns_by_feature(fold).values()))


def _columns_by_feature(fold: Fold) -> dict[str, str]:
    """A category counts once, and keeps all its `name=level` indicators. A number's name may have an "=" too."""
    features = fold.dataset.features
    are_indicators = ((features == 0) | (features == 1)).all(axis=0)
    return {
        name: found[1] if is_indicator and (found := INDICATOR.match(name)) else name
        for name, is_indicator in zip(fold.dataset.feature_names, are_indicators, strict=True)
        if name != fold.sensitive
    }
