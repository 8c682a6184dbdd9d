"""The AIF360 front end that every Transformer shares."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import sklearn.exceptions
from aif360.algorithms import Transformer, transformer
from aif360.datasets import BinaryLabelDataset
from aif360.decorating_metaclass import dont_decorate

from ..datasets.metadata import HIDDEN_KEY
from ..methods.base import ModelT
from ..storage.saving import Savable
from ..table.arrays import Bools
from ..table.fields import Written
from ..table.frames import split_dataset
from ..table.layout import as_names
from ..table.messages import listing
from ..table.rows import LABEL_COLUMN, Rows

Self = TypeVar("Self", bound="Preprocessor[Any]")
GroupConditions = Sequence[Mapping[str, float]]


class NotFittedError(transformer.NotFittedError, sklearn.exceptions.NotFittedError):
    """Caught as AIF360's error or as scikit-learn's."""


@dataclass(kw_only=True, eq=False, repr=False)
class Preprocessor(Savable[ModelT], Transformer):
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
        self._attributes = attributes
        return self

    @dont_decorate
    def transform(self, dataset: BinaryLabelDataset) -> BinaryLabelDataset:
        """Repair `dataset`, giving a new one that shares nothing with it.

        `protected_attributes` keeps the true values, for AIF360's metrics. Release `features`, or
        `to_frame` of the result, rather than the dataset itself.
        """
        fitted = self._state
        _require_dataset(dataset)
        replacements = fitted.repair(self._rows(dataset, self._attributes))
        written: Written = {}
        for position, name in enumerate(dataset.feature_names):
            if name not in self._attributes:
                written |= replacements[name]
            else:
                written[name] = dataset.features[:, position] if self.keep_sensitive else np.zeros(len(dataset.labels))

        repaired = _detached_copy(dataset)
        repaired.feature_names = list(written)
        repaired.features = np.stack([np.asarray(cells, dtype=float) for cells in written.values()]).T
        if self._rewrites_label:
            repaired.labels = np.array(replacements[LABEL_COLUMN][LABEL_COLUMN], dtype=float)[:, None]
            repaired.scores = (repaired.labels == dataset.favorable_label).astype(float)
        hidden = [] if self.keep_sensitive else self._attributes
        repaired.metadata |= {
            "transformer": f"{type(self).__name__}.transform",
            "params": copy.deepcopy(self._params),
            "previous": [],
            "saw_labels": self._rewrites_label or dataset.metadata.get("saw_labels", False),
            HIDDEN_KEY: list(dict.fromkeys([*dataset.metadata.get(HIDDEN_KEY, []), *hidden])),
        }
        return repaired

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
        if self.privileged_groups and self.unprivileged_groups:
            privileged = _matches(sensitive, self.privileged_groups)
            unprivileged = _matches(sensitive, self.unprivileged_groups)
            if (privileged & unprivileged).any():
                raise ValueError("Some rows match both unprivileged_groups and privileged_groups.")
            side = np.select([privileged, unprivileged], ["privileged", "unprivileged"], "neither")
            sensitive = pd.DataFrame({" and ".join(attributes): side})
        rows = Rows(features, sensitive, np.array([str(name) for name in dataset.instance_names], dtype=object))
        return rows.with_label(dataset.labels) if self._rewrites_label else rows


def _require_dataset(dataset: object) -> None:
    if not isinstance(dataset, BinaryLabelDataset):
        raise TypeError(
            f"Expected an aif360 BinaryLabelDataset, got {type(dataset).__name__}. Make one with "
            "aif360_gansan.datasets.from_frame, or use the class of the same name in aif360_gansan.sklearn."
        )


def _matches(sensitive: pd.DataFrame, conditions: GroupConditions) -> Bools:
    each = [[sensitive[name] == value for name, value in condition.items()] for condition in conditions]
    return np.any([np.all(tests, axis=0) for tests in each], axis=0)


def _detached_copy(dataset: BinaryLabelDataset) -> BinaryLabelDataset:
    """A deep copy without `features`, or the metadata through which AIF360 keeps earlier tables."""
    shell = copy.copy(dataset)
    shell.features = shell.instance_names = None
    shell.metadata = {key: value for key, value in dataset.metadata.items() if key not in ("params", "previous")}
    detached = copy.deepcopy(shell)
    detached.instance_names = list(dataset.instance_names)
    return detached
