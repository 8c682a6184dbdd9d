"""A scikit-learn transformer or classifier, driven with BinaryLabelDatasets."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd
from aif360.datasets import BinaryLabelDataset
from scipy import sparse
from sklearn.utils.validation import has_fit_parameter

from ..columns import outcomes_of
from ..data import altered, with_outcomes


class FrameAdapter:
    """Gives it the features as a DataFrame of numbers, with the sensitive column, and 0/1 labels."""

    def __init__(self, transformer: Any, sensitive: str) -> None:
        self.transformer = transformer
        self._sensitive = sensitive

    def fit(self, dataset: BinaryLabelDataset) -> "FrameAdapter":
        frame, weights = self._frame(dataset), dataset.instance_weights
        weighted = np.ptp(weights) > 0 and has_fit_parameter(self.transformer, "sample_weight")
        self.transformer.fit(frame, _labels(dataset, frame), **({"sample_weight": weights} if weighted else {}))
        return self

    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        frame = self._frame(dataset)
        if not getattr(self.transformer, "sanitize_label", False):
            return self._as_dataset(self.transformer.transform(frame), dataset)
        repaired, labels = self.transformer.transform_with_label(frame, _labels(dataset, frame))
        return with_outcomes(self._as_dataset(repaired, dataset), labels.to_numpy())

    def transform_training(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        if not hasattr(self.transformer, "transform_training"):
            return self.transform(dataset)
        return self._as_dataset(self.transformer.transform_training(self._frame(dataset)), dataset)

    def fit_transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        frame = self._frame(dataset)
        return self._as_dataset(self.transformer.fit_transform(frame, _labels(dataset, frame)), dataset)

    def predict(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        return with_outcomes(dataset, np.ravel(self.transformer.predict(self._frame(dataset))))

    def _frame(self, dataset: BinaryLabelDataset) -> pd.DataFrame:
        frame = pd.DataFrame(dataset.features, index=dataset.instance_names, columns=dataset.feature_names)
        # aif360.sklearn looks for the attribute in the index. Anything else looks among the columns.
        in_index = any(kind.__module__.startswith("aif360.") for kind in type(self.transformer).__mro__)
        return frame.set_index(self._sensitive, append=True) if in_index else frame

    def _as_dataset(self, output: Any, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        if isinstance(output, tuple):
            raise TypeError(f"{type(self.transformer).__name__} should give one table, but gave a tuple.")
        if isinstance(output, pd.DataFrame):
            output = _in_order_of(output, dataset.instance_names)
        features = np.asarray(output.toarray() if sparse.issparse(output) else output, dtype=float)
        if features.ndim != 2 or len(features) != len(dataset.labels):
            raise ValueError(
                f"It should give a row for each of {len(dataset.labels)}, but gave shape {features.shape}."
            )
        names = self._names(output, features.shape[1], dataset.feature_names)
        return altered(dataset, features=features, feature_names=names)

    def _names(self, output: Any, width: int, given: list[str]) -> list[str]:
        names = list(getattr(output, "columns", []))
        if not any(isinstance(name, str) for name in names):
            names = []
            with contextlib.suppress(AttributeError, ValueError):
                names = list(self.transformer.get_feature_names_out())
        if len(names) == width:
            # A ColumnTransformer puts the name of its step in front.
            return [name if name in given else _without_step(str(name), given, names) for name in names]
        others = [name for name in given if name != self._sensitive]
        return {len(given): given, len(others): others}.get(width) or [f"output {n}" for n in range(width)]


def _labels(dataset: BinaryLabelDataset, frame: pd.DataFrame) -> pd.Series:
    return pd.Series(outcomes_of(dataset), index=frame.index)


def _in_order_of(output: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    shuffled = len(output) == len(ids) and set(output.index) == set(ids)
    return output.loc[ids] if shuffled else output


def _without_step(name: str, given: list[str], names: list[str]) -> str:
    column = name.partition("__")[2]
    is_only_one = sum(str(other).partition("__")[2] == column for other in names) == 1
    return column if column in given and is_only_one else name
