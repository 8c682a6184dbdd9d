"""The record of a comparison: what run.json and results.csv hold."""

from dataclasses import dataclass
from math import nan
from typing import Any, Literal

from .results import Findings
from .settings import Settings


@dataclass(frozen=True)
class DataSummary:
    """The rows that were compared. Two runs with the same `sha256` had the same ones."""

    rows: int
    available_rows: int
    label: str
    sha256: str


@dataclass(frozen=True)
class Limits:
    """Estimates from the same folds as the methods' figures.

    Attributes:
        hidden_ber: An attacker's balanced error when the rows tell it nothing.
        least_categorical_cells_changed: Changes a row that full independence needs.
        accuracy_at_parity: What per-group thresholds on the unrepaired rows reach with no gap.
        majority_accuracy: What always giving the commonest label reaches.
    """

    hidden_ber: float
    least_categorical_cells_changed: float
    accuracy_at_parity: float
    majority_accuracy: float


@dataclass(frozen=True)
class MethodSheet:
    """What a reader needs to know of a method.

    Attributes:
        name: As in the results, such as `gansan[alpha=0.6]`.
        family: The name that all settings of one sweep share, such as `gansan`.
    """

    name: str
    family: str
    description: str


@dataclass(frozen=True)
class Effort:
    """Where the time of the latest start went.

    Attributes:
        trials: All that the comparison has: one for each method and fold, and for each point of a scaling curve.
        finished: Those that have an outcome, good or bad.
        reused: Those among them that an earlier start had finished.
        overhead_seconds: Wall time in which no method, classifier or attacker ran. NaN unless trials ran one by one.
    """

    trials: int = 0
    finished: int = 0
    reused: int = 0
    seconds: float = nan
    overhead_seconds: float = nan


@dataclass(kw_only=True)
class Run(Findings):
    status: Literal["running", "finished", "interrupted"] = "running"
    started: str
    settings: Settings
    data: DataSummary
    limits: Limits
    environment: dict[str, Any]
    methods: list[MethodSheet]
    effort: Effort = Effort()
