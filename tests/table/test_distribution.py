"""Distributions against SciPy's and NumPy's."""

import numpy as np
import pytest
from scipy import stats

from aif360_gansan.table.arrays import cross_count, draw
from aif360_gansan.table.columns import Numeric
from aif360_gansan.table.distribution import Distribution
from aif360_gansan.table.table import Table


def fit(values):
    return Distribution.fit(Numeric.infer("x", values), values, np.ones(len(values)))


@pytest.mark.parametrize("seed", range(5))
def test_the_empirical_distribution_counts_weights_as_copies(seed):
    rng = np.random.default_rng(seed)
    values, weights = rng.poisson(4, 60).astype(float), rng.integers(1, 4, 60)
    distribution, copies = Distribution.empirical(values, weights.astype(float)), values.repeat(weights)
    asked, shares = np.arange(-1, 14, 0.5), np.r_[0, rng.random(50), 1]
    for tie_break, kind in [(0.0, "strict"), (0.5, "mean"), (1.0, "weak")]:
        expected = stats.percentileofscore(copies, asked, kind) / 100
        np.testing.assert_allclose(distribution.percentile(asked, tie_break), expected, atol=1e-12)
    np.testing.assert_array_equal(distribution.quantile(shares), np.quantile(copies, shares, method="inverted_cdf"))


def test_a_few_distinct_values_give_hazens_quantiles():
    values, shares = np.random.default_rng(0).normal(size=10), np.linspace(0, 1, 77)
    np.testing.assert_allclose(fit(values).quantile(shares), np.quantile(values, shares, method="hazen"))


def test_new_rows_get_uniform_percentiles_that_lead_back_to_them():
    rng = np.random.default_rng(0)
    seen, new = np.where(rng.random((2, 3000)) < 0.4, 40, rng.gamma(8, 5, (2, 3000)))
    distribution, new = fit(seen), np.clip(new[:1000], seen.min(), seen.max())
    percentiles = distribution.percentile(new, rng.random(len(new)))
    assert stats.kstest(percentiles, "uniform").statistic < 0.05
    np.testing.assert_allclose(distribution.quantile(percentiles), new)
    assert (distribution.quantile(percentiles)[new == 40] == 40).all()


def test_a_long_column_is_summarised_closely_and_keeps_its_spike():
    values = np.r_[np.random.default_rng(0).normal(size=30_000), np.full(50, 0.5)]
    distribution, asked = fit(values), np.linspace(-3, 3, 101)
    assert len(distribution.knots) < 50
    sampling_error = 0.5 / np.sqrt(len(values))
    expected = stats.ecdf(values).cdf.evaluate(asked)
    np.testing.assert_allclose(distribution.percentile(asked, 1.0), expected, atol=sampling_error)
    assert np.ptp(distribution.percentile(np.full(2, 0.5), np.array([0.0, 1.0]))) == pytest.approx(50 / len(values))


def test_chance_gaps_in_the_sample_leave_no_comb_in_new_rows():
    seen, new = np.random.default_rng(0).normal(size=(2, 3000))
    counts = np.histogram(fit(seen).percentile(new, 0.5), 300, (0, 1))[0]
    # A knot at every value doubles the variance of a Poisson count.
    assert counts.var() / counts.mean() < 1.35


def test_a_real_gap_between_two_modes_stays_empty():
    rng = np.random.default_rng(0)
    values = rng.random(3000) + 100 * (rng.random(3000) < 0.45)
    quantiles = fit(values).quantile(np.linspace(0, 1, 10_000))
    assert np.mean((quantiles > 2) & (quantiles < 99)) < 0.002


def two_groups(first, second):
    values, groups = np.r_[first, second], np.repeat([0, 1], [len(first), len(second)])
    column = Numeric.infer("x", values)
    return Distribution.by_group(column, values, Table((column,), values[:, None], groups, 2, np.ones(len(values))))


def test_groups_of_one_shape_are_mapped_by_a_nearly_straight_line():
    rng = np.random.default_rng(0)
    large, small, _ = two_groups(rng.normal(size=3000), rng.normal(5, 2, 1000))
    asked = np.linspace(1.5, 8.5, 200)
    slopes = np.diff(large.quantile(small.percentile(asked, 0.5))) / np.diff(asked)
    np.testing.assert_allclose(slopes, 0.5, rtol=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_a_borrowed_shape_gives_way_to_the_groups_own_values(seed):
    rng = np.random.default_rng(seed)
    own = np.r_[rng.exponential(size=3000), np.full(200, 1.5)]
    small = two_groups(rng.normal(8 * (rng.random(9000) < 0.7)), own)[1]
    assert np.all(np.diff(np.c_[small.below, small.upto].ravel()) >= 0)
    assert stats.kstest(small.percentile(own, rng.random(len(own))), "uniform").pvalue > 0.1


def test_a_group_with_no_values_borrows_the_pooled_distribution():
    values = np.array([1, 1, 1, 5, 5, 5, np.nan, np.nan])
    column = Numeric.infer("x", values)
    table = Table((column,), values[:, None], np.array([0, 0, 0, 1, 1, 1, 2, 2]), 3, np.ones(8))
    quartiles = [
        each.quantile(np.array([0.25, 0.75])).tolist() for each in Distribution.by_group(column, values, table)
    ]
    assert quartiles == [[1, 1], [5, 5], [1, 5], [1, 5]]


def test_cross_count_is_a_weighted_histogram_even_of_narrow_codes():
    rng = np.random.default_rng(0)
    (first, second), weights = rng.integers(30, size=(2, 500), dtype=np.int8), rng.random(500)
    expected = np.histogram2d(first, second, [np.arange(32), np.arange(31)], weights=weights)[0]
    np.testing.assert_allclose(cross_count(first, second, (31, 30), weights), expected)


def test_draws_follow_the_masses():
    evenly = (np.arange(1000) + 0.5) / 1000
    assert np.bincount(draw(np.tile([0, 2.0, 0, 6, 0], (1000, 1)), evenly), minlength=5).tolist() == [0, 250, 0, 750, 0]
