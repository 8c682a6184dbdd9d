"""`audit` gives the library's figures for the right rows, and can stop a build."""

import json
from pathlib import Path

import numpy as np
import pytest

from aif360_gansan.audit import audit_leakage
from tests.people import european, people, respelt, save

TABLE = people(300).drop(columns="hired")
UNAWARE = TABLE.drop(columns="sex")
AUDIT = "audit fair.csv --original in.csv --sensitive sex --label income --attackers linear"


def audit(shell, fair, original=TABLE, more="", code=0):
    save(Path("in.csv"), original)
    save(Path("fair.csv"), fair, sep=";")
    return json.loads(shell(f"{AUDIT} --json {more}", code).stdout)


@pytest.fixture(scope="module")
def ber():
    return audit_leakage(TABLE, sensitive_attribute="sex", label="income", attackers=["linear"]).ber


def test_spelling_is_neither_damage_nor_protection(shell, ber):
    record = audit(shell, respelt(UNAWARE, pay=european, city=str.upper))
    assert record["ber"] == pytest.approx(ber)
    assert (record["damage"]["cells_changed"], record["passed"]) == (0, None)


def test_the_gate(shell):
    assert audit(shell, UNAWARE, more="--fail-below 0.4", code=1)["passed"] is False
    shuffled = UNAWARE.sample(frac=1, random_state=0)
    assert audit(shell, shuffled, more="--fail-below 0.4")["passed"] is True


def test_rows_are_matched_by_id_and_never_to_other_people(shell):
    original = TABLE.assign(id=np.arange(len(TABLE)) + 500)
    shuffled = original.drop(columns="sex").sample(frac=1, random_state=0)
    record = audit(shell, shuffled[:250], original, "--id id")
    assert (record["leak_found"], record["damage"]["cells_changed"]) == (True, 0)
    assert "300 rows" in shell.refusal(AUDIT)
    save(Path("fair.csv"), shuffled)
    assert "--id 'id'" in shell.refusal(AUDIT)


def test_what_attackers_did_not_see_is_named(shell):
    record = audit(shell, TABLE.assign(mail=[f"p{n}@example.org" for n in TABLE.index]))
    assert record["not_audited"] == ["sex", "mail"]
    assert any("still holds 'sex'" in warning for warning in record["warnings"])


def test_the_gate_fails_for_what_needs_no_attack(shell):
    hidden, gate = UNAWARE.sample(frac=1, random_state=0).reset_index(drop=True), "--fail-below 0.4"
    names = hidden.assign(who=[f"Ann Li{n}" for n in TABLE.index])
    for fair, cause in [(hidden.assign(SEX=TABLE["sex"]), "still holds 'sex'"), (names, "holds 'who'")]:
        record = audit(shell, fair, more=gate, code=1)
        assert record["ber"] > 0.4
        assert (record["passed"], [cause in failure for failure in record["failures"]]) == (False, [True])
    assert audit(shell, names, more=f"{gate} --drop who")["passed"] is True
    harmless = hidden.assign(sex=0).reset_index(names="")
    assert audit(shell, harmless, more=gate)["passed"] is True


@pytest.mark.parametrize("method", ["percentile", "spn"])
def test_the_three_commands_in_turn(shell, method):
    shell.fit(method=method)
    changed = json.loads(shell("transform m.gansan people.csv --out fair.xlsx --json").stdout)["cells_changed"]
    report = shell("audit fair.xlsx --original people.csv --sensitive sex --label income --attackers linear").stdout
    assert f"changed {changed:.2f} of 7 cells" in report
    assert "test=" not in report
