"""What every kind of trial has."""

import contextlib
import random
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from aif360.datasets import BinaryLabelDataset

from aif360_gansan.datasets import from_frame

from ..data import Fold, stratified_sample
from ..entrants import Entrant
from ..errors import shortened
from ..results import Findings, Status
from ..settings import Settings
from .building import build
from .subject import Subject

WARM_UP_ROWS = 100
FOR_DEVELOPERS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning)


@dataclass(frozen=True)
class Trial:
    """A piece of work that a worker process does alone."""

    entrant: Entrant
    fold: Fold
    settings: Settings

    # The settings, beside the rows and the method, on which its findings depend.
    depends_on: ClassVar[tuple[str, ...]] = ("seed", "repeats", "threads")

    @property
    def place(self) -> str:
        """What sets it apart from the method's other trials."""
        raise NotImplementedError

    def run(self) -> Findings:
        raise NotImplementedError

    def without_figures(self, status: Status, reason: str) -> Findings:
        """The records that stand for it when it has not succeeded."""
        raise NotImplementedError

    @property
    def shared_imports(self) -> list[str]:
        """Modules worth loading once for all trials. The user's own are not: they might crash the loader."""
        method = self.entrant.method
        own = [method.target.partition(":")[0]] if self.entrant.built_in else []
        # torch's optimisers import its compiler on first use.
        return [type(self).__module__, *own, *(["torch", "torch._dynamo"] if method.uses_torch else [])]

    def warm_up(self) -> None:
        """Run the method on a few rows, so that imports and first-call costs stay out of its times."""
        sensitive = self.fold.sensitive
        # A method that is really broken fails again in the trial itself, where the reason is recorded.
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Only a built-in method is known not to depend on the table's columns. LFR is slow on wide ones.
            rows = _made_up_rows(sensitive) if self.entrant.built_in else self.fold.train()
            rows = stratified_sample(rows, sensitive, WARM_UP_ROWS, self.settings.seed)
            subject = self.new_subject(rows, **self.entrant.method.warm_up_options)
            subject.fit(rows)
            subject.for_training(rows)

    def new_subject(self, rows: BinaryLabelDataset | None = None, **overrides: Any) -> Subject:
        # For a user's method that draws from the global generators.
        random.seed(self.settings.seed)
        np.random.seed(self.settings.seed)  # noqa: NPY002
        if not self.entrant.built_in and (torch := sys.modules.get("torch")):
            torch.manual_seed(self.settings.seed)
        options, dataset = self.entrant.options | overrides, self.fold.dataset if rows is None else rows
        return Subject(build(self.entrant.method.target, options, dataset, self.fold.sensitive, self.settings.seed))


@contextlib.contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """A list that holds, once the block ends, each different warning that a user could act on."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for category in FOR_DEVELOPERS:
            warnings.simplefilter("ignore", category)
        try:
            yield messages
        finally:
            messages.extend(dict.fromkeys(shortened(str(each.message)) for each in caught))


def _made_up_rows(sensitive: str) -> BinaryLabelDataset:
    rng, size = np.random.default_rng(0), 60
    kind, label, amount = (f"{sensitive} {word}" for word in ("kind", "label", "amount"))
    frame = pd.DataFrame({column: rng.choice(["a", "b"], size) for column in (sensitive, kind, label)})
    frame[amount] = rng.normal(size=size)
    return from_frame(frame, label=label, favorable="a", sensitive=sensitive, privileged="a")
