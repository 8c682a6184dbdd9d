import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
from importlib import metadata

import pandas as pd
import pytest

from comparisons.baselines.unaware import Unaware
from comparisons.catalog import DEFAULT_METHODS
from comparisons.cli import main

from .helpers import offer

SMALL = ["german", "--rows", "120", "--folds", "2"]


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A real run in its own process, started outside the checkout."""
    folder = tmp_path_factory.mktemp("comparison")
    options = ["--methods", "dirm, dirm", "--sensitive", "age", "--seed", "4", "--out", "new/out"]
    process = subprocess.run(
        [sys.executable, "-m", "comparisons", *SMALL, *options],
        cwd=folder, env=os.environ | {"COLUMNS": "80"}, capture_output=True, encoding="utf-8", check=True,
    )  # fmt: skip
    return process, folder / "new" / "out"


def test_a_run_stores_a_row_for_each_method_and_fold(finished):
    _, out = finished
    assert sorted(path.name for path in out.iterdir()) == ["report.html", "results.csv", "run.json"]
    table = pd.read_csv(out / "results.csv")
    assert table[["method", "fold"]].to_numpy().tolist() == [["dirm", 1], ["dirm", 2]]
    assert set(table["status"]) == {"ok"}
    assert table.loc[:, "accuracy":"transform_seconds"].notna().all(axis=None)
    assert table["marks"].str.contains("refitted-on-test", na=False).tolist() == [True, True]


def test_a_run_records_how_it_was_made(finished):
    record = json.loads((finished[1] / "run.json").read_text())
    assert (record["format"], record["format_version"], record["status"]) == ("aif360-gansan-comparison", 1, "finished")
    assert record["settings"] == {
        "dataset": "german", "sensitive": "age", "methods": ["dirm"], "folds": 2, "seed": 4, "rows": 120,
    }  # fmt: skip
    assert (record["data"]["rows"], record["data"]["available_rows"]) == (120, 1000)
    assert record["versions"]["aif360"] == metadata.version("aif360")
    assert min(record["hardware"]["cores"], record["threads"]["blas"], record["threads"]["openmp"]) >= 1


def test_stdout_has_the_table_and_stderr_only_progress(finished):
    process, out = finished
    assert "This is a sample of german" in " ".join(process.stdout.split())
    means = pd.read_csv(out / "results.csv").groupby("method")[["ber", "accuracy"]].mean()
    row = next(line.split() for line in process.stdout.splitlines() if line.startswith("dirm*"))
    assert [float(cell) for cell in row[1:3]] == pytest.approx(means.loc["dirm"].tolist(), abs=0.00051)
    assert [line.split()[0] for line in process.stderr.splitlines() if line] == [
        "Comparing",
        "[1/2]",
        "[2/2]",
        "Report:",
    ]


@pytest.mark.usefixtures("one_attacker")
def test_the_command_in_the_report_gives_the_same_figures(finished, tmp_path, monkeypatch):
    _, out = finished
    monkeypatch.chdir(tmp_path)
    _, *arguments = shlex.split((out / "report.html").read_text("utf-8").split("<pre>")[1].split("</pre>")[0])
    assert run(*arguments) == 0
    first, second = (pd.read_csv(folder / "results.csv") for folder in (out, tmp_path / "results"))
    unlike = ["fit_seconds", "transform_seconds", "ber", "ber_low", "ber_high"]
    pd.testing.assert_frame_equal(first.drop(columns=unlike), second.drop(columns=unlike))


@pytest.mark.parametrize(("methods", "code"), [("broken,unaware", 0), ("broken", 1)])
@pytest.mark.usefixtures("one_attacker")
def test_a_failing_method_becomes_rows_and_the_rest_goes_on(monkeypatch, tmp_path, capsys, methods, code):
    offer(monkeypatch, "broken", fit=lambda self, dataset: 1 / 0)
    assert run(*SMALL, "--methods", methods, "--out", tmp_path) == code
    table = pd.read_csv(tmp_path / "results.csv")
    assert table["status"].tolist() == ["failed", "failed"] + ["ok", "ok"] * (code == 0)
    assert table["reason"][0] == "ZeroDivisionError: division by zero"
    assert "broken failed: ZeroDivisionError" in capsys.readouterr().out


@pytest.mark.usefixtures("one_attacker")
def test_ctrl_c_stops_the_run_and_loses_nothing_finished(request, monkeypatch, tmp_path):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    on_disk = []

    def fit(self, dataset):
        on_disk.append(len(pd.read_csv(tmp_path / "results.csv")))
        if on_disk[-1]:
            with contextlib.suppress(KeyboardInterrupt):  # As scikit-learn's networks do.
                signal.raise_signal(signal.SIGINT)
        return Unaware.fit(self, dataset)

    offer(monkeypatch, "stopped", fit=fit)
    assert run(*SMALL, "--methods", "stopped,unaware", "--out", tmp_path) == 130
    assert on_disk == [0, 0, 1]  # The warm-up, then two folds.
    assert pd.read_csv(tmp_path / "results.csv")["status"].tolist() == ["ok"]
    assert json.loads((tmp_path / "run.json").read_text())["status"] == "interrupted"
    assert "interrupted after 1 of 4 trials" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("adlut", "Did you mean 'adult'?"),
        ("german --methods unaware,GANSan", "Did you mean 'gansan'?"),
        ("german --methods zzz", "Choose from gansan, spn"),
        ("german --methods ,", "names no method"),
        ("german --sensitive agee", "Did you mean 'age'?"),
        ("german --folds 1", "at least 2"),
        ("german --folds 500", "Lower --folds"),
        ("german --rows 0", "positive"),
        ("german --rows 10", "Raise --rows"),
        ("german --seed -1", "--seed should be"),
        ("german --seed 4294967296", "--seed should be"),
        ("german --out report.html", "is a file"),
        ("german --out report.html/below", "is a file"),
        ("german --out .", "would be overwritten"),
    ],
)
def test_a_mistake_gives_one_message_and_writes_nothing(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.html").write_text("mine")
    assert run("--out", "out", *arguments.split()) == 2
    shown = capsys.readouterr()
    assert message in shown.err
    assert (shown.out, len(shown.err.splitlines())) == ("", 1)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"report.html": "mine"}


@pytest.mark.parametrize(("arguments", "message"), [("german", "--out"), ("--fold 2 --out x", "--folds")])
def test_a_missing_or_misspelt_flag_is_named(capsys, arguments, message):
    assert run(*arguments.split()) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_the_default_methods():
    assert DEFAULT_METHODS == ("gansan", "spn", "percentile", "joint-percentile", "unaware", "dirm", "lfr")
