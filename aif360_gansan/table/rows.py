"""Rows as a front end hands them over, and the checks on what comes beside the features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata

from .arrays import Bools, Floats
from .fields import factorize, holds_numbers

LABEL_COLUMN = "(label)"


@dataclass(frozen=True, eq=False)
class Rows:
    """Features and sensitive attributes, apart, with each row's id as text."""

    features: pd.DataFrame
    sensitive: pd.DataFrame
    ids: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Bools) -> "Rows":
        return self if rows.all() else Rows(self.features[rows], self.sensitive[rows], self.ids[rows])

    def with_label(self, labels: ArrayLike | None) -> "Rows":
        """The rows with their label as one more feature, to be repaired with the others."""
        if labels is None:
            raise ValueError("With sanitize_label=True the label is needed, but y is None.")
        column = read_labels(labels, len(self)).rename(LABEL_COLUMN)
        if column.nunique() <= 2 or not holds_numbers(column):
            column = column.astype("category")
        features = pd.concat([self.features.reset_index(drop=True), column], axis=1)
        return replace(self, features=features)


def read_weights(weights: ArrayLike | None, n_rows: int) -> Floats:
    if weights is None:
        return np.ones(n_rows)
    try:
        values = np.asarray(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Weights should be numbers, one for each of the {n_rows} rows: {error}.") from None
    if values.shape != (n_rows,):
        raise ValueError(f"Expected one weight for each of the {n_rows} rows, got shape {values.shape}.")
    if not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise ValueError("The weights should be finite, not negative, and not all zero.")
    return values


def read_labels(labels: ArrayLike, n_rows: int) -> pd.Series:
    values = np.asarray(labels)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"Expected one label for each of the {n_rows} rows, got shape {values.shape}.")
    series = pd.Series(values.ravel())
    if series.isna().any():
        raise ValueError(f"The label is missing in {series.isna().sum()} row(s). Drop them, or pass no label.")
    return series


def label_outcome(labels: pd.Series) -> Floats | None:
    """A number in [0, 1] for a label: its rank if it has an order, else whether it is the commonest class."""
    codes, classes = factorize(labels)
    if len(classes) < 2:
        return None
    if len(classes) == 2:
        return (codes == np.argmax([str(label) for label in classes])).astype(float)
    if holds_numbers(labels):
        return (rankdata(labels.to_numpy(float)) - 0.5) / len(labels)
    return (codes == np.bincount(codes).argmax()).astype(float)
