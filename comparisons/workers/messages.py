"""What passes between the harness and a worker. It travels through pipes, and is never stored as a pickle."""

import os
import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..pickling import Pickler
from ..results import Findings, Status

if TYPE_CHECKING:
    from ..trials.base import Trial


@dataclass(frozen=True)
class Request:
    """A trial to run. It stays packed until it is in its own process, where unpacking may fail without harm."""

    packed_trial: bytes
    shared_imports: list[str]
    search_path: list[str]
    time_limit: float
    threads: int

    @classmethod
    def to_run(cls, trial: "Trial") -> "Request":
        search_path = [os.path.abspath(folder) for folder in sys.path]  # noqa: PTH100
        limits = trial.settings.time_limit, trial.settings.threads
        return cls(Pickler.dumps(trial), trial.shared_imports, search_path, *limits)


@dataclass(frozen=True)
class Reply:
    """How a trial ended.

    Attributes:
        seconds: The wall time of its own work, without its start and warm-up.
        code: A digest of each package that it imported beyond the shared ones.
    """

    status: Status
    reason: str = ""
    traceback: str = ""
    findings: Findings | None = None
    seconds: float = 0.0
    environment: dict[str, Any] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
