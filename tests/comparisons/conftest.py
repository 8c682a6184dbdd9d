import random

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _generators_put_back():
    """A trial seeds them, which is harmless only in a process of its own."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    yield
    random.setstate(python_state)
    np.random.set_state(numpy_state)  # noqa: NPY002
