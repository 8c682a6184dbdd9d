"""Damage against direct computation, for every form that a preprocessor's output takes."""

import numpy as np
import pandas as pd
import pytest
from aif360.algorithms.preprocessing import LFR, DisparateImpactRemover
from scipy.spatial.distance import pdist

from aif360_gansan import PercentileEquivalence
from aif360_gansan.audit import audit_damage
from aif360_gansan.datasets import from_frame, to_frame
from tests.audit.tables import independent
from tests.data import load

FEATURES = ["score", "amount", "job"]
TABLE = independent(200).assign(hired=np.arange(200) % 2).set_axis(range(500, 700))


def scrambled(table):
    rng = np.random.default_rng(1)
    donors = table.sample(frac=1, random_state=0).set_axis(table.index)
    return table.where(rng.random(table.shape) < 0.7, donors).drop(columns="s")


def encoded(table, like):
    numbers = like[["score", "amount"]]
    scaled = (table[numbers.columns] - numbers.min()) / (numbers.max() - numbers.min())
    return np.column_stack([scaled, table["job"].to_numpy()[:, None] == like["job"].unique().tolist()])


def audit(repaired, original=TABLE, **options):
    return audit_damage(original, repaired, **{"sensitive_attribute": "s", "label": "hired"} | options)


def as_dataset(table):
    return from_frame(table, label="hired", favorable=1, sensitive="s", privileged="M")


def test_every_figure_overall_and_by_group():
    repaired = scrambled(TABLE)
    found = audit(repaired)
    for group, rows in [("(all)", TABLE.index), *TABLE.groupby("s").groups.items()]:
        before, after = TABLE.loc[rows], repaired.loc[rows]
        old, new, changed = encoded(before, TABLE), encoded(after, TABLE), before[FEATURES] != after[FEATURES]
        assert found.to_frame().loc[group].to_dict() == pytest.approx(
            {
                "cells_changed": changed.sum(axis=1).mean(),
                "categorical_cells_changed": changed["job"].mean(),
                "rows_changed": changed.any(axis=1).mean(),
                "decisions_shifted": (before["hired"] != after["hired"]).mean(),
                "fidelity": 1 - np.abs(old - new).mean(),
                "fidelity_l2": 1 - np.linalg.norm(old - new, axis=1).mean() / 6**0.5,
                "diversity": pdist(new).mean() / 6**0.5,
                "original_diversity": pdist(old).mean() / 6**0.5,
            }
        )
        columns = found.columns if group == "(all)" else found.columns_by_group.xs(group, level="group")
        relative = (before["score"] - after["score"]).abs() / ((before["score"].abs() + after["score"].abs()) / 2)
        assert columns["changed"].to_dict() == pytest.approx(changed.mean().to_dict())
        assert columns.loc["score", "relative_change"] == pytest.approx(relative.mean())
        assert columns.loc["score", "changed_much"] == pytest.approx((relative > 0.25).mean())


def test_the_limit_is_the_smaller_share_times_the_total_variation():
    table = to_frame(load("german"))
    text = table.select_dtypes(exclude="number").columns.drop(["sex", "credit"])
    gaps = [pd.crosstab(table[name], table["sex"], normalize="columns").diff(axis=1)["male"] for name in text]
    expected = (table["sex"] == "female").mean() * sum(gap.abs().sum() / 2 for gap in gaps)
    found = audit_damage(load("german"), load("german"))
    assert found.least_categorical_cells_changed == pytest.approx(expected)
    assert (found.cells_changed, found.fidelity, found.decisions_shifted) == (0, 1, 0)


def test_diversity_of_a_large_table_is_estimated_closely():
    table = independent(4000).sort_values("job")
    found = audit(table.assign(job="cook", score=0, amount=100), table, label=None)
    assert found.original_diversity == pytest.approx(pdist(encoded(table, table)).mean() / 6**0.5, rel=0.01)
    assert found.diversity == 0


def test_a_weight_is_a_number_of_copies():
    copies = np.random.default_rng(0).integers(0, 4, 200)
    repaired, rows = scrambled(TABLE), np.arange(200).repeat(copies)
    weighted = audit(repaired.assign(w=copies), TABLE.assign(w=copies), sample_weight="w")
    repeated = audit(repaired.iloc[rows], TABLE.iloc[rows])
    pd.testing.assert_frame_equal(weighted.columns, repeated.columns)
    assert weighted.fidelity == pytest.approx(repeated.fidelity)
    assert weighted.diversity == pytest.approx(repeated.diversity, rel=0.01)
    assert weighted.added_columns == ()


@pytest.mark.parametrize("original", [TABLE, as_dataset(TABLE)], ids=["frame", "dataset"])
@pytest.mark.parametrize(
    "reshape",
    [
        lambda rows: rows.sample(frac=1, random_state=0).iloc[:, ::-1],
        lambda rows: rows.reset_index(drop=True),
        lambda rows: rows.astype({"job": "category", "score": "float32"}),
        lambda rows: pd.get_dummies(rows, prefix_sep="="),
        lambda rows: pd.get_dummies(rows, drop_first=True),
        lambda rows: as_dataset(rows.assign(s=TABLE["s"])),
    ],
)
def test_the_form_of_either_table_makes_no_difference(original, reshape):
    found, expected = audit(reshape(scrambled(TABLE)), original), audit(scrambled(TABLE))
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())
    assert found.dropped_columns == found.added_columns == ()


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), (False, True), (1, 2)])
def test_a_dataset_and_its_frame_are_the_same_table(yes, no):
    table = TABLE.assign(hired=np.where(TABLE["hired"], yes, no), race=list("abcd") * 50, flag=TABLE["score"] > 0)
    dataset = from_frame(table, label="hired", favorable=yes, sensitive=["s", "race"], privileged=["M", "a"])
    for frame, shifted in [(to_frame(dataset), 0), (table.assign(hired=yes), 0.5)]:
        for pair in [(dataset, frame), (frame, dataset)]:
            found = audit_damage(*pair, sensitive_attribute="s")
            assert (found.cells_changed, found.fidelity, found.decisions_shifted) == (0, 1, shifted)
            assert found.dropped_columns == found.added_columns == ()


@pytest.mark.parametrize(
    ("values", "new", "moved"),
    [
        ([1, 2], 2, 2 / 2),
        ([1, 2], 1.25, 0.5 / 2),
        ([1, 2], -1000, 2002 / 2),
        ([1, 2, 4], 3, 2 / 3),
        ([1, 2, np.nan], np.nan, 2 / 3),
        ([1, 2], np.nan, 1 / 2),
        ([1], 5, 4),
    ],
)
def test_a_number_with_few_values_is_not_snapped_back_to_them(values, new, moved):
    original = pd.DataFrame({"s": list("FM") * 30, "x": np.resize(values, 60).astype(float)})
    found = audit(original.replace({"x": {1: new}}), original, label=None)
    assert found.fidelity == pytest.approx(1 - moved / len(values))


def test_a_repair_may_drop_every_column():
    assert audit(TABLE[["hired"]]).dropped_columns == tuple(FEATURES)


def test_residual_indicators_are_changed_and_invalid_but_near():
    residuals = pd.get_dummies(TABLE.drop(columns="s"), prefix_sep="=", dtype=float)
    residuals["job=cook"] -= 0.12
    found = audit(residuals)
    assert found.columns.loc["job", ["changed", "invalid"]].tolist() == [1, 1]
    assert found.fidelity == pytest.approx(1 - 0.12 / 6)


def test_a_dropped_column_is_lost_and_an_added_one_is_listed():
    found = audit(TABLE.drop(columns=["score", "hired"]).assign(factor=1.0))
    score = encoded(TABLE, TABLE)[:, 0]
    assert (found.dropped_columns, found.added_columns, found.cells_changed) == (("score",), ("factor",), 1)
    assert found.fidelity == pytest.approx(1 - np.abs(score - score.mean()).mean() / 6)
    assert np.isnan(found.decisions_shifted)
    assert audit(TABLE.assign(amount=pd.cut(TABLE["amount"], 3))).dropped_columns == ("amount",)


def test_indicators_named_after_the_attribute_are_not_mistaken_for_it():
    table = pd.get_dummies(TABLE).assign(s=TABLE["s"])
    found = audit(table.assign(s=0), table)
    assert "s" in found.columns.index
    assert (found.cells_changed, found.added_columns) == (0, ())


def test_zeros_gaps_and_new_levels():
    original = pd.DataFrame({"s": list("FFMM"), "x": [0, 0, np.nan, np.nan], "job": ["a", None, "a", "b"]})
    repaired = original.assign(x=[0, 5, np.nan, 1], job=["a", None, "new", None])
    columns = audit(repaired, original, label=None).columns
    assert columns.loc["x", ["changed", "relative_change"]].tolist() == [0.5, 1]
    assert columns.loc["job", ["changed", "invalid"]].tolist() == [0.5, 0.25]


def test_rounding_error_is_no_change_but_one_in_a_billion_is():
    original = pd.DataFrame({"s": list("FFMM"), "x": [0, 3, 7e9, 11]})
    assert audit(original.assign(x=(original["x"] - 0.1) / 3 * 3 + 0.1), original, label=None).cells_changed == 0
    assert audit(original.assign(x=[0, 3, 7e9 + 1, 11]), original, label=None).cells_changed == 0.25


@pytest.mark.parametrize("method", [PercentileEquivalence(seed=0), DisparateImpactRemover(sensitive_attribute="sex")])
def test_transformers_outputs(method):
    german = load("german")
    repaired = method.fit_transform(german)
    moved = pd.DataFrame(german.features != repaired.features, columns=german.feature_names).drop(columns="sex")
    expected = moved.T.groupby(lambda name: name.split("=")[0]).any().mean(axis=1)
    assert audit_damage(german, repaired).columns["changed"].to_dict() == pytest.approx(expected.to_dict())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_lfr_changes_every_cell_and_some_labels():
    dataset = as_dataset(TABLE.assign(amount=TABLE["amount"] / 600))
    repaired = LFR([{"s": 0}], [{"s": 1}], k=2, seed=0).fit(dataset, maxiter=2).transform(dataset)
    found = audit_damage(dataset, repaired)
    assert found.cells_changed == 3
    assert found.decisions_shifted == pytest.approx(np.mean(dataset.labels != repaired.labels))
    assert found.diversity < found.original_diversity / 2


@pytest.mark.parametrize(
    ("repaired", "original", "message"),
    [
        (TABLE.to_numpy(), TABLE, "repaired should be a pandas DataFrame"),
        (pd.DataFrame(TABLE[["score", "amount"]].to_numpy()), TABLE, r"none in common.*pd.DataFrame\(array"),
        (TABLE[:50], TABLE, "200 rows and repaired has 50"),
        (TABLE.set_axis(range(1, 201)), TABLE, "matched by index"),
        (TABLE.reset_index(drop=True), TABLE.reset_index(drop=True)[::-1], "matched by index"),
        (TABLE.assign(score=np.inf), TABLE, "'score' should hold finite"),
        (TABLE.assign(hired="yes"), TABLE, "same coding"),
        (TABLE, TABLE.drop(columns="s"), "sensitive_attribute names 's'"),
    ],
)
def test_bad_input_is_explained(repaired, original, message):
    with pytest.raises((TypeError, ValueError), match=message):
        audit(repaired, original)
