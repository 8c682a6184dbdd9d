"""Which methods another one beats on every count."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from .measures import BER, TRADE_OFF, Measure
from .views import MethodSummary

# Means closer than this differ only by rounding.
TIE = 1e-9


@dataclass(frozen=True)
class Dominance:
    """`winner` is no worse than `loser` in the mean of any measure, and better in one.

    Attributes:
        clear_in: The measures in which it is better and the paired difference's interval excludes 0.
    """

    winner: MethodSummary
    loser: MethodSummary
    clear_in: tuple[Measure, ...]


def dominators(
    loser: MethodSummary, methods: Sequence[MethodSummary], hidden_ber: float, measures: Sequence[Measure] = TRADE_OFF
) -> list[Dominance]:
    """Those that dominate `loser`, the clearest first.

    A winner needs every measure and fold that the loser has, so nothing wins by leaving a figure out.
    """
    found = [_compare(winner, loser, hidden_ber, measures) for winner in methods if winner.may_lead]
    return sorted(filter(None, found), key=lambda each: -len(each.clear_in))


def dominated(methods: Sequence[MethodSummary], hidden_ber: float) -> dict[str, Dominance]:
    """For each dominated method's name, its clearest defeat, if possible by one that is itself undominated."""
    defeats = {method.name: found for method in methods if (found := dominators(method, methods, hidden_ber))}
    return {
        name: min(found, key=lambda each: (not each.clear_in, each.winner.name in defeats))
        for name, found in defeats.items()
    }


def pareto_front(
    methods: Sequence[MethodSummary], hidden_ber: float, measures: Sequence[Measure]
) -> list[MethodSummary]:
    rivals = [method for method in methods if method.may_lead and all(map(method.has, measures))]
    return [method for method in rivals if not dominators(method, rivals, hidden_ber, measures)]


def _compare(
    winner: MethodSummary, loser: MethodSummary, hidden_ber: float, measures: Sequence[Measure]
) -> Dominance | None:
    better_in = []
    for measure in filter(loser.has, measures):
        ours, theirs = winner.by_fold(measure), loser.by_fold(measure)
        if not theirs.keys() <= ours.keys():
            return None
        means = [fmean(values[fold] for fold in theirs) for values in (ours, theirs)]
        if measure is BER:  # An attacker that does worse than blind guessing was unlucky. No more is hidden.
            means = [min(mean, hidden_ber) for mean in means]
        lead = (means[0] - means[1]) * measure.better
        if lead < -TIE:
            return None
        if lead > TIE:
            better_in.append(measure)
    clear_in = tuple(measure for measure in better_in if winner.minus(loser, measure).excludes_zero)
    return Dominance(winner, loser, clear_in) if better_in else None
