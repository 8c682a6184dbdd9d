import csv
import json
from pathlib import Path

import pandas as pd
import pytest

from comparisons.errors import UsageError
from comparisons.report import render_report
from comparisons.results import Mark
from comparisons.store import Store

from .helpers import failure, made_up_run, result

FILES = ["report.html", "results.csv", "run.json"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def stored(tmp_path):
    run, store = made_up_run(failure("spn", "Broken")), Store(tmp_path)
    store.start(run)
    store.save_report(render_report(run))
    return tmp_path


def test_results_keep_their_columns_and_every_digit(tmp_path):
    marks = (Mark.REFITTED, Mark.COLLAPSED)
    Store(tmp_path).start(made_up_run(result("dirm", accuracy=1 / 3, marks=marks), failure("spn", 'a, "b" é')))
    table = pd.read_csv(tmp_path / "results.csv")
    assert " ".join(table.columns[:20]) == (
        "method fold classifier scenario status accuracy demographic_parity equalized_odds_favorable "
        "equalized_odds_unfavorable ber ber_low ber_high cells_changed categorical_cells_changed fidelity "
        "fit_seconds transform_seconds marks reason warnings"
    )
    assert table.loc[0, ["status", "accuracy", "marks"]].tolist() == ["ok", 1 / 3, "refitted-on-test;collapsed"]
    assert table.loc[1, ["status", "reason"]].tolist() == ["failed", 'a, "b" é']
    assert table["accuracy"].isna().tolist() == [False, True]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)"])
def test_text_is_not_a_formula_in_a_spreadsheet(tmp_path, text):
    Store(tmp_path).start(made_up_run(failure("spn", text), result("dirm", fidelity=-0.5)))
    failed, measured = csv.DictReader((tmp_path / "results.csv").read_text().splitlines())
    assert (failed["reason"], measured["fidelity"]) == (f"'{text}", "-0.5")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("beside_a_run", [False, True])
@pytest.mark.parametrize("text", [b"method,score\nmine,1\n", b"[1]", b"\xff\xfe", b""])
def test_someone_elses_file_is_refused(request, tmp_path, name, beside_a_run, text):
    if beside_a_run:
        request.getfixturevalue("stored")
    (tmp_path / name).write_bytes(text)
    with pytest.raises(UsageError, match="would be overwritten"):
        Store(tmp_path)


def test_a_run_in_a_newer_format_is_refused(stored):
    record = json.loads((stored / "run.json").read_text())
    (stored / "run.json").write_text(json.dumps(record | {"format_version": record["format_version"] + 1}))
    with pytest.raises(UsageError, match=r"run\.json"):
        Store(stored)


def test_results_that_someone_added_a_column_to_are_refused(stored):
    pd.read_csv(stored / "results.csv").assign(my_notes="keep").to_csv(stored / "results.csv", index=False)
    with pytest.raises(UsageError, match=r"results\.csv"):
        Store(stored)


def test_a_new_run_replaces_all_of_the_earlier_one_and_nothing_else(stored):
    (stored / "notes.txt").write_text("mine")
    Store(stored).start(made_up_run())
    assert sorted(contents(stored)) == ["notes.txt", "results.csv", "run.json"]
    assert pd.read_csv(stored / "results.csv").empty
    assert (stored / "notes.txt").read_text() == "mine"


def test_a_write_that_is_cut_short_leaves_the_folder_as_it_was(stored, monkeypatch):
    def write_half(path, content):
        with path.open("wb") as file:
            file.write(content[: len(content) // 2])
        raise KeyboardInterrupt

    before = contents(stored)
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        Store(stored).save(made_up_run(result("dirm")))
    assert contents(stored) == before
