"""The dataset that a repair gives."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from aif360.datasets import BinaryLabelDataset
from numpy.typing import ArrayLike

from ..datasets.metadata import HIDDEN_KEY
from ..table.fields import Written


def repaired_dataset(
    dataset: BinaryLabelDataset,
    features: Written,
    labels: ArrayLike | None,
    *,
    hidden: Sequence[str],
    transformer: object,
    params: Mapping[str, Any],
) -> BinaryLabelDataset:
    """A dataset that shares nothing with `dataset`, with new `features` and, if given, new `labels`."""
    repaired = _detached_copy(dataset)
    repaired.feature_names = list(features)
    repaired.features = np.stack([np.asarray(cells, dtype=float) for cells in features.values()]).T
    if labels is not None:
        repaired.labels = np.array(labels, dtype=float)[:, None]
        repaired.scores = (repaired.labels == dataset.favorable_label).astype(float)
    repaired.metadata |= {
        "transformer": f"{type(transformer).__name__}.transform",
        "params": copy.deepcopy(params),
        "previous": [],
        "saw_labels": labels is not None or dataset.metadata.get("saw_labels", False),
        HIDDEN_KEY: list(dict.fromkeys([*dataset.metadata.get(HIDDEN_KEY, []), *hidden])),
    }
    return repaired


def _detached_copy(dataset: BinaryLabelDataset) -> BinaryLabelDataset:
    """A deep copy without `features`, or the metadata through which AIF360 keeps earlier tables."""
    shell = copy.copy(dataset)
    shell.features = shell.instance_names = None
    shell.metadata = {key: value for key, value in dataset.metadata.items() if key not in ("params", "previous")}
    detached = copy.deepcopy(shell)
    detached.instance_names = list(dataset.instance_names)
    return detached
