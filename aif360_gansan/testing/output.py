"""The output is a valid table that lacks the sensitive column."""

import numpy as np
import pandas as pd

from .promises import check, require
from .subject import Subject
from .tables import features


@check(any_table=True)
def output_is_finite(subject: Subject) -> None:
    """Finite numbers in give finite numbers out."""
    for name, cells in features(subject.repaired).select_dtypes("number").items():
        require(np.isfinite(cells.to_numpy(float)).all(), f"{name!r} holds infinite or missing values.")


@check(any_table=True)
def output_is_valid(subject: Subject) -> None:
    """The output has the input's columns and dtypes, with exact one-hots, whole numbers and values in range."""
    seen = pd.concat([features(subject.given(part)) for part in (subject.train, subject.test)])
    seen, repaired = (
        frame.drop(columns=subject.sensitive, errors="ignore") for frame in (seen, features(subject.repaired))
    )
    require(list(repaired) == list(seen), f"the columns {list(seen)} became {list(repaired)}.")
    numbers = seen.select_dtypes("number").columns
    for name in seen:
        known, cells = seen[name], repaired[name]
        require(cells.dtype == known.dtype, f"{name!r} went from {known.dtype} to {cells.dtype}.")
        if name in numbers:
            low, high = known.min(), known.max()
            require(cells.between(low, high).all(), f"{name!r} left its range, {low} to {high}.")
            require((known % 1).any() or not (cells % 1).any(), f"{name!r} no longer holds whole numbers.")
        else:
            require(cells.isin(known).all(), f"{name!r} has new categories.")
    for category in {name.partition("=")[0] for name in numbers if "=" in name}:
        hot = repaired.loc[:, repaired.columns.str.startswith(f"{category}=")].sum(axis=1)
        require((hot == 1).all(), f"the one-hot columns of {category!r} do not set exactly one in every row.")


@check(any_table=True)
def blanks_sensitive_column(subject: Subject) -> None:
    """The sensitive column is gone from a DataFrame, and constant in a dataset's `features`."""
    repaired, name = features(subject.repaired), subject.sensitive
    if name in repaired:
        require(subject.takes_datasets and repaired[name].nunique() == 1, f"{name!r} is still there to be read.")


@check(datasets_only=True, any_table=True)
def metadata_names_transformer(subject: Subject) -> None:
    """An output's `metadata` names the transformer and its parameters."""
    author, parameters = (subject.repaired.metadata.get(key) for key in ("transformer", "params"))
    require(str(author).startswith(f"{subject.name}."), f"its 'transformer' is {author!r}.")
    require(isinstance(parameters, dict), f"its 'params' is {parameters!r}.")
