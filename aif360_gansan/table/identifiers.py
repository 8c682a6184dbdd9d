"""Noticing columns that name people rather than describe them. No repair hides what a name gives away."""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from .arrays import Floats, Ints
from .messages import warn

MAX_LEVELS = 5000
MANY = 30
FEWEST_TO_JUDGE = 10
NEARLY_ALL = 0.9
WORDS_IN_A_SENTENCE = 6
DIGITS_IN_A_SERIAL = 8
NAMING = re.compile(
    r"\b(id|uid|uuid|guid|ssn|identifier|passport|iban|phone|telephone|e ?mail|(sur|user|first|last)name)\b"
)
PERSONAL_NAME = re.compile(r"((first|last|full|given|family|middle|customer|client|patient|applicant|employee) )?name")
EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


def require_category(name: str, levels: Sequence[Hashable], counts: Ints) -> None:
    """Refuse a column that is plainly an identifier or free text, and warn of one that may be."""
    n_rows = int(counts.sum())
    if len(levels) > MAX_LEVELS or (len(levels) > MANY and len(levels) > NEARLY_ALL * n_rows):
        raise ValueError(
            f"Column {name!r} has {len(levels)} different values in {n_rows} rows, so it looks "
            "like an identifier or free text, which cannot be repaired and would leak. Drop it, make "
            f"it the index, or group it into at most {MAX_LEVELS} common levels."
        )
    check_levels(name, levels, counts)


def check_levels(name: str, levels: Sequence[Hashable], counts: Ints) -> None:
    n_seen = np.count_nonzero(counts)
    if n_seen < FEWEST_TO_JUDGE:
        return
    texts = [level for level, count in zip(levels, counts, strict=False) if count and isinstance(level, str)]
    if np.sum(counts == 1) >= NEARLY_ALL * n_seen or (n_seen > MANY and 2 * n_seen >= counts.sum()):
        _warn(name, f"it has {n_seen} different values in {counts.sum()} rows, most of them rare")
    elif sum(bool(EMAIL.fullmatch(text)) for text in texts if len(text) < 255) > n_seen / 2:
        _warn(name, "it holds e-mail addresses")
    elif n_seen > MANY and sum(len(text.split()) for text in texts) >= WORDS_IN_A_SENTENCE * n_seen:
        _warn(name, "it holds sentences")
    elif n_seen > MANY and (NAMING.search(_words(name)) or PERSONAL_NAME.fullmatch(_words(name))):
        _warn(name, f"it is named like one and has {n_seen} different values")


def check_numbers(name: str, values: Floats) -> None:
    """Warn of whole numbers that count or label the rows."""
    present = values[~np.isnan(values)]
    named = NAMING.search(_words(name))
    start = present[:1000]
    if len(present) <= MANY or np.any(start % 1) or (not named and len(np.unique(start)) < NEARLY_ALL * len(start)):
        return
    distinct = np.unique(present)
    low, high = distinct[0], distinct[-1]
    if named and len(distinct) > MANY:
        _warn(name, f"it is named like one and has {len(distinct)} different values")
    elif len(distinct) == len(present) and (high - low < 2 * len(present) or np.array_equal(distinct, present)):
        _warn(name, "it numbers the rows")
    elif len(distinct) == len(present) and low >= 10 ** (DIGITS_IN_A_SERIAL - 1) and high < 10 * low:
        _warn(name, "every row has a long number of its own")


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))).lower().strip()


def _warn(name: str, reason: str) -> None:
    warn(
        f"Column {name!r} looks like an identifier or free text: {reason}. Its values stay in the output and in "
        "the model, where they can give a person and their group away. Drop it, or make it the index."
    )
