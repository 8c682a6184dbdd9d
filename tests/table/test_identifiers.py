"""Columns that name people are named in a warning, ordinary ones are not, and sizes past the limits are refused."""

import warnings

import numpy as np
import pandas as pd
import pytest

import aif360_gansan
from aif360_gansan.datasets import from_frame, read_table
from aif360_gansan.sklearn import PercentileEquivalence, SPNAdjustment
from tests.data import load

N = 600
ROWS, RNG = np.arange(N), np.random.default_rng(0)
TABLE = pd.DataFrame({"sex": ["F", "M"] * (N // 2), "hired": ROWS % 3 == 0})
SUSPECTS = {
    "row": RNG.permutation(N),
    "ticket": RNG.integers(1, 99, N).cumsum(),
    "contact": RNG.integers(2 * 10**9, 10**10, N),
    "customer": [f"C{row // 6 * 37}" for row in ROWS],
    "who": [f"person {row // 2}" for row in ROWS],
    "family": [f"family{row % 70}" for row in ROWS],
    "reach": [f"p{row % 20}@example.org" for row in ROWS],
    "remark": [f"She called about her claim on day {row % 40}" for row in ROWS],
    "note": [f"note{row}" if row < 15 else None for row in ROWS],
}


def fit(table):
    return PercentileEquivalence(prot_attr="sex").fit(table)


def as_dataset(table, **options):
    return from_frame(table, label="hired", favorable=True, sensitive="sex", privileged="M", **options)


@pytest.mark.parametrize("name", SUSPECTS)
def test_a_suspect_column_is_named(name):
    with pytest.warns(UserWarning, match=f"'{name}' looks like an identifier or free text"):
        fit(TABLE.assign(**{name: SUSPECTS[name]}))


@pytest.mark.parametrize("name", SUSPECTS)
def test_the_reader_and_from_frame_suspect_the_same_columns(name, tmp_path):
    table = TABLE.assign(**{name: SUSPECTS[name]})
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.warns(UserWarning, match=f"'{name}' (looks like|may hold)"):
        read_table(tmp_path / "t.csv")
    with pytest.warns(UserWarning, match=f"'{name}' looks like an identifier"):
        aif360_gansan.PercentileEquivalence().fit(as_dataset(table))
    if table[name].dtype.kind != "i":
        with pytest.warns(UserWarning, match=f"'{name}' looks like an identifier"):
            as_dataset(table)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_columns_name_does_not_count_and_a_declared_category_is_taken_as_one():
    fit(TABLE.assign(customerID=ROWS % 50, last_name=(ROWS % 50).astype(str), phone=ROWS % 40))
    table = TABLE.assign(town=SUSPECTS["family"])
    PercentileEquivalence(prot_attr="sex", categorical_features="town").fit(table)
    as_dataset(table, categorical_features=["town"])


ORDINARY_BUT_FEW = {
    "states": [f"state {row % 48}" for row in range(120)],
    "jobs": [*"abcdefg", "a"],
    "answers": [f"has paid back all of {row % 7} loans" for row in range(12)],
    "ages": np.arange(30, 42),
    "salaries": 20_000 + 500 * RNG.permutation(100),
    "revenues": RNG.choice(np.arange(100_000, 999_000), 100, replace=False) * 1000,
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ORDINARY_BUT_FEW)
def test_the_reader_keeps_ordinary_columns_of_a_short_table(name, tmp_path):
    table = pd.DataFrame({name: ORDINARY_BUT_FEW[name], "sex": "F"})
    table.to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv").to_dict("list") == table.to_dict("list")


def test_names_are_noticed_in_a_short_table_among_dummies_and_by_from_frame():
    table = TABLE.assign(who=SUSPECTS["who"])
    for attempt in [
        lambda: fit(table[:24].assign(who=list("abcdefghijklmnopqrstuvwx"))),
        lambda: fit(pd.get_dummies(table[:100], columns=["who"])),
        lambda: as_dataset(table),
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
