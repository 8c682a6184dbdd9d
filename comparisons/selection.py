"""Choosing among a sweep's settings without looking at test rows."""

import math
from dataclasses import replace

from .results import Result, Status
from .run import MethodSheet

DESCRIPTION = "In each fold, the setting nearest to no leak at full fidelity on that fold's validation rows."


def choose_settings(
    methods: list[MethodSheet], results: list[Result], hidden_ber: float
) -> tuple[list[MethodSheet], list[Result]]:
    """For each sweep, one more method that has the results of the setting chosen in each fold.

    The choice is made fold by fold, because one fold's validation rows are another's test rows.
    """
    sheets, chosen = [], []
    for family in dict.fromkeys(method.family for method in methods):
        names, name = {method.name for method in methods if method.family == family}, f"{family}[chosen]"
        rows = []
        for fold in sorted({result.fold for result in results}):
            tried = [result for result in results if result.method in names and result.fold == fold]
            judged = [each for each in tried if each.status is Status.OK and not math.isnan(each.validation_ber)]
            if len(names) > 1 and judged and {result.method for result in tried} == names:
                best = min(judged, key=lambda result: _distance(result, hidden_ber)).method
                rows += [replace(result, method=name) for result in tried if result.method == best]
        if rows:
            sheets.append(MethodSheet(name, family, DESCRIPTION))
            chosen += rows
    return sheets, chosen


def _distance(result: Result, hidden_ber: float) -> float:
    """The GANSan paper's HeuristicA. A method without a fidelity is judged by its leak alone."""
    damage = 0 if math.isnan(result.validation_fidelity) else 1 - result.validation_fidelity
    return math.hypot(max(hidden_ber - result.validation_ber, 0), damage)
