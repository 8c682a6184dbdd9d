"""Bins against pandas' and NumPy's."""

import numpy as np
import pandas as pd
import pytest

from aif360_gansan.table.binning import Bins


def by_quantile(values, most):
    return Bins.by_quantile(values, np.ones(len(values)), most)


def test_quantile_bins_of_distinct_values_are_those_of_qcut():
    values = np.random.default_rng(0).lognormal(size=1000)
    np.testing.assert_array_equal(by_quantile(values, 8).codes(values), pd.qcut(values, 8, labels=False))


def test_width_bins_are_those_of_a_histogram():
    values = np.random.default_rng(0).normal(size=1000)
    np.testing.assert_array_equal(np.bincount(Bins.by_width(values, 10).codes(values)), np.histogram(values, 10)[0])


@pytest.mark.parametrize("cut", [by_quantile, Bins.by_width])
@pytest.mark.parametrize("values", [[7.0], [0, 1, 1000], [1.0, np.nextafter(1, 2)], [-1.7e308, 1.6e308, 1.7e308]])
def test_few_values_get_a_bin_each(cut, values):
    values = np.array(values, dtype=float)
    assert cut(values, 4).codes(values).tolist() == list(range(len(values)))


def test_a_spike_has_a_bin_to_itself():
    values = np.r_[np.zeros(400), np.full(300, 40), np.random.default_rng(0).uniform(0, 99, 300)]
    codes = by_quantile(values, 8).codes(values)
    assert set(values[codes == codes[0]]) == {0}
    assert set(values[codes == codes[400]]) == {40}


@pytest.mark.parametrize("cut", [by_quantile, Bins.by_width])
def test_missing_values_have_the_last_bin_and_outliers_the_outer_ones(cut):
    bins = cut(np.r_[np.arange(100.0), np.nan], 4)
    assert len(bins) == 5
    assert bins.codes(np.array([-1e9, 1e9, np.nan])).tolist() == [0, 3, 4]
    assert cut(np.full(3, np.nan), 4).codes(np.array([np.nan])).tolist() == [1]


def test_any_column_gives_ordered_nonempty_bins_in_which_weights_are_copies():
    rng = np.random.default_rng(0)
    for _ in range(200):
        values = np.sort(rng.zipf(rng.uniform(1.1, 3), rng.integers(1, 200)) * rng.choice([-1.0, 0.5]))
        weights, most = rng.integers(1, 5, len(values)), int(rng.integers(1, 17))
        bins = Bins.by_quantile(values, weights.astype(float), most)
        assert len(bins) <= most
        assert pd.unique(bins.codes(values)).tolist() == list(range(len(bins)))
        np.testing.assert_array_equal(bins.cuts, by_quantile(values.repeat(weights), most).cuts)
