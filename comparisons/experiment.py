"""A whole comparison: every method on every fold."""

import hashlib
from datetime import datetime, timezone

from aif360.datasets import BinaryLabelDataset

from .data import Fold, load, make_folds, sample
from .environment import describe_environment
from .interrupts import insistent_ctrl_c
from .limits import estimate_limits
from .progress import Progress
from .report import render_report
from .run import DataSummary, Run
from .settings import Settings
from .store import Store
from .trial import run_trial, warm_up


def compare(settings: Settings, store: Store, progress: Progress) -> Run:
    """Run the comparison and store each result as it comes. After Ctrl-C, report on what has finished."""
    whole = load(settings)
    dataset = sample(whole, settings)
    folds = make_folds(dataset, settings)
    with progress.working(f"Estimating the limits of {settings.dataset}"):
        limits = estimate_limits(folds, settings.sensitive, settings.seed)
    run = Run(
        started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        settings=settings,
        data=_describe(dataset, available_rows=len(whole.labels)),
        limits=limits,
        environment=describe_environment(),
    )
    if store.holds_a_run:
        progress.say(f"Replacing the earlier comparison in {store.folder}.")
    store.start(run)
    progress.started(run)
    try:
        with insistent_ctrl_c():
            _run_trials(run, folds, store, progress)
        run.status = "finished"
    except KeyboardInterrupt:
        run.status = "interrupted"
    store.save(run)
    store.save_report(render_report(run))
    return run


def _run_trials(run: Run, folds: list[Fold], store: Store, progress: Progress) -> None:
    for name in run.settings.methods:
        with progress.loading(name):
            warm_up(name)
        run.environment = describe_environment()  # The method may have loaded another thread pool.
        for fold in folds:
            with progress.working(f"{name}, fold {fold.number} of {len(folds)}"):
                run.results.append(run_trial(name, fold, run.settings.sensitive, run.settings.seed))
                store.save(run)
            progress.finished_trial(run)


def _describe(dataset: BinaryLabelDataset, available_rows: int) -> DataSummary:
    digest = hashlib.sha256("\0".join([*dataset.feature_names, *dataset.instance_names]).encode())
    for array in (dataset.features, dataset.labels, dataset.instance_weights):
        digest.update(array.astype("<f8").tobytes())
    return DataSummary(len(dataset.labels), available_rows, dataset.label_names[0], digest.hexdigest())
