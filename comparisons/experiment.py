"""A whole comparison: every method on every fold."""

import contextlib
from dataclasses import replace
from datetime import datetime, timezone
from math import nan
from time import perf_counter
from typing import Any

from threadpoolctl import threadpool_limits

from .data import Fold, make_folds, sample
from .entrants import Entrant
from .environment import describe_environment
from .fingerprints import dataset_digest
from .ledger import Ledger
from .limits import estimate_limits
from .progress import Progress
from .records import KINDS
from .results import Status
from .run import DataSummary, Effort, Limits, MethodSheet, Run
from .selection import add_chosen_settings
from .settings import Settings
from .sources import load_data
from .store import Store
from .trials.base import Trial, collected_warnings
from .trials.fold_trial import FoldTrial
from .trials.scaling_trial import scaling_trials
from .workers.cluster import ClusterPool
from .workers.local import LocalPool
from .workers.messages import Reply


class Experiment:
    """Checks and prepares everything when it is made, and writes nothing until `run`."""

    def __init__(self, data: Any, settings: Settings, entrants: list[Entrant], progress: Progress) -> None:
        self._began, self._working_seconds = perf_counter(), 0.0
        with collected_warnings() as messages:
            whole, sensitive = load_data(data, settings)
        for message in messages:
            progress.warn(message)
        self._settings = settings = replace(settings, sensitive=sensitive)
        dataset = sample(whole, sensitive, settings)
        self._data = DataSummary(len(dataset.labels), len(whole.labels), whole.label_names[0], dataset_digest(dataset))
        self._folds = make_folds(dataset, sensitive, settings)
        self._trials = _plan(entrants, self._folds, settings)
        self._sheets = [MethodSheet(each.name, each.family, each.method.description) for each in entrants]
        self._progress = progress
        self._replies: dict[int, Reply] = {}

    def run(self, store: Store, *, fresh: bool) -> Run:
        """Store each result as it comes. After Ctrl-C, give what has finished."""
        settings, ledger = self._settings, Ledger(store, self._folds, fresh=fresh)
        pool = ClusterPool(settings.scheduler) if settings.scheduler else LocalPool(settings.jobs)
        with contextlib.closing(pool):
            for trial in self._trials:
                ledger.key(trial)  # Refuses a method that no worker could be sent.
            with store.claimed():
                return self._run(store, ledger, pool)

    def _run(self, store: Store, ledger: Ledger, pool: LocalPool | ClusterPool) -> Run:
        self._replies = {id(trial): reply for trial in self._trials if (reply := ledger.recall(trial))}
        pending = [trial for trial in self._trials if id(trial) not in self._replies]
        shared_cores = min(pool.size, len(pending)) > 1
        run = Run(
            started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            settings=self._settings,
            data=self._data,
            limits=ledger.limits(self._settings.seed, self._estimate_limits),
            environment=describe_environment(),
            methods=self._sheets,
            effort=Effort(reused=len(self._replies)),
        )
        store.start(self._gather(run, shared_cores))
        self._progress.started(run, pending)
        if pending and isinstance(pool, ClusterPool) and pool.is_empty:
            self._progress.warn("The cluster has no workers. The trials wait until one joins.")
        try:
            with self._progress.working("Running trials"):
                for trial, reply in pool.run(pending):
                    self._replies[id(trial)] = reply = ledger.keep(trial, reply, shared_cores=shared_cores)
                    self._working_seconds += reply.seconds
                    store.save(self._gather(run, shared_cores))
                    self._progress.finished(run, trial, reply)
            run.status = "finished"
        except KeyboardInterrupt:
            run.status = "interrupted"
        store.save(self._gather(run, shared_cores))
        return run

    def _estimate_limits(self) -> Limits:
        started = perf_counter()
        with self._progress.working("Estimating the limits"), threadpool_limits(self._settings.threads):
            limits = estimate_limits(self._folds, self._settings.seed)
        self._working_seconds += perf_counter() - started
        return limits

    def _gather(self, run: Run, shared_cores: bool) -> Run:
        """Put the findings so far in the run, in the order of the plan, whichever finished first."""
        replies = [self._replies[id(trial)] for trial in self._trials if id(trial) in self._replies]
        for kind in KINDS:
            setattr(run, kind, [record for reply in replies for record in getattr(reply.findings, kind)])
        run.methods = add_chosen_settings(run, self._sheets, run.limits.hidden_ber)
        # A worker's, since its threads, and on a cluster its hardware, are not this process's.
        seen = [reply.environment for reply in replies if reply.status is Status.OK]
        run.environment = max(seen, key=lambda each: len(each["hardware"]), default=run.environment)
        seconds = perf_counter() - self._began
        overhead = nan if shared_cores else seconds - self._working_seconds
        run.effort = Effort(len(self._trials), len(replies), run.effort.reused, seconds, overhead)
        return run


def _plan(entrants: list[Entrant], folds: list[Fold], settings: Settings) -> list[Trial]:
    trials: list[Trial] = [FoldTrial(entrant, fold, settings) for entrant in entrants for fold in folds]
    if settings.scaling:
        trials += [trial for entrant in entrants for trial in scaling_trials(entrant, folds[0], settings)]
    return trials
