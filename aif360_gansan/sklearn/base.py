"""The DataFrame front end that every twin shares."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from ..methods.base import ModelT
from ..storage.saving import Savable
from ..table.fields import Written
from ..table.frames import as_frame, split_sensitive
from ..table.layout import as_names
from ..table.messages import listing
from ..table.rows import LABEL_COLUMN, Rows

Self = TypeVar("Self", bound="Twin[Any]")


@dataclass(kw_only=True, eq=False, repr=False)
class Twin(Savable[ModelT], TransformerMixin, BaseEstimator):
    """A method as a scikit-learn transformer.

    Args:
        prot_attr: The sensitive column or index level, or a list whose combinations are the groups.
            By default, the one named level of the index.
        random_state: Makes fitting and the repair repeatable. Without it a secret key is drawn at fit.
    """

    prot_attr: Hashable | Sequence[Hashable] | None = None
    random_state: int | None = None

    def fit(self: Self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the repair from `X`. `y` may be a class or a number; it only guides what to preserve."""
        frame = as_frame(X)
        attributes = as_names(self.prot_attr) or _index_attribute(frame)
        rows = self._rows(frame, attributes, y if self._rewrites_label else None)
        self._fit(rows, y, sample_weight, self.random_state)
        named = all(isinstance(name, str) for name in frame.columns)
        self._restore_inputs({"count": frame.shape[1], "names": list(frame.columns) if named else None})
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Repair `X`, giving its columns in the order of fit, without the sensitive ones.

        The index is kept, so a sensitive attribute that is an index level is still there.
        """
        self._require_no_label()
        return self._repair(as_frame(X), None)[0]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """The names of the columns that `transform` gives."""
        return np.array([name for name in self._state.outputs if name != LABEL_COLUMN], dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def _inputs(self) -> dict[str, Any]:
        return {"count": self.n_features_in_, "names": getattr(self, "feature_names_in_", None)}

    def _restore_inputs(self, inputs: Mapping[str, Any]) -> None:
        self.n_features_in_ = int(inputs["count"])
        if inputs["names"] is None:
            vars(self).pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = np.array(as_names(inputs["names"]), dtype=object)

    def _require_no_label(self) -> None:
        if self._rewrites_label:
            raise ValueError("With sanitize_label=True the label is needed: call fit, then transform_with_label(X, y).")

    def _rows(self, frame: pd.DataFrame, attributes: Sequence[str], labels: ArrayLike | None) -> Rows:
        features, sensitive = split_sensitive(frame, attributes, "prot_attr")
        rows = Rows(features, sensitive, np.array([str(name) for name in frame.index.tolist()], dtype=object))
        return rows.with_label(labels) if self._rewrites_label else rows

    def _repair(self, frame: pd.DataFrame, labels: ArrayLike | None) -> tuple[pd.DataFrame, Any]:
        replacements = self._state.repair(self._rows(frame, self._state.groups.attributes, labels))
        written: Written = {name: cells for columns in replacements.values() for name, cells in columns.items()}
        new_labels = written.pop(LABEL_COLUMN, None)
        own_names = {str(name): name for name in frame.columns}
        columns = {own_names.get(name, name): _unindexed(written[name]) for name in self.get_feature_names_out()}
        repaired = pd.DataFrame(columns, index=pd.RangeIndex(len(frame)))
        # A slice of a MultiIndex still holds the ids of all the rows it was cut from.
        repaired.index = frame.index.remove_unused_levels() if isinstance(frame.index, pd.MultiIndex) else frame.index
        return repaired, new_labels


def _unindexed(cells: Any) -> Any:
    """Cells that pandas will neither align on a repeated index nor give a new dtype."""
    return cells.reset_index(drop=True) if isinstance(cells, pd.Series) else cells


def _index_attribute(frame: pd.DataFrame) -> list[str]:
    levels = [name for name in frame.index.names if name is not None]
    if len(levels) != 1:
        choices = levels or frame.columns
        raise ValueError(f"Say which attribute to hide: set prot_attr to one or more of {listing(choices, 20)}.")
    return as_names(levels)
