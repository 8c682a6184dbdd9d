"""The table under comparison, and the folds that every method gets."""

from dataclasses import dataclass

import numpy as np
from aif360.datasets import BinaryLabelDataset
from sklearn.model_selection import StratifiedKFold, train_test_split

from aif360_gansan import datasets

from .columns import Integers, groups_of, outcomes_of
from .errors import UsageError
from .settings import Settings

# With fewer, a gap between error rates cannot be estimated and an attacker cannot be trained.
FEWEST_OF_A_KIND_IN_FOLD = 3


@dataclass(frozen=True)
class Fold:
    """One split. Its datasets are made anew on each use, so no method can spoil them for another."""

    number: int
    dataset: BinaryLabelDataset
    train_rows: Integers
    test_rows: Integers

    def train(self) -> BinaryLabelDataset:
        return take(self.dataset, self.train_rows)

    def test(self) -> BinaryLabelDataset:
        return take(self.dataset, self.test_rows)

    def unlabelled_test(self) -> BinaryLabelDataset:
        """The test rows as a method gets them. AIF360 insists on labels, so all are unfavourable."""
        test = self.test()
        test.labels = np.full_like(test.labels, test.unfavorable_label)
        test.scores = np.zeros_like(test.scores)
        return test


def load(settings: Settings) -> BinaryLabelDataset:
    try:
        return getattr(datasets, f"load_{settings.dataset}")(sensitive=settings.sensitive)
    except (OSError, ValueError) as error:
        raise UsageError(str(error)) from error


def sample(dataset: BinaryLabelDataset, settings: Settings) -> BinaryLabelDataset:
    """The dataset, cut down to a stratified sample if the settings ask for fewer rows than it has."""
    strata = _strata(dataset, settings.sensitive)
    sizes = np.unique(strata, return_counts=True)[1]
    rows = min(settings.rows or len(strata), len(strata))
    needed = -(-FEWEST_OF_A_KIND_IN_FOLD * settings.folds * len(strata) // int(sizes.min()))
    if rows < needed:
        advice = "Lower --folds." if needed > len(strata) else "Raise --rows or lower --folds."
        raise UsageError(
            f"{settings.folds} folds of {settings.dataset} need at least {needed:,} rows, so that each holds every "
            f"group with both labels, but there are {rows:,}. {advice}"
        )
    if rows == len(strata):
        return dataset
    everything = np.arange(len(strata))
    # scikit-learn cannot leave out fewer rows than there are strata.
    stratify = strata if len(strata) - rows >= len(sizes) else None
    chosen, _ = train_test_split(everything, train_size=rows, stratify=stratify, random_state=settings.seed)
    return take(dataset, np.sort(chosen))


def make_folds(dataset: BinaryLabelDataset, settings: Settings) -> list[Fold]:
    """Seeded folds, stratified by group and label."""
    strata = _strata(dataset, settings.sensitive)
    splits = StratifiedKFold(settings.folds, shuffle=True, random_state=settings.seed).split(strata, strata)
    return [Fold(number, dataset, train, test) for number, (train, test) in enumerate(splits, start=1)]


def take(dataset: BinaryLabelDataset, rows: Integers) -> BinaryLabelDataset:
    """These rows, without the metadata in which AIF360 keeps all the others and their labels."""
    part = dataset.subset(rows)
    part.metadata |= {"params": {}, "previous": []}
    return part


def _strata(dataset: BinaryLabelDataset, sensitive: str) -> Integers:
    return 2 * np.unique(groups_of(dataset, sensitive), return_inverse=True)[1] + outcomes_of(dataset)
