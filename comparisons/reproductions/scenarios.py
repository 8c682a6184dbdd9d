"""The GANSan paper's four scenarios: its Tables 5, A1 and A2."""

from ..catalog import REFERENCE
from ..results import Mark
from ..scenarios import SCENARIOS
from .fits import ATTACKERS, Outcome, Study, at, failures_of, mean_of
from .frame.page import Entry, Mean, Page, Section
from .frame.plots import dots
from .label_leak import label_leak
from .published import gansan

CLASSIFIERS = ("gb", "mlp", "svm")
MEASURES = {
    "accuracy": "Accuracy",
    "demographic_parity": "Parity gap",
    "equalized_odds_favorable": "Odds gap 1",
    "equalized_odds_unfavorable": "Odds gap 0",
}
KEY = " ".join(f"[{name}] {SCENARIOS[name].description}" for name in gansan.SCENARIOS)
IN_THE_PAPER = {
    "adult": "The paper's gaps are from Table A1. Its Table 5 swaps the MLP's and SVM's odds gap 1 at alpha 0.9875. "
    "It does not give its classifiers' settings. Its SVM's baseline (accuracy 0.78, parity gap 0.37) suggests one that "
    "weighs the classes equally, which ours does not.",
    "german": "The paper has German's scenarios in its Appendix B.2, whose figures are not held here, so ours stand "
    "alone. A test block has about 19 young people, so chance alone gives one fold a parity gap of about 0.1.",
}
LABELS_NOTE = (
    "In s1, s2 and s4 the sanitizer is given each test row's label, and s1 is scored against labels that it wrote. "
    "Those accuracies do not say how well a model would do for new people. Where a row says "
    '"one class", the classifier gave everyone the same decision in some fold, which closes every gap.'
)


def reproduce(*, study: Study) -> Page:
    outcomes = study.run("scenarios", scenarios=["paper", "s2-blind"], classifiers=CLASSIFIERS, others=[REFERENCE])
    sections = []
    for outcome in outcomes:
        sections += [_scenarios(outcome, alpha, study.dataset) for alpha in study.alphas]
        sections += [_protection(outcome, study), label_leak(outcome, study)]
    notes = [KEY, LABELS_NOTE, IN_THE_PAPER[study.dataset], *study.notes]
    return Page(f"GANSan's scenarios on {study.subject}", study.protocol, sections, notes, failures_of(outcomes))


def _scenarios(outcome: Outcome, alpha: float, dataset: str) -> Section:
    entries = [
        Entry(
            f"{scenario}, {classifier}{_caveat(outcome, alpha, scenario, classifier)}",
            measure,
            mean_of(outcome.results, column, alpha=alpha, scenario=scenario, classifier=classifier),
            printed_figure(column, alpha, classifier, scenario) if dataset == "adult" else None,
        )
        for scenario in gansan.SCENARIOS
        for classifier in CLASSIFIERS
        for column, measure in MEASURES.items()
    ]
    title = f"Scenarios at alpha {alpha:g} ({outcome.recipe.label})"
    return Section(title, entries, plots=[dots(entries, "Accuracy"), dots(entries, "Parity gap")])


def _caveat(outcome: Outcome, alpha: float, scenario: str, classifier: str) -> str:
    rows = outcome.results.query("alpha == @alpha and scenario == @scenario and classifier == @classifier")
    return " (one class)" if rows["marks"].str.contains(Mark.COLLAPSED.value).any() else ""


def printed_figure(column: str, alpha: float, classifier: str, scenario: str) -> Mean | None:
    if column != "accuracy":
        figures = gansan.TABLE_A1[column].get((alpha, classifier))
        return Mean(*figures[gansan.SCENARIOS.index(scenario)]) if figures else None
    if scenario == "baseline":
        return Mean(gansan.BASELINE_ACCURACY[classifier])
    return gansan.ACCURACY.get((alpha, classifier, scenario))


def _protection(outcome: Outcome, study: Study) -> Section:
    entries = []
    for alpha in (None, *study.alphas):
        wanted = at(alpha) | {"scenario": "s1"}
        for attacker in ATTACKERS:
            row = f"{'original' if alpha is None else f'alpha {alpha:g}'}, {attacker}"
            printed = gansan.TABLE_A2.get((alpha, attacker), {}) if study.dataset == "adult" else {}
            entries += [
                Entry(row, measure, mean_of(outcome.attacks, column, attacker=attacker, **wanted), printed.get(column))
                for column, measure in {"ber": "BER", "accuracy": "sAcc"}.items()
            ]
    return Section(f"Protection ({outcome.recipe.label})", entries, plots=[dots(entries, "BER"), dots(entries, "sAcc")])
