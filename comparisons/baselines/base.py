"""What the baselines share."""

import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from aif360.algorithms import Transformer
from aif360.datasets import BinaryLabelDataset

from ..columns import Floats


class Baseline(Transformer):
    """A Transformer whose output, like that of our methods, has a constant in the sensitive column."""

    def __init__(self, *, sensitive_attribute: str, seed: int) -> None:
        super().__init__(sensitive_attribute=sensitive_attribute, seed=seed)
        self.sensitive_attribute = sensitive_attribute
        self.seed = seed

    def _with_features(self, dataset: BinaryLabelDataset, others: Floats) -> BinaryLabelDataset:
        """A copy of `dataset` with `others` for all features but the sensitive one."""
        repaired = dataset.copy()
        repaired.features = np.insert(others, dataset.feature_names.index(self.sensitive_attribute), 0, axis=1)
        return repaired


@contextmanager
def borrowed_global_generators(seed: int) -> Iterator[None]:
    """Seed Python's and NumPy's global generators for code that uses them, then put them back."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


@contextmanager
def no_missing_extra_warnings() -> Iterator[None]:
    """For importing AIF360's algorithms, which log about extras that we do not use."""
    root = logging.getLogger()
    handler = logging.NullHandler()  # Without a handler, `logging.warning` would install one for good.

    def is_relevant(record: logging.LogRecord) -> bool:
        return "will be unavailable" not in record.getMessage()

    root.addHandler(handler)
    root.addFilter(is_relevant)
    try:
        yield
    finally:
        root.removeFilter(is_relevant)
        root.removeHandler(handler)
