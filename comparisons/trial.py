"""One method on one fold."""

import contextlib
import warnings
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from aif360_gansan.datasets import from_frame

from .catalog import METHODS
from .data import Fold
from .results import Mark, Result, Status
from .scoring import decide, score_damage, score_decisions, score_leakage


def warm_up(name: str) -> None:
    """Run the method on a made-up table, so that imports and first-call costs stay out of its times."""
    rng, size = np.random.default_rng(0), 60
    frame = pd.DataFrame({column: rng.choice(["a", "b"], size) for column in ("group", "kind", "label")})
    frame["amount"] = rng.normal(size=size)
    dataset = from_frame(frame, label="label", favorable="a", sensitive="group", privileged="a")
    method = METHODS[name]
    # A method that is really broken fails again in its trials, where the reason is recorded.
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        method.build("group", 0, **method.warm_up_options).fit(dataset).transform(dataset)


def run_trial(name: str, fold: Fold, sensitive: str, seed: int) -> Result:
    """The method's figures, or the reason why it has none. Its warnings are recorded too."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for for_developers in (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning):
            warnings.simplefilter("ignore", for_developers)
        try:
            result = _measure(name, fold, sensitive, seed)
        except Exception as error:
            reason = _one_line(f"{type(error).__name__}: {error}")
            result = Result(method=name, fold=fold.number, status=Status.FAILED, reason=reason)
    return replace(result, warnings=" | ".join(dict.fromkeys(_one_line(str(each.message)) for each in caught)))


def _measure(name: str, fold: Fold, sensitive: str, seed: int) -> Result:
    transformer = METHODS[name].build(sensitive, seed)
    to_fit, to_repair = fold.train(), (fold.train(), fold.unlabelled_test())
    started = perf_counter()
    transformer.fit(to_fit)
    fitted = perf_counter()
    train, test = (transformer.transform(part) for part in to_repair)
    finished = perf_counter()

    original = fold.test()
    decisions = decide(train, test, sensitive, seed)
    figures: dict[str, Any] = score_decisions(decisions, original, sensitive)
    figures |= score_leakage(train, test, sensitive, seed) | score_damage(original, test, sensitive)
    seen = {
        Mark.RELABELLED: not np.array_equal(train.labels, fold.train().labels),
        Mark.COLLAPSED: np.ptp(decisions) == 0,
    }
    return Result(
        method=name,
        fold=fold.number,
        status=Status.OK,
        fit_seconds=fitted - started,
        transform_seconds=finished - fitted,
        marks=(*METHODS[name].marks, *(mark for mark, holds in seen.items() if holds)),
        **figures,
    )


def _one_line(text: str) -> str:
    """Also free of control characters, which a terminal would act on."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())
