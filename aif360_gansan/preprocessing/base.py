"""The AIF360 front end that every Transformer shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import sklearn.exceptions
from aif360.algorithms import Transformer, transformer
from aif360.datasets import BinaryLabelDataset
from aif360.decorating_metaclass import dont_decorate

from ..methods.applying import Applicable
from ..methods.base import ModelT
from ..storage.saving import Savable
from ..table.arrays import Bools
from ..table.fields import Written
from ..table.frames import row_ids, split_dataset
from ..table.layout import as_names
from ..table.messages import listing
from ..table.partitions import is_partitioned, map_partitions
from ..table.rows import LABEL_COLUMN, Rows
from .output import repaired_dataset
from .words import vocabulary_of

Self = TypeVar("Self", bound="Preprocessor[Any]")
GroupConditions = Sequence[Mapping[str, float]]


class NotFittedError(transformer.NotFittedError, sklearn.exceptions.NotFittedError):
    """Caught as AIF360's error or as scikit-learn's."""


@dataclass(kw_only=True, eq=False, repr=False)
class Preprocessor(Applicable[ModelT], Savable[ModelT], Transformer):
    """A method as an AIF360 Transformer.

    Args:
        sensitive_attribute: The attribute to hide, or a list whose combinations are the groups. By
            default, the dataset's only protected attribute.
        unprivileged_groups: With `privileged_groups`, AIF360's way to name the groups instead, such
            as `[{"sex": 0}]`. Rows that match neither make a third group.
        privileged_groups: See `unprivileged_groups`.
        keep_sensitive: Leave the sensitive column of `features` as it is, rather than all 0.
            AIF360's reductions, such as GridSearchReduction, look for the groups there.
        seed: Makes fitting and the repair repeatable. Without it a secret key is drawn at fit.
    """

    sensitive_attribute: str | Sequence[str] | None = None
    unprivileged_groups: GroupConditions | None = None
    privileged_groups: GroupConditions | None = None
    keep_sensitive: bool = False
    seed: int | None = None

    _not_fitted_error = NotFittedError

    def __post_init__(self) -> None:
        self._check_options()
        if bool(self.unprivileged_groups) != bool(self.privileged_groups):
            raise ValueError("Give unprivileged_groups and privileged_groups together, or neither.")
        if self.privileged_groups and self.sensitive_attribute is not None:
            raise ValueError("Give sensitive_attribute or unprivileged_groups and privileged_groups, not both.")
        for conditions in (self.unprivileged_groups or [], self.privileged_groups or []):
            if not all(isinstance(condition, Mapping) and condition for condition in conditions):
                raise ValueError(f"Groups should be a list of dicts, such as [{{'sex': 1}}], got {conditions!r}.")

    # AIF360 wraps public methods to put their input, with all its rows, in the output's metadata.
    @dont_decorate
    def fit(self: Self, dataset: BinaryLabelDataset) -> Self:
        """Learn the repair from `dataset`. Its labels only guide what to preserve."""
        _require_dataset(dataset)
        attributes = self._attributes_in(dataset)
        self._fit(self._rows(dataset, attributes), dataset.labels, dataset.instance_weights, self.seed)
        self._fitted = replace(self._fitted, vocabulary=vocabulary_of(dataset, self._fitted.layout, attributes))
        self._attributes = attributes
        return self

    @dont_decorate
    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        """Repair `dataset`, giving a new one that shares nothing with it.

        `protected_attributes` keeps the true values, for AIF360's metrics. Release `features`, or
        `to_frame` of the result, rather than the dataset itself.

        A DataFrame, of pandas or Dask, with the columns that `to_frame` gives is repaired too. It comes back
        as one, without the sensitive attribute, and needs no label.
        """
        fitted = self._state
        if is_partitioned(dataset):
            return map_partitions(dataset, self._repair_readable)
        if isinstance(dataset, pd.DataFrame):
            return self._repair_readable(dataset)
        _require_dataset(dataset)
        if not len(dataset.labels):
            raise ValueError("There are no rows to transform.")
        replacements = fitted.repair(self._rows(dataset, self._attributes))
        written: Written = {}
        for position, name in enumerate(dataset.feature_names):
            if name not in self._attributes:
                written |= replacements[name]
            else:
                written[name] = dataset.features[:, position] if self.keep_sensitive else np.zeros(len(dataset.labels))
        labels = replacements[LABEL_COLUMN][LABEL_COLUMN] if self._rewrites_label else None
        hidden = [] if self.keep_sensitive else self._attributes
        return repaired_dataset(dataset, written, labels, hidden=hidden, transformer=self, params=self._params)

    @dont_decorate
    def fit_transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        """`fit`, then `transform` of the same rows."""
        return self.fit(dataset).transform(dataset)

    def __repr__(self) -> str:
        defaults = {field.name: repr(field.default) for field in fields(self)}
        changed = [f"{name}={value!r}" for name, value in self._params.items() if repr(value) != defaults[name]]
        return f"{type(self).__name__}({', '.join(changed)})"

    @property
    def _params(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def _sensitive_names(self) -> Sequence[str]:
        return self._attributes

    @property
    def _keeps_sensitive(self) -> bool:
        return self.keep_sensitive

    def _grouped(self, sensitive: Mapping[str, Any]) -> Mapping[str, Any]:
        if not self.privileged_groups or not self.unprivileged_groups:
            return sensitive
        privileged = _matches(sensitive, self.privileged_groups)
        unprivileged = _matches(sensitive, self.unprivileged_groups)
        if (privileged & unprivileged).any():
            raise ValueError("Some rows match both unprivileged_groups and privileged_groups.")
        side = np.select([privileged, unprivileged], ["privileged", "unprivileged"], "neither")
        return {" and ".join(sensitive): side}

    def _inputs(self) -> dict[str, Any]:
        return {"attributes": self._attributes}

    def _restore_inputs(self, inputs: Mapping[str, Any]) -> None:
        self._attributes = as_names(inputs["attributes"])

    def _attributes_in(self, dataset: BinaryLabelDataset) -> list[str]:
        conditions = [*(self.unprivileged_groups or []), *(self.privileged_groups or [])]
        named = as_names(self.sensitive_attribute) or [name for condition in conditions for name in condition]
        if not named and len(dataset.protected_attribute_names) != 1:
            raise ValueError(
                f"The dataset's protected attributes are {listing(dataset.protected_attribute_names) or 'none'}. "
                "Say which to hide: set sensitive_attribute to one of them, or to a list."
            )
        return list(dict.fromkeys(named or dataset.protected_attribute_names))

    def _rows(self, dataset: BinaryLabelDataset, attributes: list[str]) -> Rows:
        features, sensitive = split_dataset(dataset, attributes)
        rows = Rows(features, pd.DataFrame(self._grouped(dict(sensitive.items()))), row_ids(dataset.instance_names))
        return rows.with_label(dataset.labels) if self._rewrites_label else rows


def _require_dataset(dataset: object) -> None:
    if not isinstance(dataset, BinaryLabelDataset):
        raise TypeError(
            f"Expected an aif360 BinaryLabelDataset, got {type(dataset).__name__}. Make one with "
            "aif360_gansan.datasets.from_frame, or use the class of the same name in aif360_gansan.sklearn."
        )


def _matches(sensitive: Mapping[str, Any], conditions: GroupConditions) -> Bools:
    each = [[np.asarray(sensitive[name]) == value for name, value in condition.items()] for condition in conditions]
    return np.any([np.all(tests, axis=0) for tests in each], axis=0)
