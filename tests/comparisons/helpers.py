"""Small tables, made-up runs and misbehaving methods for the harness's tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aif360_gansan.datasets import from_frame
from comparisons.baselines.unaware import Unaware
from comparisons.catalog import METHODS, Method
from comparisons.environment import describe_environment
from comparisons.limits import Limits
from comparisons.results import Result, Status
from comparisons.run import DataSummary, Run
from comparisons.settings import Settings
from comparisons.summary import MEASURES

HOSTILE_TEXT = '<script>alert("x")</script> [bold]$a_b$ :smile:'


def settings(**changes):
    return replace(
        Settings(dataset="german", sensitive="sex", methods=("unaware",), folds=2, seed=0, rows=None), **changes
    )


def loans(rows=400, seed=0):
    """Unscaled features, labels coded 1 and 2, and a first protected attribute that is not the one to hide."""
    rng = np.random.default_rng(seed)
    male, merit = rng.random(rows) < 0.6, rng.normal(size=rows)
    frame = pd.DataFrame(
        {
            "race": rng.integers(2, size=rows),
            "income": 50_000 + 9_000 * merit,
            "sex": np.where(male, "M", "F"),
            "height": 165 + 13 * male + rng.normal(0, 5, rows),
            "job": np.where(rng.random(rows) < 0.2 + 0.5 * male, "cook", "clerk"),
            "credit": np.where(merit + rng.normal(0, 0.3, rows) > 0, 1, 2),
        }
    )
    return from_frame(frame, label="credit", favorable=1, sensitive=["race", "sex"], privileged=[1, "M"])


def result(method, fold=1, **figures):
    usual = {measure.column: 0.1 for measure in MEASURES} | {"ber": 0.2, "accuracy": 0.8}
    return Result(method=method, fold=fold, status=Status.OK, **usual | figures)


def failure(method, reason, fold=1):
    return Result(method=method, fold=fold, status=Status.FAILED, reason=reason)


def made_up_run(*results):
    return Run(
        status="finished",
        started="2020-01-01T00:00:00+00:00",
        settings=settings(methods=tuple(dict.fromkeys(each.method for each in results)) or ("unaware",)),
        data=DataSummary(rows=1000, available_rows=1000, label="credit", sha256="0"),
        limits=Limits(
            hidden_ber=0.5, least_categorical_cells_changed=0.4, accuracy_at_parity=0.85, majority_accuracy=0.7
        ),
        environment=describe_environment(),
        results=list(results),
    )


def offer(monkeypatch, name, **overrides):
    """Put a method in the catalogue that acts as `unaware` does but for `overrides`."""
    monkeypatch.setitem(globals(), name, type(name, (Unaware,), overrides))
    monkeypatch.setitem(METHODS, name, Method(f"{__name__}:{name}", "Made for a test."))
