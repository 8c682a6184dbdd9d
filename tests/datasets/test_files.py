"""A user's copy of a benchmark file gives the published table, or an error that names the file."""

import csv
import io
import re

import pandas as pd
import pytest

from aif360_gansan import datasets
from aif360_gansan.datasets import files, german_codes, to_frame
from tests.data import data_file, load

pytestmark = pytest.mark.usefixtures("offline")
NAMES = {"adult": "adult.test", "german": "german.data", "compas": "compas-scores-two-years.csv", "law": "law_data.csv"}


def original(name):
    if name != "german":
        return data_file(f"{name}/{NAMES[name]}").read_text()
    codes = {column: {word: code for code, word in words.items()} for column, words in german_codes.MEANINGS.items()}
    return files.GERMAN.read(None).replace(codes).to_csv(sep=" ", header=False, index=False, lineterminator="\n")


def load_edited(name, edit, folder):
    edited = edit(original(name))
    assert edited != original(name)
    (folder / NAMES[name]).write_bytes(edited if isinstance(edited, bytes) else edited.encode())
    return getattr(datasets, f"load_{name}")(data_home=folder)


def saved_again(text, change=lambda table: table, **options):
    return change(pd.read_csv(io.StringIO(text))).to_csv(index=False, **options)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("german", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("german", lambda text: text.replace(" ", "\t") + "\n  \n"),
        ("adult", lambda text: text.replace(", Private, ", ", Private , ").replace("\n", ",\n")),
        ("law", lambda text: saved_again(text, sep=";", quoting=csv.QUOTE_ALL) + ";;;;;;;;\n"),
        ("law", lambda text: saved_again(text, lambda table: table.iloc[:, ::-1].astype({"sex": float}))),
        ("compas", lambda text: saved_again(text, lambda table: table.rename(columns=str.upper)).encode("utf-8-sig")),
    ],
    ids=["windows", "tabs", "padded", "semicolons", "reordered", "capitals"],
)
def test_a_file_saved_another_way_gives_the_same_table(name, edit, tmp_path):
    loaded = load_edited(name, edit, tmp_path)
    assert loaded == load(name)
    assert to_frame(loaded).dtypes.equals(to_frame(load(name)).dtypes)


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("german", lambda text: "", "No columns"),
        ("german", lambda text: "<html><body>Not found</body></html>", r"2 column\(s\), not 21"),
        ("german", lambda text: text.encode("utf-16"), "decode"),
        ("german", lambda text: text + text, r"2,000 row\(s\), not 1,000"),
        ("german", lambda text: text[:-9], "unknown code .* in row 1000"),
        ("german", lambda text: text.replace("A43", "A47", 1), "'purpose' has the unknown code 'A47' in row 1"),
        (
            "german",
            lambda text: text.replace("1169", "#VALUE!"),
            "'credit_amount' should be a number.*'#VALUE!' in row 1",
        ),
        ("german", lambda text: text.replace("1169", "inf"), "'credit_amount' should be a number"),
        ("german", lambda text: text.replace("1169", "1196"), "values are changed"),
        ("german", lambda text: "".join(sorted(text.splitlines(keepends=True))), "another order"),
        ("adult", lambda text: text[:-4], "values are changed"),
        ("law", lambda text: text.replace("White", "white", 1), "values are changed"),
        ("law", lambda text: "Law school\n" + text, "first line should name the columns"),
        ("law", lambda text: saved_again(text, sep=";", decimal=","), "'LSAT' should be a number, but is '39,0'"),
        ("compas", lambda text: text.replace("age_cat", "band"), "lacks 'age_cat'"),
        ("compas", lambda text: text.replace(",69,", ",,", 1), "changed or missing"),
    ],
)
def test_a_damaged_file_is_refused_by_name(name, edit, cause, tmp_path):
    with pytest.raises(ValueError, match=f"{re.escape(str(tmp_path / NAMES[name]))} is not the published.*{cause}"):
        load_edited(name, edit, tmp_path)
