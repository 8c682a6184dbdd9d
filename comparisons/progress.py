"""Telling the user how far a comparison has come."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import rich.progress
from rich.console import Console

from .catalog import METHODS
from .results import Status
from .run import Run


class Progress:
    """A line on stderr for each finished trial and, on a terminal, a clock for the one under way."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    @contextmanager
    def working(self, task: str) -> Iterator[None]:
        if not self._console.is_terminal:
            yield
            return
        columns = rich.progress.TextColumn("{task.description}", markup=False), rich.progress.TimeElapsedColumn()
        # Redrawing takes time from the method being timed, so it is done seldom.
        with rich.progress.Progress(*columns, console=self._console, transient=True, refresh_per_second=1) as clock:
            clock.add_task(task, total=None)
            yield

    def loading(self, method: str) -> AbstractContextManager[None]:
        if notice := METHODS[method].notice:
            self.say(notice)
        return self.working(f"Loading {method}")

    def started(self, run: Run) -> None:
        self.say(f"Comparing {', '.join(run.settings.methods)} on {run.data.rows:,} rows of {run.settings.dataset}.")

    def finished_trial(self, run: Run) -> None:
        result, total = run.results[-1], len(run.settings.methods) * run.settings.folds
        outcome = f"failed: {result.reason}"
        if result.status is Status.OK:
            seconds = result.fit_seconds + result.transform_seconds
            outcome = f"BER {result.ber:.3f}, accuracy {result.accuracy:.3f}, {seconds:.2f} s"
        self.say(f"[{len(run.results)}/{total}] {result.method}, fold {result.fold}: {outcome}")
