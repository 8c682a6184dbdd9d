"""The law school file with its first-year grades, which `load_law` leaves out."""

import os
from pathlib import Path

import pandas as pd

from ..errors import UsageError

FILE, VARIABLE = "law_data.csv", "AIF360_GANSAN_DATA"
TYPES = {"race": str, "UGPA": float, "LSAT": float, "ZFYA": float}
NEEDED_RACES, FEWEST_OF_A_RACE = ("White", "Black"), 50
ADVICE = f"Get {FILE} through the README of github.com/mkusner/counterfactual-fairness, and name it with --data."


def find_file() -> Path | None:
    """The file in the folder that the environment names, if it is there."""
    home = os.environ.get(VARIABLE)
    places = [Path(home).expanduser() / part / FILE for part in ("", "law")] if home else []
    return next((place for place in places if place.is_file()), None)


def read_students(path: Path | None) -> pd.DataFrame:
    path = path or find_file()
    if path is None:
        raise UsageError(f"The law school data is not in a folder named by {VARIABLE}. {ADVICE}")
    try:
        students = pd.read_csv(path, usecols=list(TYPES), dtype=TYPES)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the columns {', '.join(TYPES)} from {path}: {error}. {ADVICE}") from error
    if students.isna().any(axis=None) or any(
        (students["race"] == race).sum() < FEWEST_OF_A_RACE for race in NEEDED_RACES
    ):
        raise UsageError(f"{path} has empty cells, or too few White or Black students. {ADVICE}")
    return students
