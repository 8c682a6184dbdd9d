"""A repaired table lined up with its original: the same rows, in the same coding."""

from dataclasses import replace

import numpy as np
import pandas as pd
from aif360.datasets import StructuredDataset

from ..table.arrays import Ints
from ..table.fields import holds_numbers
from ..table.frames import split_dataset
from ..table.layout import with_text_names
from ..table.meanings import in_words
from ..table.messages import listing
from .inputs import Data, Parts, dataset_labels, is_numbering, positions_of, row_ids


def line_up(original: Data, parts: Parts, repaired: Data) -> tuple[Parts, pd.DataFrame, pd.Series | None]:
    """The original's counted rows, and their repaired features and labels."""
    rows = _row_order(parts.ids, row_ids(repaired, "repaired"))[parts.weights > 0]
    if isinstance(repaired, pd.DataFrame):
        features, name = with_text_names(repaired), getattr(parts.labels, "name", None)
        labels = features.pop(name) if name in features else None
        if not isinstance(original, pd.DataFrame):
            worded = _worded_features(original, parts.features, features)
            parts = replace(parts, features=worded, labels=_worded(original, parts.labels, labels))
    else:
        features, labels = split_dataset(repaired, [])[0], dataset_labels(repaired)
        if isinstance(original, pd.DataFrame):
            if parts.labels is None and labels.name in parts.features and labels.name not in features:
                parts = replace(
                    parts, features=parts.features.drop(columns=labels.name), labels=parts.features[labels.name]
                )
            features = _worded_features(repaired, features, parts.features)
            labels = _worded(repaired, labels, parts.labels)
    features = features.drop(columns=parts.withheld, errors="ignore")
    if np.array_equal(rows, np.arange(len(parts.ids))):
        return parts, features, labels
    return parts.counted(), features.iloc[rows], None if labels is None else labels.iloc[rows]


def _row_order(ids: pd.Index, new_ids: pd.Index) -> Ints:
    """Where each original row is in the repaired table."""
    if len(new_ids) != len(ids):
        raise ValueError(
            f"original has {len(ids)} rows and repaired has {len(new_ids)}. Damage compares each row with its "
            "repaired self, so pass the same rows."
        )
    positions = positions_of(new_ids, ids)
    if positions is None and is_numbering(new_ids) and set(map(str, ids)) != set(map(str, new_ids)):
        positions = np.arange(len(ids))  # The preprocessor dropped the index, as most of scikit-learn's do.
    if positions is None or len(np.unique(positions)) < len(ids):
        raise ValueError(
            f"Rows are matched by index, but original's is {listing(ids[:3])}... and repaired's is "
            f"{listing(new_ids[:3])}... If the rows are in the same order, give repaired the original's index."
        )
    return np.argsort(positions)


def _worded_features(dataset: StructuredDataset, features: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    names = [name for name in dataset.protected_attribute_names if name in features and name in like]
    return features.assign(**{name: _worded(dataset, features[name], like[name]) for name in names})


def _worded(dataset: StructuredDataset, codes: pd.Series | None, like: pd.Series | None) -> pd.Series | None:
    """A dataset's label or protected column in its words, if those are what a DataFrame's column holds."""
    if codes is None or like is None or holds_numbers(like):
        return codes
    words = pd.Series(in_words(dataset, codes.name, codes), name=codes.name)
    # Values that the dataset merged into one word, such as "favorable", cannot be compared with it.
    ours, theirs = set(words.dropna()), set(like.dropna())
    return words if ours <= theirs or theirs <= ours else codes
