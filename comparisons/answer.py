"""A comparison's outcome in a few sentences."""

from collections.abc import Iterable

from .catalog import REFERENCE
from .results import Mark
from .run import Run
from .summary import MethodSummary, summarise

# A method counts as hiding the attribute when the attackers' mean error is this close to blind guessing.
HIDING_MARGIN = 0.05
# Smaller differences from the reference are not worth a sentence.
NOTABLE_BER_DIFFERENCE = 0.03


def answer(run: Run) -> list[str]:
    """Which methods hide the attribute, at what cost, and what to be wary of."""
    methods = summarise(run)
    measured = [method for method in methods if method.succeeded]
    if not measured:
        return ["No method has a result.", *_caveats(run, methods)]
    reference = next((method for method in measured if method.name == REFERENCE), None)
    hiding = [method for method in measured if method.mean("ber") >= run.limits.hidden_ber - HIDING_MARGIN]
    closest = max(measured, key=lambda method: method.mean("ber"))
    undecided = [
        method
        for method in measured
        if method not in hiding and all(high >= run.limits.hidden_ber for high in method.values("ber_high"))
    ]
    doubt = [f"For {_names(undecided)} there are too few test rows to tell."] if undecided else []
    return [
        _who_hides(run, hiding, closest),
        *doubt,
        *_cost(run, hiding or [closest], reference),
        *_against_reference(run, measured, reference),
        *_caveats(run, methods),
    ]


def _who_hides(run: Run, hiding: list[MethodSummary], closest: MethodSummary) -> str:
    attribute, blind = run.settings.sensitive, f"{run.limits.hidden_ber:.2g} is blind guessing"
    if not hiding:
        return (
            f"No method is shown to hide {attribute}. The closest is {closest.name}, where the best attacker's "
            f"balanced error (BER) is {closest.mean('ber'):.3f}; {blind}."
        )
    return (
        f"{_names(hiding)} {'hides' if len(hiding) == 1 else 'hide'} {attribute} from the attackers tried: "
        f"their lowest balanced error (BER) is {_errors(hiding)}, where {blind}."
    )


def _cost(run: Run, candidates: list[MethodSummary], reference: MethodSummary | None) -> list[str]:
    useful = [method for method in candidates if Mark.COLLAPSED not in method.marks]
    if not useful:
        return []
    best = max(useful, key=lambda method: method.mean("accuracy"))
    subject = f"The most accurate of them, {best.name}," if len(useful) > 1 else best.name
    sentence = (
        f"{subject} changes {best.mean('cells_changed'):.1f} cells a row and gives accuracy "
        f"{best.mean('accuracy'):.3f} at a demographic parity gap of {best.mean('demographic_parity'):.3f}"
    )
    if reference and reference is not best:
        sentence += (
            f", against {reference.mean('accuracy'):.3f} at {reference.mean('demographic_parity'):.3f} "
            "for only dropping the column"
        )
    if best.mean("accuracy") <= run.limits.majority_accuracy:
        return [f"{sentence}.", f"Always giving the commonest label does as well ({run.limits.majority_accuracy:.3f})."]
    return [f"{sentence}."]


def _against_reference(run: Run, measured: list[MethodSummary], reference: MethodSummary | None) -> list[str]:
    if reference is None or len(measured) == 1:
        return []
    error = reference.mean("ber")
    sentence = f"Dropping the column ({reference.name}) leaves a BER of {error:.3f}"
    if worse := [method for method in measured if method.mean("ber") < error - NOTABLE_BER_DIFFERENCE]:
        verb = "makes" if len(worse) == 1 else "make"
        sentence += f"; {_names(worse)} {verb} {run.settings.sensitive} easier to infer than that ({_errors(worse)})"
    return [f"{sentence}."]


def _caveats(run: Run, methods: list[MethodSummary]) -> list[str]:
    caveats = []
    if collapsed := [method for method in methods if Mark.COLLAPSED in method.marks]:
        caveats.append(f"After {_names(collapsed)} the classifier collapsed to one class in at least one fold.")
    if failed := [method for method in methods if method.failures]:
        caveats.append(f"{_names(failed)} failed in at least one fold.")
    if run.data.rows < run.data.available_rows:
        caveats.append(f"This is a sample of {run.settings.dataset}: methods and attackers learn more from all of it.")
    if run.status == "interrupted":
        planned = len(methods) * run.settings.folds
        caveats.append(f"The run was interrupted after {len(run.results)} of {planned} trials.")
    return caveats


def _names(methods: list[MethodSummary]) -> str:
    return _in_words(method.name for method in methods)


def _errors(methods: list[MethodSummary]) -> str:
    return _in_words(f"{method.mean('ber'):.3f}" for method in methods)


def _in_words(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
