"""Clocks and scales for the benchmarks. Each figure is printed and kept in `extra_info`."""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.data import load


def timed(function, *args, **options):
    """The result, and the CPU seconds it took."""
    start = time.process_time()
    return function(*args, **options), time.process_time() - start


def record(benchmark, **figures):
    benchmark.extra_info.update(figures)
    print(f"\n{benchmark.name}:", ", ".join(f"{name} {value:.4g}" for name, value in figures.items()))


def in_own_process(function):
    """The result, and the peak bytes of a fresh process that imported, loaded and did all it needed."""
    pytest.importorskip("resource")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function).result()


def _with_peak(function):
    import resource

    result = function()
    if sys.platform == "darwin":
        return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, ru_maxrss starts from the parent's peak.
    return result, 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def long_adult(n_rows):
    """Adult over and over, with jitter."""
    adult = load("adult")
    large = adult.subset(np.arange(n_rows) % len(adult.labels))
    numbers = [adult.feature_names.index(name) for name in ("age", "fnlwgt")]
    large.features[:, numbers] += np.random.default_rng(0).integers(0, [3, 5000], (n_rows, 2))
    large.instance_names = [str(row) for row in range(n_rows)]
    return large
