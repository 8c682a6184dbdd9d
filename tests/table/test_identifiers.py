"""Columns that name people are named in a warning, ordinary ones are not, and sizes past the limits are refused."""

import warnings

import numpy as np
import pandas as pd
import pytest

import aif360_gansan
from aif360_gansan.datasets import from_frame
from aif360_gansan.sklearn import PercentileEquivalence, SPNAdjustment
from tests.data import load

N = 600
ROWS, RNG = np.arange(N), np.random.default_rng(0)
TABLE = pd.DataFrame({"sex": ["F", "M"] * (N // 2), "hired": ROWS % 3 == 0})
SUSPECTS = {
    "row": RNG.permutation(N),
    "ticket": RNG.integers(1, 99, N).cumsum(),
    "contact": RNG.integers(2 * 10**9, 10**10, N),
    "customerID": ROWS // 6 * 37,
    "who": [f"person {row // 2}" for row in ROWS],
    "last_name": [f"family{row % 50}" for row in ROWS],
    "reach": [f"p{row % 20}@example.org" for row in ROWS],
    "remark": [f"She called about her claim on day {row % 40}" for row in ROWS],
    "note": [f"note{row}" if row < 15 else None for row in ROWS],
}


def fit(table):
    return PercentileEquivalence(prot_attr="sex").fit(table)


@pytest.mark.parametrize("name", SUSPECTS)
def test_a_suspect_column_is_named(name):
    with pytest.warns(UserWarning, match=f"'{name}' looks like an identifier or free text"):
        fit(TABLE.assign(**{name: SUSPECTS[name]}))


def test_names_are_noticed_in_a_short_table_among_dummies_and_by_from_frame():
    table = TABLE.assign(who=SUSPECTS["who"])
    for attempt in [
        lambda: fit(table[:24].assign(who=list("abcdefghijklmnopqrstuvwx"))),
        lambda: fit(pd.get_dummies(table[:100], columns=["who"])),
        lambda: from_frame(table, label="hired", favorable=True, sensitive="sex", privileged="M"),
    ]:
        with pytest.warns(UserWarning, match="'who' looks like an identifier"):
            attempt()


def test_ordinary_columns_pass_in_silence():
    ordinary = {"paid": RNG.lognormal(13, 1, N).round(), "score": RNG.random(N), "state_name": ROWS % 50}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fit(TABLE.assign(**ordinary).astype({"state_name": str}))
        aif360_gansan.PercentileEquivalence(sensitive_attribute="sex").fit(load("german"))


def test_there_may_be_5000_levels():
    table = pd.DataFrame({"sex": ["F", "M"] * 10_002, "county": (np.arange(20_004) // 4).astype(str)})
    assert fit(table[:20_000]).transform(table[:20_000])["county"].nunique() == 5000
    with pytest.raises(ValueError, match=r"'county' has 5001 different.*at most 5000"):
        fit(table)


def test_there_may_not_be_over_10000_columns():
    with pytest.raises(ValueError, match=r"10,001 columns.*limit is 10,000"):
        SPNAdjustment(prot_attr=0).fit(np.eye(2, 10_002))
