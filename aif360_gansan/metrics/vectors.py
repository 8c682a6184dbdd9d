"""Reading and checking the vectors that every measure takes."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..table.arrays import Bools, Floats, Ints
from ..table.fields import factorize
from ..table.groups import Groups
from ..table.messages import listing
from ..table.rows import read_weights


def read_vectors(sample_weight: ArrayLike | None, **vectors: ArrayLike) -> tuple[list[pd.Series], Floats]:
    """The vectors, paired by position and named for messages, and the weights. Rows of weight 0 are left out."""
    read = [_vector(name, values) for name, values in vectors.items()]
    if len({len(series) for series in read}) > 1 or read[0].empty:
        lengths = ", ".join(f"{len(series)} in {series.name}" for series in read)
        raise ValueError(f"Expected the same number of rows in each vector, and at least one; got {lengths}.")
    weights = read_weights(sample_weight, len(read[0]))
    return [series[weights > 0] for series in read], weights[weights > 0]


def group_codes(groups: pd.Series) -> Ints:
    """Each row's group as a code from 0. There must be two or more."""
    return Groups.infer(groups.to_frame()).read(groups.to_frame())


def rows_equal_to(series: pd.Series, value: Hashable, parameter: str) -> Bools:
    """The rows that hold `value`, of which there must be one."""
    codes, seen = factorize(series)
    value = _with_plain_gaps(value)
    if value not in seen:
        raise ValueError(f"{parameter}={value!r} does not occur in {series.name}, which holds {listing(seen)}.")
    return codes == seen.index(value)


def favored_rows(y_pred: pd.Series, favorable: Hashable) -> Bools:
    """The rows decided favourably. Only a model that always decides alike may have none."""
    seen = factorize(y_pred)[1]
    never = len(seen) == 1 and favorable not in seen
    rows = np.zeros(len(y_pred), dtype=bool) if never else rows_equal_to(y_pred, favorable, "favorable")
    require_decisions(y_pred)
    return rows


def require_decisions(*vectors: pd.Series) -> None:
    """Refuse scores, which would be counted as so many different decisions."""
    for series in vectors:
        if fractions := [value for value in factorize(series)[1] if isinstance(value, float) and value % 1 != 0]:
            raise ValueError(
                f"{series.name} should hold decisions but holds {listing(fractions, 3)}. "
                "Turn probabilities into decisions first, as with scores >= 0.5."
            )


def right_guesses(groups: pd.Series, guesses: pd.Series) -> Bools:
    """Where the guess is the group. One that is no group at all is a mistake, not a wrong guess."""
    right, known = equal_rows(groups, guesses), dict.fromkeys(factorize(groups)[1])
    if unknown := [guess for guess in factorize(guesses)[1] if guess not in known]:
        raise ValueError(
            f"guesses should be among the groups, {listing(known)}, but holds {listing(unknown, 3)}. "
            "Pass one group a row, in the same coding: the output of predict, not of predict_proba."
        )
    return right


def equal_rows(first: pd.Series, second: pd.Series) -> Bools:
    """Where two vectors agree. Text on one side and numbers on the other is a mistake, not a disagreement."""
    (first_codes, first_seen), (second_codes, second_seen) = factorize(first), factorize(second)
    if {isinstance(value, str) for value in first_seen}.isdisjoint(isinstance(value, str) for value in second_seen):
        raise ValueError(
            f"{first.name} holds {listing(first_seen, 3)} but {second.name} holds {listing(second_seen, 3)}. "
            "Give both in the same coding."
        )
    known = {value: code for code, value in enumerate(first_seen)}
    return first_codes == np.array([known.get(value, -1) for value in second_seen])[second_codes]


def finite_numbers(series: pd.Series) -> Floats:
    values = pd.to_numeric(series, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).all():
        found = listing(series[~np.isfinite(values)].unique().tolist(), 3)
        raise ValueError(f"{series.name} should hold finite numbers but holds {found}.")
    return values


def _with_plain_gaps(value: Hashable) -> Hashable:
    """A group's name as the vectors have it, with None for every kind of missing value."""
    if isinstance(value, tuple):
        return tuple(map(_with_plain_gaps, value))
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else value


def _vector(name: str, values: ArrayLike) -> pd.Series:
    if isinstance(values, pd.Series | pd.Index):
        series = pd.Series(values.array, name=name)
    else:
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if array.ndim == 2 and array.shape[1] > 1 and name in ("groups", "guesses"):
            cells = array.astype(object)
            cells[pd.isna(array)] = None
            return pd.Series(list(map(tuple, cells.tolist())), name=name, dtype=object)
        if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
            raise ValueError(f"{name} should hold one value a row, got shape {array.shape}.")
        series = pd.Series(array.ravel(), name=name)
    # A missing sensitive value is a group of its own, as it is everywhere in the package.
    if name not in ("groups", "guesses") and series.isna().any():
        raise ValueError(f"{name} is missing in {series.isna().sum()} row(s). Drop those rows.")
    return series
