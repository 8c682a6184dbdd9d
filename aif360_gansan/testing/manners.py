"""Inputs and global state are left alone, and nothing is printed."""

import io
import logging
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from .promises import check, require, require_same, same
from .subject import Subject


@check()
def leaves_input_alone(subject: Subject) -> None:
    """Fitting and transforming do not change their input."""
    data, untouched = subject.given(subject.train), subject.given(subject.train)
    _fit_transform(subject, data)
    if not subject.takes_datasets:
        require_same(data, untouched, "the DataFrame changed")
        return
    for dataset in (data, untouched):
        dataset.metadata = (set(dataset.metadata), dataset.metadata.get("transformer"))
    changed = [name for name, value in vars(data).items() if not same(value, vars(untouched).get(name))]
    require(not changed, f"it changed {changed}.")


@check()
def leaves_global_state_alone(subject: Subject) -> None:
    """Global random generators, logging and thread settings are left as they were."""
    _ = subject.repaired  # so that the libraries it needs are loaded
    # A draw, so that reseeding as an earlier fit did is a change. It is taken back below.
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.random()
    np.random.random()  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch_state = torch.get_rng_state()
        torch.rand(1)
    try:
        with threadpool_limits(2):  # since code that leaves one thread behind would pass with one
            before = _global_state()
            _fit_transform(subject, subject.given(subject.train))
            after = _global_state()
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
        if torch:
            torch.set_rng_state(torch_state)
    changed = [name for name in before if not same(after[name], before[name])]
    require(not changed, f"it changed {' and '.join(changed)}.")


@check()
def prints_nothing(subject: Subject) -> None:
    """Fitting and transforming a small table print nothing."""
    _ = subject.repaired
    with _captured() as printed:
        _fit_transform(subject, subject.given(subject.train))
    require(not printed.getvalue(), f"it printed {printed.getvalue()[:200]!r}.")


def _fit_transform(subject: Subject, data: Any) -> None:
    model, targets = subject.unfitted(), subject.targets(subject.train)
    if hasattr(model, "fit_transform"):
        model.fit_transform(data, **targets)
    else:
        model.fit(data, **targets)
        model.transform(data)


def _global_state() -> dict[str, Any]:
    state = {
        "Python's generator": random.getstate(),
        "NumPy's generator": np.random.get_state(),  # noqa: NPY002
        "NumPy's error handling": np.geterr(),
        "thread pools": {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
        "logging": (logging.root.level, list(logging.root.handlers), logging.root.manager.disable),
    }
    if torch := sys.modules.get("torch"):
        state["torch's generator"] = torch.get_rng_state().numpy()
        state["torch's settings"] = (torch.get_default_dtype(), torch.is_grad_enabled(), torch.get_num_threads())
    return state


@contextmanager
def _captured() -> Iterator[io.StringIO]:
    """Collect what Python prints, and what compiled code writes to the descriptors behind its back."""
    printed, originals = io.StringIO(), {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with tempfile.TemporaryFile() as file, redirect_stdout(printed), redirect_stderr(printed):
        try:
            for descriptor in originals:
                os.dup2(file.fileno(), descriptor)
            yield printed
        finally:
            for descriptor, original in originals.items():
                os.dup2(original, descriptor)
                os.close(original)
        file.seek(0)
        printed.write(file.read().decode(errors="replace"))
