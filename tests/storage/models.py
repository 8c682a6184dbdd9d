"""A table with every kind of column, and small fitted models of it."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

import aif360_gansan
import aif360_gansan.sklearn
from aif360_gansan.datasets import from_frame

METHODS = ["GANSan", "JointPercentileEquivalence", "PercentileEquivalence", "SPNAdjustment"]


def staff(n=300, seed=0, missing=True):
    rng = np.random.default_rng(seed)
    male = rng.random(n) < 0.6
    height = rng.normal(np.where(male, 178, 165), 7).round(2)
    kids = rng.binomial(3, np.where(male, 0.3, 0.7))
    pay = rng.normal(3000 + 900 * male, 400).round(-1)
    columns = {
        "job": np.where(rng.random(n) < 0.2 + 0.6 * male, "smith", rng.choice(["clerk", "cook", None], n)),
        "sex": np.where(male, "M", "F"),
        "race": np.where(rng.random(n) < 0.3 + 0.4 * male, "red", "blue"),
        "kids": kids,
        "parent": kids > 0,
        "height": height,
        "span": (height * (1 + 0.03 * male) + rng.normal(0, 1, n)).astype(np.float32),
        "pay": np.where(missing & (rng.random(n) < 0.4 - 0.3 * male), np.nan, pay),
        "shift": rng.integers(1, 4, n),
        "hired": np.where(rng.random(n) < 0.2 + 0.5 * male, "yes", "no"),
    }
    return pd.DataFrame(columns, index=1000 * (seed + 1) + np.arange(n))


def as_dataset(table, **options):
    sides = {"sensitive": ["sex", "race"], "privileged": ["M", "red"]}
    return from_frame(table, label="hired", favorable="yes", **sides | options)


def _quick(name):
    return {"epochs": 1, "discriminator_steps": 1} if name == "GANSan" else {}


@cache
def twin(name, **options):
    """Fitted once and shared between tests, like `transformer`: do not change it."""
    table = staff()
    model = getattr(aif360_gansan.sklearn, name)(**{"prot_attr": "sex", "random_state": 0} | _quick(name) | options)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "GANSan collapsed")
        return model.fit(table.drop(columns="hired"), table["hired"])


@cache
def transformer(name, **options):
    model = getattr(aif360_gansan, name)(**{"sensitive_attribute": "sex", "seed": 0} | _quick(name) | options)
    return model.fit(as_dataset(staff(missing=False)))


def as_records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("index")
