"""The views other than the headline."""

from collections.abc import Sequence
from dataclasses import replace

from ...catalog import CLASSIFIERS
from ...measures import ACCURACY, AGREEMENT, BER, GAP, ODDS_FAVORABLE, ODDS_UNFAVORABLE, Measure
from ...scenarios import MIXED, PEOPLE, SCENARIOS
from ...views import Summary, View
from ...wording import in_words
from ..cells import column_of, mean_cell, present
from ..charts.curves import mixed_charts
from ..document import Cell, Column, Row, Section, Table

Place = tuple[Column, View, Measure]


def other_views(summary: Summary) -> Section | None:
    settings, tables = summary.run.settings, []
    for scenario in settings.scenarios:
        views = [summary.views[classifier, scenario] for classifier in settings.classifiers]
        if scenario in MIXED or views == [summary.headline]:
            continue
        measures = (ACCURACY, GAP) if len(views) > 1 else (ACCURACY, GAP, ODDS_FAVORABLE, ODDS_UNFAVORABLE)
        attacked = max(views, key=lambda view: sum(method.has(BER) for method in view.methods))
        places = [(column_of(BER), attacked, BER)]
        places += [(column_of(measure, view.classifier), view, measure) for view in views for measure in measures]
        tables.append(_side_by_side(f"Scenario {scenario}", places, SCENARIOS[scenario].description))
    if not (shown := _first_open(tables)):
        return None
    text = in_words(f"{CLASSIFIERS[name]} ({name})" for name in settings.classifiers)
    return Section("scenarios", "Other classifiers and scenarios", [f"With {text}."], tables=shown)


def mixed_composition(summary: Summary) -> Section | None:
    classifier = summary.headline.classifier
    views = [summary.views[classifier, name] for name in MIXED if name in summary.run.settings.scenarios]
    tables = [
        _side_by_side(measure.title, [(_share_column(view), view, measure) for view in views], measure.meaning)
        for measure in (BER, ACCURACY, GAP, *AGREEMENT)
    ]
    if not (shown := [table for table in tables if table]):
        return None
    text = (
        "What happens when some people keep their original rows, in training and in test. "
        f"The classifier is {CLASSIFIERS[classifier]}."
    )
    if len(summary.run.settings.classifiers) > 1:
        text += " report.json has the others."
    return Section("mixed", "Mixed composition", [text], mixed_charts(summary, views), shown)


def _share_column(view: View) -> Column:
    scenario = SCENARIOS[view.scenario]
    people = PEOPLE[scenario.opting_out or "all"]
    return Column(f"{scenario.share_opting_out:.0%}", scenario.description, f"Unrepaired among {people}")


def _side_by_side(title: str, places: Sequence[Place], note: str) -> Table | None:
    """A column for each view and measure. Signs that not all of a row's figures share go on the figures."""
    places = [(column, view, measure) for column, view, measure in places if present([measure], view.methods)]
    rows = []
    for versions in zip(*(view.methods for _, view, _ in places), strict=True):
        pairs = [(method, measure) for method, (_, _, measure) in zip(versions, places, strict=True)]
        if not (measured := [method for method, measure in pairs if method.has(measure)]):
            continue
        common = "".join(sign for sign in measured[0].signs if all(sign in method.signs for method in measured))
        cells = [
            mean_cell(method, measure, "".join(sign for sign in method.signs if sign not in common))
            if method.absence in ("", "not applicable")
            else Cell(method.absence)
            for method, measure in pairs
        ]
        rows.append(Row(versions[0].name, cells, versions[0].number, common))
    if not rows:
        return None
    if len(rows) < len(places[0][1].methods):
        note += " Methods with no such figure are left out."
    return Table([column for column, _, _ in places], rows, title, note, folded=True)


def _first_open(tables: list[Table | None]) -> list[Table]:
    return [replace(table, folded=place > 0) for place, table in enumerate(filter(None, tables))]
