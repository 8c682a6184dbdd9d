"""What is inferred about a numeric column, and which values look like its own."""

import numpy as np
import pytest

from aif360_gansan.table.columns import Numeric


def infer(values):
    return Numeric.infer("x", np.asarray(values, dtype=float))


@pytest.mark.parametrize(
    ("values", "decimals", "step"),
    [
        ([3, 7, 10], 0, 1),
        ([0, 500, -1250], 0, 250),
        ([0.25, 1.5, 2.75], 2, 0.25),
        ([19.99, 5.0, 0.1], 2, 0.01),
        (np.float32([0.1, 2.3, 7.7]), 1, 0.1),
        ([np.pi, np.e], None, 0),
        ([1e300, 2e300], None, 0),
    ],
)
def test_rounding_is_found(values, decimals, step):
    column = infer(values)
    assert (column.decimals, column.step) == (decimals, step)


def test_a_column_is_discrete_if_new_rows_seldom_bring_new_values():
    rng = np.random.default_rng(0)
    assert infer(rng.choice([1, 2, 5, 40], 200)).support.tolist() == [1, 2, 5, 40]
    assert len(infer(rng.integers(100, size=5000)).support) == 100
    assert infer(rng.integers(100, size=60)).support is None
    assert infer(np.r_[np.zeros(900), rng.normal(size=100)]).support is None


def test_missing_values_are_noted_and_left_out_of_the_range():
    column = infer([np.nan, -2, 9])
    assert (column.has_missing, column.low, column.high) == (True, -2, 9)
    assert not infer([-2, 9]).has_missing
    assert infer([np.nan]).has_missing


def test_a_discrete_column_snaps_to_its_nearest_value():
    support, asked = np.array([-3, 0, 1, 40.0]), np.random.default_rng(0).uniform(-10, 60, 300)
    column = infer(support.repeat(5))
    np.testing.assert_array_equal(column.snap(asked), support[np.abs(asked[:, None] - support).argmin(axis=1)])
    assert np.isnan(column.snap(np.array([np.nan]))).all()


def test_a_rounded_column_snaps_to_its_step_within_its_range():
    snapped = infer([0.05, 1.1, 9.95]).snap(np.array([-4, 0.31, 7.777, 50, np.nan]))
    np.testing.assert_array_equal(snapped, [0.05, 0.3, 7.8, 9.95, np.nan])


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("decimals", [-2, 0, 1, 3])
def test_snapping_keeps_a_columns_own_values_and_their_precision(decimals, precision):
    rng = np.random.default_rng(0)
    values = rng.normal(0, 900, 300).round(decimals).astype(precision).astype(float)
    column = infer(values)
    np.testing.assert_array_equal(column.snap(values), values)
    snapped = column.snap(rng.normal(0, 900, 300))
    np.testing.assert_array_equal(snapped.round(decimals).astype(precision), snapped)
