"""Noticing a method whose figures would mislead, though it raises no error."""

import contextlib
import warnings

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..columns import Floats, Integers, features_without
from ..data import take, with_outcomes
from .subject import Subject, conformed

PROBED_ROWS = 50


def warn_of_reading_labels(subject: Subject, rows: BinaryLabelDataset, sensitive: str) -> None:
    """Such a method has repaired every test row as an unfavourable one, which would else go unremarked."""
    if not subject.abilities.isdisjoint({Ability.READS_LABELS, Ability.GENERATES, Ability.DECIDES}):
        return
    positions = np.arange(min(PROBED_ROWS, len(rows.labels)))

    def repaired(outcome: int) -> Floats:
        np.random.seed(0)  # noqa: NPY002
        given = with_outcomes(take(rows, positions), np.full(len(positions), outcome))
        return conformed(subject.for_new_rows(given), take(rows, positions), sensitive).features

    reads = False
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        first, again, other = map(repaired, (0, 0, 1))
        reads = np.array_equal(first, again) and not np.array_equal(first, other)  # Noise alone proves nothing.
    if reads:
        warnings.warn(
            "Its repair depends on each row's label, and all test rows came to it labelled unfavourable. "
            'Declare abilities = {"repairs", "reads-labels"}, and it gets a guess at each label.',
            stacklevel=1,
        )


def warn_of_reordering(subject: Subject, rows: BinaryLabelDataset, sensitive: str) -> None:
    """Rows that come back in another order, without their names, are scored as other people's, and seem hidden."""
    if subject.abilities.isdisjoint({Ability.REPAIRS, Ability.ENCODES}):
        return
    positions = np.arange(min(PROBED_ROWS, len(rows.labels)))

    def repaired(order: Integers) -> list[list[float]]:
        np.random.seed(0)  # noqa: NPY002
        output = conformed(subject.for_new_rows(take(rows, order)), take(rows, order), sensitive)
        # Single precision, since the order of the rows can move the last digits of a sum.
        return features_without(output, sensitive)[np.argsort(order)].astype(np.float32).tolist()

    reorders = False
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        first, other = map(repaired, (positions, np.random.default_rng(0).permutation(positions)))
        reorders = first != other and sorted(first) == sorted(other)
    if reorders:
        warnings.warn(
            "It seems to reorder the rows without keeping their names, so each is scored as someone else's and its "
            "figures mean nothing. Keep the order, or the index.",
            stacklevel=1,
        )
