"""What the methods hide and cost, in the headline view."""

from dataclasses import replace
from math import nan

from ...answer import hides
from ...catalog import CLASSIFIERS
from ...dominance import Dominance, dominated
from ...intervals import Estimate
from ...measures import BER, COLUMN_CHANGED, DASH, FIT, FURTHER, MAIN, TRADE_OFF, VALIDATION, Measure
from ...scenarios import SCENARIOS
from ...views import MethodSummary, Summary
from ..cells import column_of, figure, mean_cell, method_row, present
from ..charts.pareto import pareto_charts
from ..details import attacker_errors, column_damage
from ..document import Cell, Column, Row, Section, Table

MOST_COLUMNS = 20


def results(summary: Summary) -> Section:
    view = summary.headline
    measures = present((*MAIN, FIT), view.methods)
    defeats = dominated(view.measured, summary.run.limits.hidden_ber)
    rows = [
        replace(
            method_row(method, [mean_cell(method, measure) for measure in measures]),
            verdict=_verdict(summary, method, defeats.get(method.name)),
        )
        for method in view.methods
    ]
    note = (
        "Means over folds, with 95% intervals unless they are too narrow to show. "
        "A dash: the measure has no meaning for the method."
    )
    main = Table(list(map(column_of, measures)) or [Column("Outcome")], rows, note=note if measures else "")
    text = (
        f"With {CLASSIFIERS[view.classifier]}, in the scenario {view.scenario}. {SCENARIOS[view.scenario].description}"
    )
    folded = [
        _attackers(summary),
        _folded("Further measures", FURTHER, view.measured),
        _folded("On the validation folds", VALIDATION, view.measured),
    ]
    return Section("results", "Results", [text], tables=[main, *filter(None, folded)])


def trade_offs(summary: Summary) -> Section | None:
    if not (charts := pareto_charts(summary)):
        return None
    text = (
        "Marks are means, with 95% intervals as faint bars. Dashed lines are limits, estimated from these rows. "
        "The grey steps join the methods that no other beats on both axes; hollow marks cannot be among them."
    )
    if len({method.sheet.family for method in summary.headline.measured}) < len(summary.headline.measured):
        text += " Thin coloured lines join the settings of a sweep."
    return Section("trade-offs", "Trade-offs", [text], charts)


def differences(summary: Summary) -> Section | None:
    reference = summary.headline.reference
    others = [method for method in summary.headline.measured if method is not reference]
    if reference is None or not others:
        return None
    measures = present(TRADE_OFF, [reference])
    columns = [_difference_cells(measure, [each.minus(reference, measure) for each in others]) for measure in measures]
    rows = [method_row(method, [column[place] for column in columns]) for place, method in enumerate(others)]
    text = (
        f"Each method minus {reference.label}, fold by fold over the folds that both have, with 95% intervals. "
        "Bold where the interval excludes 0. The intervals are not widened for the number of comparisons."
    )
    table = Table(list(map(column_of, measures)), rows)
    return Section("differences", "Paired differences", [text], tables=[table])


def damage(summary: Summary) -> Section | None:
    shares, least = column_damage(summary)
    if not shares:
        return None
    totals: dict[str, float] = {}
    for columns in shares.values():
        for name, found in columns.items():
            totals[name] = totals.get(name, 0) + found.mean
    names = sorted(totals, key=lambda name: -totals[name])[:MOST_COLUMNS]
    rows = [
        method_row(method, [_shaded(shares[method.name].get(name, Estimate())) for name in names])
        for method in summary.trials
        if method.name in shares
    ]
    if least:
        rows.append(
            Row("least for independence", [Cell(COLUMN_CHANGED.format(least.get(name, nan))) for name in names])
        )
    text = "The percentage of each column's test cells that a method changed, the most changed column first."
    if least:
        text += " The last row is the least that can make a categorical column independent of the group."
    if len(totals) > len(names):
        text += f" These are {len(names)} of {len(totals)} columns; report.json has them all."
    return Section("damage", "Damage by column", [text], tables=[Table([Column(name) for name in names], rows)])


def _verdict(summary: Summary, method: MethodSummary, defeat: Dominance | None) -> str:
    if not method.may_lead:
        return "set aside" if method.succeeded else ""
    parts = ["hides"] if hides(method, summary.run) else []
    if defeat:
        parts.append(f"dominated by {defeat.winner.name}{'' if defeat.clear_in else ', within the noise'}")
    return "; ".join(parts)


def _folded(title: str, measures: tuple[Measure, ...], methods: list[MethodSummary]) -> Table | None:
    if not (shown := present(measures, methods)):
        return None
    rows = [method_row(each, [mean_cell(each, m) for m in shown]) for each in methods if present(shown, [each])]
    return Table(list(map(column_of, shown)), rows, title, folded=True)


def _attackers(summary: Summary) -> Table | None:
    errors = attacker_errors(summary)
    names = list(dict.fromkeys(name for attackers in errors.values() for name in attackers))
    rows = [
        method_row(method, [figure(BER, errors[method.name].get(name, Estimate())) for name in names])
        for method in summary.headline.measured
        if method.name in errors
    ]
    note = "The main table takes the best attacker of each fold, so its BER can be below all of these."
    return Table([Column(name) for name in names], rows, "Each attacker's BER", note, folded=True) if rows else None


def _difference_cells(measure: Measure, column: list[Estimate]) -> list[Cell]:
    ends = [(each.low, each.mean, each.high) if each.folds > 1 else (each.mean,) * 3 for each in column]
    reach = max(
        (abs(end) for found, three in zip(column, ends, strict=True) if found.folds for end in three), default=0
    )
    cells = []
    for found, three in zip(column, ends, strict=True):
        low, mean, high = (0.5 + end / (2 * reach or 1) for end in three)
        cell = figure(measure, found, signed=True)
        cells.append(replace(cell, strong=found.excludes_zero, track=(low, mean, high)) if found.folds else cell)
    return cells


def _shaded(found: Estimate) -> Cell:
    return replace(figure(COLUMN_CHANGED, found), shade=found.mean) if found.folds else Cell(DASH)
