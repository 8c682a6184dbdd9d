"""The benchmark tables.

Each loader looks in `data_home`, in the folder that `AIF360_GANSAN_DATA` names, in AIF360's data
folder and among BlackBoxAuditing's copies, and only then downloads. In every dataset a sensitive
attribute is 1 for the privileged group and 0 for the rest.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from aif360.datasets import BinaryLabelDataset

from ..table.layout import as_names
from ..table.messages import listing
from . import german_codes
from .encode import from_frame
from .sources import DataHome, Source

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases/"
ADULT_TRAIN = Source(
    "adult", "adult.data", UCI + "adult/",
    "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d", "adult.csv",
)  # fmt: skip
ADULT_TEST = Source(
    "adult", "adult.test", UCI + "adult/",
    "a2a9044bc167a35b2361efbabec64e89d69ce82d9790d2980119aac5fd7e9c05", "adult.test.csv",
)  # fmt: skip
GERMAN = Source(
    "german", "german.data", UCI + "statlog/german/",
    "b21f3d81db8071257d5ff1deaeba1fd4303b62712e6fcc9715c7a86202cb5871", "german_categorical.csv",
)  # fmt: skip
COMPAS = Source(
    "compas", "compas-scores-two-years.csv",
    "https://raw.githubusercontent.com/propublica/compas-analysis/bafff5da3f2e45eca6c2d5055faad269defd135a/",
    "c451db85908b2f7fef1d83203bedf6b71ecda0d5af468d82ae62178f91d0cc7d",
)  # fmt: skip
LAW = Source("law", "law_data.csv")

ADULT_COLUMNS = [
    "age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation", "relationship",
    "race", "sex", "capital-gain", "capital-loss", "hours-per-week", "native-country", "income",
]  # fmt: skip
COMPAS_COLUMNS = [
    "sex", "age", "age_cat", "race", "juv_fel_count", "juv_misd_count", "juv_other_count", "priors_count",
    "c_charge_degree", "c_charge_desc", "two_year_recid",
]  # fmt: skip
LAW_COLUMNS = ["race", "sex", "LSAT", "UGPA", "region_first", "first_pf"]

Attributes = str | Sequence[str]


def load_adult(*, sensitive: Attributes = "sex", data_home: DataHome = None) -> BinaryLabelDataset:
    """Adult (Becker and Kohavi, UCI): the 45,222 complete rows and 15 attributes. Needs no network.

    Args:
        sensitive: "sex" (privileged: Male), "race" (White), or both.
        data_home: A folder holding `adult.data` and `adult.test`, directly or under `adult/`.
    """
    sides = _sides(sensitive, {"sex": ("Male", "Female"), "race": ("White", "Non-white")})
    parts = [_read(source, data_home, _read_adult, n) for source, n in [(ADULT_TRAIN, 32561), (ADULT_TEST, 16281)]]
    table = pd.concat(parts).dropna().reset_index(drop=True)
    return _dataset(table.assign(income=table["income"].str.rstrip(".")), "income", ">50K", sides)


def load_german(*, sensitive: Attributes = "sex", data_home: DataHome = None) -> BinaryLabelDataset:
    """German Credit (Hofmann, UCI): 1,000 rows, with personal status reduced to sex. Needs no network.

    Args:
        sensitive: "sex" (privileged: male), "age" (cut at 25; privileged: older), or both.
        data_home: A folder holding `german.data`, directly or under `german/`.
    """
    sides = _sides(sensitive, {"sex": ("male", "female"), "age": ("old", "young")})
    table = _read(GERMAN, data_home, _read_german, 1000).rename(columns={"personal_status": "sex"})
    table["sex"] = table["sex"].str.split().str[0]
    if "age" in sides:
        table["age"] = np.where(table["age"] > 25, "old", "young")
    return _dataset(table, "credit", "good", sides)


def load_compas(*, sensitive: Attributes = "race", data_home: DataHome = None) -> BinaryLabelDataset:
    """COMPAS (ProPublica): the 6,167 rows and the columns that AIF360 keeps. Label 0 is favourable.

    Args:
        sensitive: "race" (privileged: Caucasian), "sex" (Female), or both.
        data_home: A folder holding `compas-scores-two-years.csv`, directly or under `compas/`.
    """
    sides = _sides(sensitive, {"race": ("Caucasian", "Not Caucasian"), "sex": ("Female", "Male")})
    needed = [*COMPAS_COLUMNS, "days_b_screening_arrest"]
    table = _read(COMPAS, data_home, lambda path: pd.read_csv(path, index_col="id")[needed], 7214)
    # As in ProPublica's analysis: a screening far from the arrest may be for another offence.
    screened_for_this_arrest = table["days_b_screening_arrest"].between(-30, 30)
    return _dataset(table.loc[screened_for_this_arrest, COMPAS_COLUMNS].dropna(), "two_year_recid", 0, sides)


def load_law(*, sensitive: Attributes = "race", data_home: DataHome = None) -> BinaryLabelDataset:
    """Law school (Wightman 1998, extract of Kusner et al. 2017): 21,791 rows; the label is passing the bar.

    The file has no stable address: get `law_data.csv` through the README of
    github.com/mkusner/counterfactual-fairness.

    Args:
        sensitive: "race" (privileged: White), "sex" (the file's code 2), or both.
        data_home: A folder holding `law_data.csv`, directly or under `law/`.
    """
    sides = _sides(sensitive, {"race": ("White", "Non-white"), "sex": ("2", "1")})
    table = _read(LAW, data_home, lambda path: pd.read_csv(path, dtype={"sex": str})[LAW_COLUMNS], 21791)
    return _dataset(table, "first_pf", 1, sides)


def _sides(sensitive: Attributes, offered: Mapping[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    """The privileged value and the name for all others, of each attribute asked for."""
    names = as_names(sensitive)
    if not names or not set(names) <= set(offered):
        raise ValueError(f"sensitive should be one or more of {listing(offered)}, got {sensitive!r}.")
    return {name: offered[name] for name in names}


def _dataset(
    table: pd.DataFrame, label: str, favorable: str | int, sides: Mapping[str, tuple[str, str]]
) -> BinaryLabelDataset:
    two_sided = {name: table[name].where(table[name] == one, rest) for name, (one, rest) in sides.items()}
    privileged = {name: one for name, (one, _) in sides.items()}
    return from_frame(
        table.assign(**two_sided),
        label=label,
        favorable=favorable,
        sensitive=list(sides),
        privileged=privileged,
    )


def _read(source: Source, data_home: DataHome, reader: Callable[[Path], pd.DataFrame], n_rows: int) -> pd.DataFrame:
    path = source.locate(data_home)
    advice = f"Replace it with the published {source.name}."
    try:
        table = reader(path)
    except (ValueError, KeyError) as error:
        raise ValueError(f"{path} cannot be read as {source.dataset}: {error}. {advice}") from error
    if len(table) != n_rows or table.iloc[-1].isna().iloc[-1]:
        raise ValueError(f"{path} should have {n_rows} whole rows but is cut or has {len(table)}. {advice}")
    return table


def _read_adult(path: Path) -> pd.DataFrame:
    header = 0 if path.suffix == ".csv" else None
    return pd.read_csv(path, names=ADULT_COLUMNS, header=header, comment="|", skipinitialspace=True, na_values="?")


def _read_german(path: Path) -> pd.DataFrame:
    if path.suffix == ".csv":
        return pd.read_csv(path).drop(columns="age_cat").set_axis(german_codes.COLUMNS, axis=1)
    table = pd.read_csv(path, sep=r"\s+", names=german_codes.COLUMNS)
    for name, meanings in german_codes.MEANINGS.items():
        if (unknown := ~table[name].isin(meanings)).any():
            raise ValueError(f"column {name!r} has the unknown code {table[name][unknown].iloc[0]!r}")
        table[name] = table[name].map(meanings)
    return table
