"""Bad input is explained, and awkward input is handled."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .promises import BreachError, check, require, require_same
from .subject import Subject
from .tables import applicants, as_dataset, features

TABLE = applicants(199, seed=1)


@contextmanager
def _refused(what: str, naming: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # NumPy's complaints are about input that the check made bad on purpose.
            warnings.simplefilter("ignore", RuntimeWarning)
            yield
    except ValueError as error:
        require(naming in str(error), f"its error for {what} does not say {naming!r}: {error}")
    else:
        raise BreachError(f"it accepted {what}.")


@check()
def refuses_unfitted_use(subject: Subject) -> None:
    """`transform` before `fit` raises a ValueError, such as NotFittedError, that says to fit."""
    with _refused("rows before any fit", naming="fit"):
        subject.transform(subject.unfitted(), subject.given(subject.test))


@check()
def refuses_changed_columns(subject: Subject) -> None:
    """A missing or new column raises a ValueError that names it."""
    model = subject.model
    with _refused("a missing column", naming="kids"):
        subject.repair(model, as_dataset(TABLE.drop(columns="kids")))
    with _refused("a new column", naming="pets"):
        subject.repair(model, as_dataset(TABLE.assign(pets=1)))


@check()
def refuses_unknown_group(subject: Subject) -> None:
    """A group unseen at fit raises a ValueError that names the sensitive column."""
    model = subject.model
    with _refused("an unknown group", naming="sex"):
        subject.repair(model, as_dataset(TABLE.assign(sex=["X", *TABLE["sex"][1:]])))


@check()
def refuses_one_group(subject: Subject) -> None:
    """Fitting on one group raises a ValueError that names the sensitive column."""
    men = subject.train.subset(np.flatnonzero(subject.train.protected_attributes[:, 0] == 1))
    with _refused("one group to fit on", naming="sex"):
        subject.fit(men)


@check()
def refuses_infinity(subject: Subject) -> None:
    """An infinity raises a ValueError that names its column."""
    model, dataset = subject.model, as_dataset(TABLE.astype({"kids": float}))
    dataset.features[0, dataset.feature_names.index("kids")] = -np.inf
    with _refused("an infinity in fit", naming="kids"):
        subject.fit(dataset)
    with _refused("an infinity in transform", naming="kids"):
        subject.repair(model, dataset)


@check()
def aligns_columns_by_name(subject: Subject) -> None:
    """Columns in another order give the same repair."""
    expected = features(subject.repaired)
    repaired = subject.repair(subject.model, as_dataset(TABLE.iloc[:, ::-1]))
    require_same(repaired.sort_index(axis=1), expected.sort_index(axis=1), "reversing them changed it")


@check()
def warns_of_unseen_category(subject: Subject) -> None:
    """A category unseen at fit, or a one-hot group with nothing set, gives a warning that names it."""
    model, dataset = subject.model, as_dataset(TABLE)
    dataset.features[:, dataset.feature_names.index("job=smith")] = 0
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        subject.repair(model, dataset)
    require(any("job" in str(warning.message) for warning in caught), "no warning named 'job'.")
