"""Scenario 2 with and without the test label: is its accuracy the label's own?"""

from math import isnan, sqrt

from .fits import Outcome, Study, mean_of
from .frame.page import Entry, Section
from .frame.plots import dots
from .published.gansan import ACCURACY, BASELINE_ACCURACY

# The paper's 0.91 is this classifier's. Fixing it here keeps the verdict from picking one on test rows.
JUDGED = "mlp"
MEASURES = {"baseline": "Original data", "s2": "With the label", "s2-blind": "Without it"}
METHOD = (
    "Both columns use one fitted sanitizer and one classifier. Without the label, the sanitizer gets a classifier's "
    "guess in place of each test row's. Its output then depends only on the row and its group, so it cannot tell "
    "more about the label than they do."
)


def label_leak(outcome: Outcome, study: Study) -> Section:
    entries = []
    for alpha in study.alphas:
        for classifier, baseline in BASELINE_ACCURACY.items():
            printed = {"baseline": baseline, "s2": ACCURACY.get((alpha, classifier, "s2"))}
            entries += [
                Entry(
                    f"alpha {alpha:g}, {classifier}",
                    measure,
                    mean_of(outcome.results, "accuracy", alpha=alpha, classifier=classifier, scenario=scenario),
                    printed.get(scenario) if study.dataset == "adult" else None,
                )
                for scenario, measure in MEASURES.items()
            ]
    sanitized = outcome.results.dropna(subset="alpha")
    original, told, blind = (
        mean_of(sanitized, "accuracy", classifier=JUDGED, scenario=scenario).value for scenario in MEASURES
    )
    test_rows = study.rows_in_a_block * sanitized["fold"].nunique()
    notes = [METHOD] if isnan(original + told + blind) else [verdict(original, told, blind, test_rows), METHOD]
    bars = [Entry(f"{each.row}: {each.measure.lower()}", "Accuracy", each.ours, each.paper) for each in entries]
    plot = dots([bar for bar in bars if JUDGED in bar.row], "Accuracy", title="The MLP in scenario 2")
    return Section(f"Scenario 2's accuracy and the test label ({outcome.recipe.label})", entries, notes, [plot])


def verdict(original: float, told: float, blind: float, test_rows: int) -> str:
    """What three accuracies show. A difference counts from two standard errors of one of them."""
    margin = 2 * sqrt(original * (1 - original) / test_rows)
    figures = (
        f"The MLP scores {told:.3f} when the sanitizer is given the test labels, {blind:.3f} when it is not, and "
        f"{original:.3f} on the original data; a difference under {margin:.3f} may be chance."
    )
    leaks, beats_original = told - blind > margin, told - original > margin
    if blind - original > margin:
        finding = "sanitized rows beat the original ones even without the label, so leakage is not the whole gain"
    elif leaks and beats_original:
        finding = "label leakage. Scenario 2 beats the original data, as in the paper, but only if given the answers"
    elif leaks:
        finding = (
            "the test label leaks into scenario 2's accuracy. This run does not clearly beat the original data, so "
            "it shows how the paper's gain can arise, but not its size"
        )
    else:
        finding = "this run shows no clear gain from the test label, so it does not settle where the paper's comes from"
    return f"Verdict: {finding}. {figures}"
