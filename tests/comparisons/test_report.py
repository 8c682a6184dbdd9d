import base64
import html
import re
from dataclasses import replace

import pytest

from comparisons.answer import answer
from comparisons.catalog import METHODS
from comparisons.report import render_report
from comparisons.results import MARK_NOTES, Mark
from comparisons.terminal import print_results

from .helpers import HOSTILE_TEXT, failure, made_up_run, result

RESULTS = (
    result("gansan", ber=0.47, accuracy=0.82),
    result("gansan", 2, ber=0.49, accuracy=0.84),
    result("joint-percentile", ber=0.46, accuracy=0.845, demographic_parity=0.02),
    failure("joint-percentile", HOSTILE_TEXT, 2),
    result("unaware", ber=0.14, accuracy=0.87, demographic_parity=0.17),
    result("dirm", ber=0.05, marks=(Mark.REFITTED,)),
    result("lfr", ber=0.5, accuracy=0.9, marks=(Mark.COLLAPSED,)),
    failure("spn", "Broken"),
)


@pytest.fixture(scope="module")
def page():
    return render_report(made_up_run(*RESULTS))


def test_the_answer_says_who_hides_at_what_cost_and_who_does_harm():
    hides, cost, harm, collapsed, failed = answer(made_up_run(*RESULTS))
    assert hides.startswith("gansan, joint-percentile and lfr hide sex")
    assert "0.480, 0.460 and 0.500" in hides
    assert re.search(r"joint-percentile, .* 0\.845 .* 0\.020, against 0\.870 at 0\.170", cost)
    assert "dirm makes sex easier to infer than that (0.050)" in harm
    assert collapsed.startswith("After lfr the classifier collapsed")
    assert "joint-percentile and spn" in failed


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([result("spn", ber=0.1), result("percentile", ber=0.44)], "shown to hide sex. The closest is percentile"),
        ([result("spn", ber_high=0.49), result("lfr", ber=0.4, ber_high=0.51)], "For lfr there are too few test rows"),
        ([result("gansan", ber=0.5, accuracy=0.69)], "commonest label does as well (0.700)"),
        ([result("spn", accuracy=0.77)], "spn changes 0.1 cells a row and gives accuracy 0.770"),
        ([failure("spn", "Broken")], "No method has a result."),
    ],
)
def test_the_answer_claims_no_more_than_the_figures_show(results, expected):
    assert expected in " ".join(answer(made_up_run(*results)))


def test_the_page_opens_with_the_answer_and_shows_means_marks_and_the_command(page):
    command = "aif360-gansan-compare german --methods gansan,joint-percentile,unaware,dirm,lfr,spn --sensitive sex"
    landmarks = ["hide sex", "0.480 <small>± 0.014", "dirm*", MARK_NOTES[Mark.REFITTED], "<img", "Broken", command]
    positions = [page.index(landmark) for landmark in landmarks]
    assert positions == sorted(positions)


def test_the_page_needs_nothing_outside_itself(page):
    assert not re.search(r"https?:|url\(|@import|<link|<script|src=\"(?!data:)", page)


def test_plots_name_the_measured_methods_and_the_limits(page):
    images = [base64.b64decode(source).decode() for source in re.findall(r'base64,([^"]+)"', page)]
    # matplotlib draws letters as shapes, and puts each text in a comment.
    hiding, accuracy = (set(re.findall(r"<!-- (.*?) -->", image)) for image in images)
    assert {"gansan", "dirm*?", "blind guessing", "least that can hide"} <= hiding
    assert {"gansan", "dirm*?", "about the best with no gap", "always the commonest label"} <= accuracy
    assert "spn" not in hiding | accuracy


def test_outside_text_stays_text(page, capsys):
    assert HOSTILE_TEXT not in page
    assert HOSTILE_TEXT in html.unescape(page)
    run = made_up_run(failure("spn", HOSTILE_TEXT))
    assert "<script" not in render_report(replace(run, data=replace(run.data, label=HOSTILE_TEXT)))
    print_results(run)
    assert HOSTILE_TEXT in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("columns", [40, 80, 100])
def test_the_terminal_table_keeps_every_digit(monkeypatch, capsys, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    slow = {"fit_seconds": 12345.6, "transform_seconds": 9.9999, "cells_changed": 13.0, "marks": (Mark.COLLAPSED,)}
    print_results(made_up_run(*(result(name, **slow) for name in METHODS)))
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= max(columns, 80)
    for name in METHODS:
        assert f"{name}!? 0.200 0.800 0.100 0.100 0.100 13.0 0.10 12346 10.000" in [
            " ".join(line.split()) for line in lines
        ]
