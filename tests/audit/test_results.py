"""Results as text, HTML, JSON and figures."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from aif360_gansan.audit import audit_damage, audit_leakage
from tests.audit.tables import independent, shifted

ODD_NAME = "<b>$\\x$\x1b[2J"
TABLE = shifted(300).rename(columns={"score": ODD_NAME}).replace({"F": "_<i>$\\y$"})
REPAIRED = TABLE.assign(job="cook", amount=TABLE["amount"].where(TABLE["s"] == "M")).drop(columns=ODD_NAME)


@pytest.fixture(scope="module")
def leakage():
    return audit_leakage(TABLE, sensitive_attribute="s", attackers=["linear", "svm"])


@pytest.fixture(scope="module")
def damage():
    return audit_damage(TABLE, REPAIRED, sensitive_attribute="s")


def test_text_and_html_give_the_figures_and_keep_names_as_text(leakage, damage):
    for result, figure in [(leakage, leakage.ber), (damage, damage.least_categorical_cells_changed)]:
        text, html = str(result), result._repr_html_()
        assert f"{figure:.3f}" in text
        assert f"{figure:.3f}" in html
        assert "<b>" in text
        assert "\x1b" not in text
        assert "&lt;b&gt;" in html
        assert "<b>" not in html
        assert "<i>" not in html


def test_json_is_strict_and_complete(leakage, damage):
    found, cost = (json.loads(result.to_json(), parse_constant=pytest.fail) for result in (leakage, damage))
    assert (found["ber"], found["leak_found"], found["verdict"]) == (leakage.ber, True, leakage.verdict)
    pd.testing.assert_frame_equal(pd.DataFrame(found["attackers"]).set_index("attacker"), leakage.to_frame())
    assert (cost["fidelity"], cost["decisions_shifted"]) == (damage.fidelity, None)
    assert len(cost["columns_by_group"]) == 3 * 2


def test_results_pickle_and_hold_no_rows():
    def size(n_rows):
        table = independent(n_rows)
        found = audit_leakage(table, sensitive_attribute="s", attackers="linear", cross_fit=False)
        return len(pickle.dumps([found, audit_damage(table, table, sensitive_attribute="s")]))

    assert size(5000) < 1.1 * size(200)


def test_plots_draw_the_results_figures(leakage, damage):
    attackers, _ = leakage.plot().axes
    assert list(attackers.containers[0][0].get_xdata()) == leakage.attackers["ber"].tolist()
    categorical, _ = damage.plot().axes
    assert categorical.patches[0].get_width() == pytest.approx((TABLE["job"] != "cook").mean())
    for axes, table in zip(damage.plot_distributions(columns="job").axes, [TABLE, REPAIRED], strict=True):
        shares = table["job"][table["s"] == "M"].value_counts(normalize=True)
        drawn = [bar.get_width() for bar in axes.containers[0]]
        assert sorted(filter(None, drawn)) == pytest.approx(sorted(shares))
    steps = damage.plot_distributions(columns="amount").axes[0].patches[0].get_data()
    men = TABLE["amount"][TABLE["s"] == "M"]
    assert steps.values == pytest.approx(np.histogram(men, steps.edges)[0] / len(men))


def test_plots_render_whatever_the_names(leakage, damage):
    for figure in (leakage.plot(), damage.plot(), damage.plot_distributions()):
        assert figure._repr_png_().startswith(b"\x89PNG")
    assert len(figure.legends[0].get_texts()) == 2
    with pytest.raises(ValueError, match="Did you mean 'job'"):
        damage.plot_distributions(columns="jobs")


def test_combined_groups_are_shown():
    table = independent(200).assign(old=lambda rows: rows["amount"] > 300)
    found = audit_damage(table, table.assign(job="cook"), sensitive_attribute=["s", "old"])
    assert "F, True" in str(found)
    assert json.loads(found.to_json())["groups"][0]["group"] == ["F", False]
    assert len(found.plot().legends[0].get_texts()) == 4 + 2


def test_the_limit_on_damage_comes_with_its_caveat(damage):
    assert "includes sampling noise" in " ".join(str(damage).split())
