"""How well the two methods that hide an attribute do so on each real table, by the default audit."""

import pandas as pd
import pytest

from aif360_gansan import GANSan, JointPercentileEquivalence
from aif360_gansan.audit import audit_damage, audit_leakage
from tests.benchmarks.measuring import record
from tests.data import load


def one_split(method, dataset, seed):
    train, test = dataset.split([0.8], shuffle=True, seed=seed)
    repair = method(seed=seed).fit(train)
    fair = repair.transform(test)
    leakage, damage = audit_leakage(repair.transform(train), test=fair, seed=seed), audit_damage(test, fair)
    return {
        "ber": leakage.ber,
        "ber_high": leakage.ber_interval[1],
        "leak_found": leakage.leak_found,
        "changed": damage.categorical_cells_changed,
        "least_changed": damage.least_categorical_cells_changed,
    }


@pytest.mark.parametrize("method", [GANSan, JointPercentileEquivalence])
@pytest.mark.parametrize(("name", "splits"), [("german", 10), ("compas", 3), ("law", 3)])
def test_held_out_rows(benchmark, method, name, splits):
    figures = benchmark.pedantic(lambda: pd.DataFrame(one_split(method, load(name), seed) for seed in range(splits)))
    means = figures.mean()
    record(benchmark, **means)
    assert means["ber"] >= 0.46 or means["ber_high"] >= 0.5
