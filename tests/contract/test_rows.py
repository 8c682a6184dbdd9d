"""Fit once and transform anything; a row's output is its own; the label is not read."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.contract.cases import (
    N_TEST,
    applicants,
    features,
    fit,
    fitted_on_applicants,
    gives_residuals,
    groups,
    repair,
    take,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*unseen at fit")


def test_a_row_comes_out_the_same_in_any_batch_position_or_call(case):
    own = groups(case.test, case.sensitive)
    shuffled = np.random.default_rng(0).permutation(N_TEST)
    for rows in [[5], np.flatnonzero(own != own[5])[:1], np.flatnonzero(own == own[5]), shuffled]:
        alone = features(case.model.transform(take(case.test, rows)))
        assert_frame_equal(alone, features(case.repaired).iloc[rows], check_exact=True)


def test_held_out_rows_are_changed(case):
    repaired, original = features(case.repaired), features(case.test).drop(columns=case.sensitive)
    assert not repaired.drop(columns=case.sensitive, errors="ignore").equals(original)


def test_equal_rows_with_different_ids_are_repaired_independently(method):
    table = applicants(2000, seed=1)
    equal_rows = (table["sex"] == "F") & (table["job"] == "cook") & (table["kids"] == 2) & (table["town"] == "Ayr")
    outcomes = repair(fitted_on_applicants(method), table)[equal_rows].drop_duplicates()
    assert (len(outcomes) == 1) if gives_residuals(method) else (len(outcomes) > 1)


def test_a_seed_repeats_a_fit(method):
    table = applicants()
    assert_frame_equal(repair(fit(method, table), table), repair(fitted_on_applicants(method), table), check_exact=True)


def test_without_a_seed_the_key_is_drawn_at_fit_and_kept(method):
    table = applicants()
    first, second = fit(method, table, seed=None), fit(method, table, seed=None)
    assert_frame_equal(repair(first, table), repair(pickle.loads(pickle.dumps(first)), table), check_exact=True)
    assert gives_residuals(method) or not repair(first, table).equals(repair(second, table))


def test_transform_does_not_read_labels_scores_or_weights(dataset_case):
    other = dataset_case.test.copy()
    other.labels = other.favorable_label + other.unfavorable_label - other.labels
    other.scores, other.instance_weights = 1 - other.scores, other.instance_weights[::-1]
    np.testing.assert_array_equal(dataset_case.model.transform(other).features, dataset_case.repaired.features)


def test_everything_but_the_features_passes_through(dataset_case):
    before, after = vars(dataset_case.test), vars(dataset_case.repaired)
    assert type(dataset_case.repaired) is type(dataset_case.test)
    assert after.keys() == before.keys()
    for name in before.keys() - {"features", "metadata"}:
        np.testing.assert_equal(after[name], before[name], err_msg=name)


def test_a_frames_index_passes_through_even_if_it_repeats(twin):
    table = applicants().set_axis(pd.Index(np.arange(400)[::-1] // 2, name="household"))
    pd.testing.assert_index_equal(repair(fitted_on_applicants(twin), table).index, table.index)
