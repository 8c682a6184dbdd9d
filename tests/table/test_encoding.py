"""The one-hot, scaled form of a table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import minmax_scale

from aif360_gansan.table.encoding import Encoding
from aif360_gansan.table.layout import Layout


def mixed(seed, n=300):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "job": rng.choice(["clerk", "cook", "nurse"], n),
            "age": rng.integers(18, 70, n),
            "cars": rng.choice([0, 1, 3], n),
            "gain": np.where(rng.random(n) < 0.8, 0, rng.integers(-500, 99_999, n)),
            "price": np.where(rng.random(n) < 0.1, np.nan, rng.gamma(2, 50, n).round(2)),
            "kids": rng.choice([0, 2, np.nan], n),
            "constant": 7,
        }
    )


def fit(frame, weights=None):
    layout = Layout.infer(frame)
    values = layout.read(frame)
    return Encoding.fit(layout.columns, values, np.ones(len(frame)) if weights is None else weights), values


def test_plain_columns_are_encoded_as_by_pandas_and_scikit_learn():
    frame = mixed(0)[["job", "age", "cars"]]
    encoding, values = fit(frame)
    expected = np.c_[pd.get_dummies(frame["job"]), minmax_scale(frame["age"]), pd.get_dummies(frame["cars"])]
    np.testing.assert_allclose(encoding.encode(values), expected, atol=1e-12)
    assert encoding.slices == [slice(0, 3), slice(3, 4), slice(4, 7)]


@pytest.mark.parametrize("seed", range(5))
def test_encoding_is_reversible(seed):
    encoding, values = fit(mixed(seed))
    encoded = encoding.encode(values)
    assert (encoded.min(), encoded.max()) == (0, 1)
    np.testing.assert_array_equal(encoding.decode(encoded), values)


def test_any_matrix_decodes_to_valid_values():
    frame = mixed(0)
    encoding, _ = fit(frame)
    noise = np.random.default_rng(1).normal(0.5, 2, (500, encoding.width))
    decoded = pd.DataFrame(encoding.decode(noise), columns=frame.columns)
    assert set(decoded["job"]) == {0, 1, 2}
    for name in ["cars", "kids", "constant"]:
        assert decoded[name].isin(frame[name]).all()
    for name, decimals in [("age", 0), ("gain", 0), ("price", 2)]:
        cells = decoded[name].dropna()
        assert cells.between(frame[name].min(), frame[name].max()).all()
        assert cells.equals(cells.round(decimals))
    assert decoded.columns[decoded.isna().any()].tolist() == ["price", "kids"]


def test_a_column_is_on_a_log_scale_if_one_value_has_most_of_the_weight():
    gain = np.array([0, 1, 10, 100, 1000, 10000])
    for first_weight, expected in [(9.0, np.log1p(gain) / np.log1p(10000)), (1.0, gain / 10000)]:
        encoding, values = fit(pd.DataFrame({"gain": gain}), np.r_[first_weight, np.ones(5)])
        np.testing.assert_allclose(encoding.encode(values)[:, 0], expected)
