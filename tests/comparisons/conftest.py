import random
import sys

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _generators_put_back():
    """A trial seeds them, which is harmless only in a process of its own."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    torch = sys.modules.get("torch")
    torch_state = torch and torch.get_rng_state()
    yield
    if torch:
        torch.set_rng_state(torch_state)
    random.setstate(python_state)
    np.random.set_state(numpy_state)  # noqa: NPY002
