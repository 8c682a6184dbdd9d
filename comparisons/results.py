"""One row of results.csv."""

from dataclasses import dataclass
from enum import Enum
from math import nan


class Status(str, Enum):
    OK = "ok"
    FAILED = "failed"


class Mark(str, Enum):
    """A caveat that goes wherever a result's figures go."""

    REFITTED = "refitted-on-test"
    RELABELLED = "relabelled-train"
    COLLAPSED = "collapsed"


MARK_NOTES = {
    Mark.REFITTED: "Refitted on the test rows, since it cannot apply a learned repair to new ones.",
    Mark.RELABELLED: "Rewrote the training labels that the classifier learned from. Scores use the original labels.",
    Mark.COLLAPSED: "In at least one fold the classifier gave all test rows one class, which closes every gap.",
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """A method's figures on one fold. The fields are the stored columns: add to them, never change them."""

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
