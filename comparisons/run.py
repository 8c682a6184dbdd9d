"""The record of a comparison: what run.json and results.csv hold."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .limits import Limits
from .results import Result
from .settings import Settings


@dataclass(frozen=True)
class DataSummary:
    """The rows that were compared. Two runs with the same `sha256` had the same ones."""

    rows: int
    available_rows: int
    label: str
    sha256: str


@dataclass(kw_only=True)
class Run:
    status: Literal["running", "finished", "interrupted"] = "running"
    started: str
    settings: Settings
    data: DataSummary
    limits: Limits
    environment: dict[str, Any]
    results: list[Result] = field(default_factory=list)
