"""A preprocessor of either kind behind one interface."""

import copy
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from aif360.algorithms import Transformer
from aif360.datasets import BinaryLabelDataset
from scipy import sparse
from sklearn.utils.validation import has_fit_parameter

from ..datasets import to_frame
from .tables import SENSITIVE, applicants, as_dataset, features

Frames = Literal["one-hot", "indexed", "readable"]


@dataclass(eq=False)
class Subject:
    """An unfitted preprocessor, and the rows on which copies of it are fitted and tried."""

    preprocessor: Any
    frames: Frames = "one-hot"
    train: BinaryLabelDataset = field(default_factory=lambda: as_dataset(applicants()))
    test: BinaryLabelDataset = field(default_factory=lambda: as_dataset(applicants(199, seed=1)))
    sensitive: str = SENSITIVE

    def __post_init__(self) -> None:
        if isinstance(self.preprocessor, type):
            raise TypeError(f"Expected an instance, got the class {self.preprocessor.__name__}. Call it first.")
        if not (hasattr(self.preprocessor, "fit") and hasattr(self.preprocessor, "transform")):
            raise TypeError(f"Expected an AIF360 or scikit-learn transformer, with fit and transform, got {self.name}.")
        if self.frames not in get_args(Frames):
            raise ValueError(f"frames should be one of {get_args(Frames)}, got {self.frames!r}.")

    @property
    def name(self) -> str:
        return type(self.preprocessor).__name__

    @property
    def takes_datasets(self) -> bool:
        return isinstance(self.preprocessor, Transformer)

    @cached_property
    def model(self) -> Any:
        """A copy fitted on `train`, which the checks share."""
        return self.fit(self.train)

    @cached_property
    def repaired(self) -> Any:
        """What `model` makes of `test`."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A real table's held-out rows have unseen categories.
            return self.transform(self.model, self.given(self.test))

    def unfitted(self) -> Any:
        return copy.deepcopy(self.preprocessor)

    def given(self, dataset: BinaryLabelDataset) -> Any:
        """The rows as the preprocessor takes them: a new object, so that it cannot spoil ours."""
        if self.takes_datasets:
            shell = copy.copy(dataset)
            shell.metadata = dataset.metadata | {"previous": []}
            return copy.deepcopy(shell)
        if self.frames == "readable":
            return to_frame(dataset).drop(columns=dataset.label_names)
        frame = features(dataset).copy()
        return frame.set_index(self.sensitive, append=True, drop=False) if self.frames == "indexed" else frame

    def targets(self, dataset: BinaryLabelDataset) -> dict[str, Any]:
        """What `fit` takes beside the rows."""
        if self.takes_datasets:
            return {}
        weighted = has_fit_parameter(self.preprocessor, "sample_weight")
        weights = {"sample_weight": dataset.instance_weights.copy()} if weighted else {}
        return {"y": dataset.labels.ravel().copy(), **weights}

    def fit(self, dataset: BinaryLabelDataset) -> Any:
        model = self.unfitted()
        model.fit(self.given(dataset), **self.targets(dataset))
        return model

    def transform(self, model: Any, data: Any) -> Any:
        """A dataset or a DataFrame. Without `transform`, which one check reports, the rest try `fit_transform`."""
        try:
            output = model.transform(data)
        except NotImplementedError:
            output = model.fit_transform(data)
        return output if self.takes_datasets else self._as_frame(output, model, data)

    def repair(self, model: Any, dataset: BinaryLabelDataset) -> pd.DataFrame:
        return features(self.transform(model, self.given(dataset)))

    def _as_frame(self, output: Any, model: Any, data: pd.DataFrame) -> pd.DataFrame:
        if isinstance(output, pd.DataFrame):
            return output
        cells = output.toarray() if sparse.issparse(output) else np.asarray(output)
        try:
            names = model.get_feature_names_out()
        except AttributeError:  # A Pipeline has the method even if a step lacks it.
            guesses = (data.columns, data.columns.drop(self.sensitive, errors="ignore"))
            names = next((guess for guess in guesses if len(guess) == cells.shape[1]), None)
        return pd.DataFrame(cells, data.index, names)
