"""Datasets made by AIF360's own classes, which read from a folder inside its installation."""

from functools import cache
from pathlib import Path

import aif360.datasets
import pandas as pd
import pytest

from tests.data import data_file

# With lists in place of these functions the classes crash on pandas 3.
OPTIONS = {
    "adult": {
        "favorable_classes": lambda income: income.startswith(">50K"),
        "privileged_classes": [lambda race: race == "White", lambda sex: sex == "Male"],
    },
    "german": {"privileged_classes": [lambda sex: sex == "male", lambda age: age > 25]},
    "compas": {"privileged_classes": [lambda sex: sex == "Female", lambda race: race == "Caucasian"]},
}


@cache
def load_native(name):
    """AdultDataset, GermanDataset or CompasDataset, shared between tests: do not change it."""
    read_csv = pd.read_csv

    def read_from_data_folder(path, **options):
        return read_csv(data_file(f"{name}/{Path(path).name}"), **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pd, "read_csv", read_from_data_folder)
        return getattr(aif360.datasets, f"{name.title()}Dataset")(**OPTIONS[name])
