"""What a method costs: time and memory, with nothing else on the clock."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from math import nan
from statistics import median
from time import perf_counter, process_time

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..data import take
from .memory import PeakMemory
from .subject import Subject

MOST_SINGLE_ROWS, FEWEST_SINGLE_ROWS, SECONDS_FOR_SINGLE_ROWS = 25, 3, 0.25


@dataclass(frozen=True)
class Timed:
    """The first of a method's timed runs, and the figures of all, under their names in the results."""

    subject: Subject
    outputs: list[BinaryLabelDataset]
    figures: dict[str, float]


def time_method(
    new_subject: Callable[[], Subject], train: BinaryLabelDataset, new_rows: BinaryLabelDataset | None, repeats: int
) -> Timed:
    """Fit on `train`, then transform it and any `new_rows`. Times are medians over the repeats."""
    first = _time_once(new_subject(), train, new_rows)
    runs = [first.figures, *(_time_once(new_subject(), train, new_rows).figures for _ in range(repeats - 1))]
    figures = {name: median(run[name] for run in runs) for name in first.figures}
    totals = [run["fit_seconds"] + run["transform_seconds"] for run in runs]
    figures["timing_spread"] = (max(totals) - min(totals)) / median(totals) if repeats > 1 else nan
    # Later runs reuse memory that the first has freed.
    figures["peak_memory_mb"] = first.figures["peak_memory_mb"]
    return Timed(first.subject, first.outputs, figures)


def one_row_seconds(subject: Subject, rows: BinaryLabelDataset) -> float:
    """The median time to handle a dataset of one row, or NaN if the method cannot."""
    if not subject.handles_one_row:
        return nan
    times: list[float] = []
    for position in range(min(MOST_SINGLE_ROWS, len(rows.labels))):
        row, started = take(rows, np.array([position])), perf_counter()
        try:
            subject.for_new_rows(row)
        except Exception as error:
            warnings.warn(f"It cannot handle a single row: {type(error).__name__}: {error}", stacklevel=1)
            return nan
        times.append(perf_counter() - started)
        if len(times) >= FEWEST_SINGLE_ROWS and sum(times) > SECONDS_FOR_SINGLE_ROWS:
            break
    return median(times)


def _time_once(subject: Subject, train: BinaryLabelDataset, new_rows: BinaryLabelDataset | None) -> Timed:
    # Copies, since a method may write to what it is given.
    to_fit, to_repair = _copy(train), _copy(train)
    to_apply = [] if new_rows is None else [_copy(new_rows)]
    memory = PeakMemory()
    started = _clocks()
    subject.fit(to_fit)
    fitted = _clocks()
    outputs = [subject.for_training(to_repair), *map(subject.for_new_rows, to_apply)]
    finished = _clocks()
    figures = {"peak_memory_mb": memory.rise_mb()}
    for step, (wall, cpu) in {"fit": fitted - started, "transform": finished - fitted}.items():
        figures |= {f"{step}_seconds": float(wall), f"{step}_cpu_seconds": float(cpu)}
    return Timed(subject, outputs, figures)


def _copy(dataset: BinaryLabelDataset) -> BinaryLabelDataset:
    return take(dataset, np.arange(len(dataset.labels)))


def _clocks() -> np.ndarray:
    return np.array([perf_counter(), process_time()])
