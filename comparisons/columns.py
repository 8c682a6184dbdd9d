"""Arrays out of a BinaryLabelDataset."""

import numpy as np
from aif360.datasets import BinaryLabelDataset
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


def features_without(dataset: BinaryLabelDataset, sensitive: str) -> Floats:
    return dataset.features[:, [name != sensitive for name in dataset.feature_names]]


def groups_of(dataset: BinaryLabelDataset, sensitive: str) -> Floats:
    return dataset.protected_attributes[:, dataset.protected_attribute_names.index(sensitive)]


def outcomes_of(dataset: BinaryLabelDataset) -> Integers:
    """1 where the label is favourable and 0 where not, however the dataset codes them."""
    return (dataset.labels.ravel() == dataset.favorable_label).astype(np.intp)
