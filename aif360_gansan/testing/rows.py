"""Fit once and transform anything; a row's output is its own; the label is not read."""

import pickle

import numpy as np

from ..table.arrays import Ints
from .promises import BreachError, check, require, require_same, same
from .subject import Subject
from .tables import features, take


def _batches(subject: Subject) -> dict[str, Ints]:
    test = subject.test
    groups = test.protected_attributes[:, test.protected_attribute_names.index(subject.sensitive)]
    return {
        "one row": np.array([5]),
        "one row of another group": np.flatnonzero(groups != groups[5])[:1],
        "the rows of one group": np.flatnonzero(groups == groups[5]),
        "shuffled rows": np.random.default_rng(0).permutation(len(groups)),
    }


@check(any_table=True)
def transforms_new_rows(subject: Subject) -> None:
    """After one fit, `transform` takes held-out rows, one row, and rows of one group."""
    data = subject.given(subject.test)
    for name, rows in _batches(subject).items():
        try:
            output = subject.model.transform(take(data, rows))
        except NotImplementedError:
            raise BreachError("it has no `transform`, so it must be refitted on new rows.") from None
        count = np.shape(output.features if subject.takes_datasets else output)[0]
        require(count == len(rows), f"given {name}, {len(rows)} in all, it returned {count}.")


@check(any_table=True)
def changes_new_rows(subject: Subject) -> None:
    """Held-out rows are repaired, beyond losing the sensitive column."""
    before, after = (
        features(data).drop(columns=subject.sensitive, errors="ignore")
        for data in (subject.given(subject.test), subject.repaired)
    )
    require(not after.equals(before), "they came back as they were.")


@check(any_table=True)
def row_is_independent_of_batch(subject: Subject) -> None:
    """A row's output does not depend on its batch, its position or the call."""
    data, whole = subject.given(subject.test), features(subject.repaired)
    for name, rows in _batches(subject).items():
        apart = features(subject.transform(subject.model, take(data, rows)))
        require_same(apart, whole.iloc[rows], f"given {name}, it differs from its output for the whole table")


@check()
def fit_is_repeatable(subject: Subject) -> None:
    """With a seed, two fits on the same rows give the same repair."""
    again = subject.repair(subject.fit(subject.train), subject.test)
    require_same(again, features(subject.repaired), "they differ; is the seed set?")


@check()
def survives_pickling(subject: Subject) -> None:
    """A fitted model repairs alike after a round trip through pickle."""
    restored = pickle.loads(pickle.dumps(subject.model))
    require_same(subject.repair(restored, subject.test), features(subject.repaired), "the copy's output differs")


@check(datasets_only=True, any_table=True)
def ignores_labels(subject: Subject) -> None:
    """`transform` does not read labels, scores or weights."""
    other = subject.given(subject.test)
    other.labels = other.favorable_label + other.unfavorable_label - other.labels
    other.scores, other.instance_weights = 1 - other.scores, other.instance_weights[::-1]
    require_same(subject.repair(subject.model, other), features(subject.repaired), "the features changed with them")


@check(any_table=True)
def passes_the_rest_through(subject: Subject) -> None:
    """Labels, scores, weights, protected attributes, names and row order pass through."""
    data, repaired = subject.given(subject.test), subject.repaired
    if not subject.takes_datasets:
        kept = repaired.index.equals(data.index) and repaired.index.names == data.index.names
        require(kept, "the index changed.")
        return
    require(type(repaired) is type(data), f"a {type(data).__name__} became a {type(repaired).__name__}.")
    before, after = vars(data), vars(repaired)
    require(after.keys() == before.keys(), f"it added or removed {sorted(after.keys() ^ before.keys())}.")
    changed = [name for name in before if name not in ("features", "metadata") and not same(after[name], before[name])]
    require(not changed, f"it changed {changed}.")
