"""Inputs and global state are left alone, and torch is only for fitting."""

import logging
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from tests.contract.cases import METHODS, applicants, as_input, features, fitted_on_applicants, make

APPLY = """
import logging, pickle, sys
import aif360_gansan, aif360_gansan.datasets, aif360_gansan.sklearn
assert not logging.root.handlers, "importing set up logging"
assert "torch" not in sys.modules, "importing loaded torch"
with open(sys.argv[1], "rb") as file:
    outputs = [model.transform(data) for model, data in pickle.load(file)]
assert "torch" not in sys.modules, "transform loaded torch"
with open(sys.argv[1], "wb") as file:
    pickle.dump(outputs, file)
"""


def global_state():
    return {
        "random": random.getstate(),
        "numpy": np.random.get_state(),  # noqa: NPY002
        "numpy errors": np.geterr(),
        "torch": (torch.get_rng_state().numpy(), torch.get_default_dtype(), torch.is_grad_enabled()),
        "torch threads": torch.get_num_threads(),
        "threads": {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
        "logging": (logging.root.level, list(logging.root.handlers), logging.root.manager.disable),
    }


def test_fit_transform_is_quiet_and_leaves_its_input_and_global_state_alone(method, capfd):
    fitted_on_applicants(method)  # so that the libraries it needs are loaded
    data, untouched = as_input(method, applicants()), as_input(method, applicants())
    with threadpool_limits(2):  # since code that leaves one thread behind would pass with one
        before = global_state()
        repaired = make(method).fit_transform(data)
        np.testing.assert_equal(global_state(), before)
    assert capfd.readouterr() == ("", "")
    if isinstance(data, pd.DataFrame):
        pd.testing.assert_frame_equal(data, untouched)
    else:
        assert data == untouched
        assert data.metadata.keys() == untouched.metadata.keys()
        assert data.metadata["transformer"] == untouched.metadata["transformer"]
        assert (repaired.metadata["previous"], "df" in repaired.metadata["params"]) == ([], False)


def test_another_process_imports_silently_and_transforms_alike_without_torch(tmp_path):
    jobs = [(fitted_on_applicants(method), as_input(method, applicants(seed=1))) for method in METHODS]
    exchange = tmp_path / "exchange.pickle"
    exchange.write_bytes(pickle.dumps(jobs))
    done = subprocess.run([sys.executable, "-c", APPLY, exchange], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    for (model, data), output in zip(jobs, pickle.loads(exchange.read_bytes()), strict=True):
        pd.testing.assert_frame_equal(features(output), features(model.transform(data)), check_exact=True)
