import pickle

import numpy as np
import pandas as pd
import pytest

from aif360_gansan import datasets
from comparisons import data
from comparisons.catalog import DATASETS
from comparisons.errors import UsageError
from tests.data import load

from .helpers import settings


def shares(dataset):
    return pd.crosstab(dataset.protected_attributes[:, 0], dataset.labels[:, 0], normalize=True)


def test_folds_test_every_row_once_and_are_stratified_by_group_and_label():
    german = load("german")
    folds = data.make_folds(german, settings(folds=4))
    assert sorted(name for fold in folds for name in fold.test().instance_names) == sorted(german.instance_names)
    for fold in folds:
        assert set(fold.train().instance_names) == set(german.instance_names) - set(fold.test().instance_names)
        np.testing.assert_allclose(shares(fold.test()), shares(german), atol=1 / 250)


def test_the_seed_decides_the_sample_and_the_folds():
    def drawn(seed):
        sample = data.sample(load("german"), settings(rows=200, seed=seed))
        return sample.instance_names, data.make_folds(load("german"), settings(seed=seed))[0].test_rows.tolist()

    first, again, other = drawn(1), drawn(1), drawn(2)
    assert first == again
    assert first[0] != other[0]
    assert first[1] != other[1]


@pytest.mark.parametrize(("rows", "expected"), [(200, 200), (999, 999), (5000, 1000)])
def test_a_sample_has_at_most_the_rows_asked_for_in_the_same_proportions(rows, expected):
    sample = data.sample(load("german"), settings(rows=rows))
    assert len(set(sample.instance_names)) == expected
    np.testing.assert_allclose(shares(sample), shares(load("german")), atol=1 / 200)


def test_unlabelled_rows_carry_no_trace_of_their_labels():
    german = load("german")
    flipped = german.copy(deepcopy=True)
    flipped.labels = german.favorable_label + german.unfavorable_label - german.labels
    flipped.scores = 1 - german.scores
    rows = np.arange(1000)
    given = [data.Fold(1, dataset, rows[50:], rows[:50]).unlabelled_test() for dataset in (german, flipped)]
    np.testing.assert_array_equal(given[0].labels, given[1].labels)
    np.testing.assert_array_equal(given[0].scores, given[1].scores)
    assert len(pickle.dumps(given[0])) < german.features.nbytes / 5


@pytest.mark.parametrize("name", DATASETS)
def test_the_catalogue_offers_what_the_loaders_do(name):
    loader = getattr(datasets, f"load_{name}")
    assert loader.__kwdefaults__["sensitive"] == DATASETS[name][0]
    with pytest.raises(ValueError, match=f"of {', '.join(map(repr, DATASETS[name]))}, got"):
        loader(sensitive="no such column")


def test_a_missing_file_is_the_users_to_fix(monkeypatch, tmp_path):
    monkeypatch.setenv("AIF360_GANSAN_DATA", str(tmp_path))
    with pytest.raises(UsageError, match=r"law_data\.csv was not found"):
        data.load(settings(dataset="law", sensitive="race"))
