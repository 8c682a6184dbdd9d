"""What trials measure. The fields are stored under these names: add to them, never change them."""

from dataclasses import dataclass, field
from enum import Enum
from math import nan


class Status(str, Enum):
    OK = "ok"
    FAILED = "failed"  # it raised an error
    CRASHED = "crashed"  # its process died
    TIMED_OUT = "timed-out"
    UNAVAILABLE = "unavailable"  # a package that it needs is not installed
    NOT_APPLICABLE = "not-applicable"  # the scenario means nothing for this kind of method


class Mark(str, Enum):
    """A caveat that goes wherever a result's figures go."""

    SAW_TEST_LABELS = "saw-test-labels"
    REFITTED = "refitted-on-test"
    RELABELLED = "relabelled-train"
    RELABELLED_TEST = "relabelled-test"
    GENERATED = "generated"
    COLLAPSED = "collapsed"


MARK_NOTES = {
    Mark.SAW_TEST_LABELS: "Was given the test rows' labels, so its accuracy may only show that it passed them on.",
    Mark.REFITTED: "Refitted on the test rows, since it cannot apply a learned repair to new ones.",
    Mark.RELABELLED: "Rewrote the training labels that the classifier learned from.",
    Mark.RELABELLED_TEST: "Scored against labels that the method itself wrote, not the original ones.",
    Mark.GENERATED: "Makes up rows and repairs nobody's own. Its BER is that of the made-up rows.",
    Mark.COLLAPSED: "In at least one fold the classifier gave all test rows one class, which closes every gap.",
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """A row of results.csv. A measure that has no meaning for the method or the scenario is NaN.

    The times and the memory are the trial's, so they repeat in each of its rows.
    """

    method: str
    fold: int
    classifier: str = "gb"
    scenario: str = "default"
    status: Status
    accuracy: float = nan
    demographic_parity: float = nan
    equalized_odds_favorable: float = nan
    equalized_odds_unfavorable: float = nan
    ber: float = nan
    ber_low: float = nan
    ber_high: float = nan
    cells_changed: float = nan
    categorical_cells_changed: float = nan
    fidelity: float = nan
    fit_seconds: float = nan
    transform_seconds: float = nan
    marks: tuple[Mark, ...] = ()
    reason: str = ""
    warnings: str = ""
    parameters: str = ""
    sensitive_accuracy: float = nan
    diversity: float = nan
    decisions_shifted: float = nan
    agreement_with_original: float = nan
    agreement_with_repaired: float = nan
    validation_accuracy: float = nan
    validation_demographic_parity: float = nan
    validation_ber: float = nan
    validation_fidelity: float = nan
    fit_cpu_seconds: float = nan
    transform_cpu_seconds: float = nan
    one_row_seconds: float = nan
    peak_memory_mb: float = nan
    timing_spread: float = nan
    shared_cores: bool = False
    machine: str = ""


@dataclass(frozen=True, kw_only=True)
class ColumnDamage:
    """The share of a column's test cells that a method changed, and for a category the least possible."""

    method: str
    fold: int
    column: str
    changed: float
    least_changed: float = nan


@dataclass(frozen=True, kw_only=True)
class Attack:
    """One attacker's figures, of which a Result has the best."""

    method: str
    fold: int
    scenario: str
    attacker: str
    ber: float
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class ScalingPoint:
    """A method's cost on a part of the table. `axis` is "rows" or "columns", and `size` how many it had."""

    method: str
    axis: str
    size: int
    status: Status
    reason: str = ""
    fit_seconds: float = nan
    transform_seconds: float = nan
    peak_memory_mb: float = nan
    shared_cores: bool = False


@dataclass(kw_only=True)
class Findings:
    """The records of one trial, or of many."""

    results: list[Result] = field(default_factory=list)
    damage: list[ColumnDamage] = field(default_factory=list)
    attacks: list[Attack] = field(default_factory=list)
    scaling: list[ScalingPoint] = field(default_factory=list)
