"""The made-up table on which the checks run."""

from typing import Any

import numpy as np
import pandas as pd
from aif360.datasets import BinaryLabelDataset

from ..datasets import from_frame

SENSITIVE = "sex"


def applicants(n: int = 400, seed: int = 0) -> pd.DataFrame:
    """A coarse table, full of equal rows, in which `job` and `kids` reveal `sex`."""
    rng = np.random.default_rng(seed)
    male = rng.random(n) < 0.6
    return pd.DataFrame(
        {
            "job": np.where(rng.random(n) < np.where(male, 0.8, 0.2), "smith", rng.choice(["clerk", "cook"], n)),
            "sex": np.where(male, "M", "F"),
            "kids": rng.binomial(3, np.where(male, 0.3, 0.7)),
            "town": rng.choice(["Ayr", "Ely"], n),
            "hired": rng.integers(2, size=n),
        }
    )


def as_dataset(table: pd.DataFrame) -> BinaryLabelDataset:
    """A table like `applicants`, with ids that can be found in a pickle, and uneven weights and scores."""
    named = table.set_axis([f"person-{number:05}" for number in range(len(table))])
    dataset = from_frame(named, label="hired", favorable=1, sensitive=SENSITIVE, privileged="M")
    # Drawn a row at a time, so that a longer table starts with the same ones.
    draws = np.random.default_rng(0).random((len(table), 2))
    dataset.instance_weights, dataset.scores = 0.5 + 1.5 * draws[:, 0], draws[:, 1:].copy()
    return dataset


def take(data: Any, rows: Any) -> Any:
    """Some rows of a DataFrame or a dataset."""
    return data.iloc[rows] if isinstance(data, pd.DataFrame) else data.subset(rows)


def features(data: Any) -> pd.DataFrame:
    """The features of a DataFrame or a dataset, by row id and column name."""
    if isinstance(data, pd.DataFrame):
        return data
    return pd.DataFrame(data.features, data.instance_names, data.feature_names)
