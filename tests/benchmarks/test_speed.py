"""The methods' time and memory on Adult, each beside its baseline in the same run."""

import tracemalloc
from itertools import islice

import numpy as np
import pandas as pd
import pytest
import torch
from aif360.algorithms.preprocessing import DisparateImpactRemover

import aif360_gansan.sklearn
from aif360_gansan import GANSan, JointPercentileEquivalence, PercentileEquivalence, SPNAdjustment
from aif360_gansan.datasets import to_frame
from aif360_gansan.methods.gansan.paper import PaperTrainer
from tests.benchmarks.measuring import in_own_process, long_adult, record, timed
from tests.data import load
from tests.methods.tables import as_table

DIRECT = [PercentileEquivalence, SPNAdjustment, JointPercentileEquivalence]
ROUNDS = 3


def repair(method, dataset):
    return method(sensitive_attribute="sex", seed=0).fit_transform(dataset)


def test_beside_dirm(benchmark):
    adult, dirm = load("adult"), DisparateImpactRemover(sensitive_attribute="sex")

    def one_round():
        own = {method.__name__: timed(repair, method, adult)[1] for method in DIRECT}
        return own | {"dirm": timed(dirm.fit_transform, adult)[1]}

    seconds = benchmark.pedantic(lambda: pd.DataFrame(one_round() for _ in range(ROUNDS))).median()
    record(benchmark, **seconds.add_suffix("_s"), **(seconds["dirm"] / seconds.drop("dirm")).add_suffix("_speed_up"))


@pytest.mark.parametrize("method", DIRECT)
def test_ten_times_the_rows(benchmark, method):
    def cost(n_rows):
        dataset = long_adult(n_rows)
        seconds = np.median([timed(repair, method, dataset)[1] for _ in range(ROUNDS)])
        tracemalloc.start()
        repair(method, dataset)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([seconds, peak])

    time_growth, memory_growth = benchmark.pedantic(lambda: cost(452_220) / cost(45_222))
    record(benchmark, time_growth=time_growth, memory_growth=memory_growth)
    assert memory_growth <= 12


def test_gansan_beside_the_papers_recipe(benchmark):
    """The paper's time is extrapolated from 20 steps on each side of the fit, and leaves its validation out."""
    rows = to_frame(load("adult").split([0.8], shuffle=True, seed=0)[0])
    labels, twin = rows.pop("income"), aif360_gansan.sklearn.GANSan
    table = as_table(rows.assign(sex=rows["sex"].astype(str).str[0]))
    plan = twin(recipe="paper")._plan(len(table), seed=0)
    paper = PaperTrainer(table, plan, torch.device("cpu"), np.random.default_rng(0))
    steps = paper.train_epoch(0, np.random.default_rng(0))
    next(steps)

    before = timed(list, islice(steps, 20))[1]
    seconds = benchmark.pedantic(timed, (twin(prot_attr="sex", random_state=0, device="cpu").fit, rows, labels))[1]
    paper_seconds = (before + timed(list, islice(steps, 20))[1]) / 40 * paper.steps * plan.epochs
    record(benchmark, fast_s=seconds, paper_s=paper_seconds, speed_up=paper_seconds / seconds)


def sanitize_adult():
    return timed(repair, GANSan, load("adult"))[1]


def sanitize_a_million_rows():
    return timed(repair, GANSan, long_adult(1_000_000))[1]


@pytest.mark.parametrize(("job", "most_bytes"), [(sanitize_adult, 1.5e9), (sanitize_a_million_rows, 8e9)])
def test_gansan_memory(benchmark, job, most_bytes):
    seconds, peak = benchmark.pedantic(in_own_process, (job,))
    record(benchmark, cpu_s=seconds, peak_gb=peak / 1e9)
    assert peak < most_bytes
