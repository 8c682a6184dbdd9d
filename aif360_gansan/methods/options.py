"""Checks on the values of options."""

from collections.abc import Collection
from numbers import Integral, Real

from ..table.messages import listing


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} should be one of {listing(choices)}, got {value!r}.")


def require_between(name: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} should be a number from {low:g} to {high:g}, got {value!r}.")


def require_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} should be a whole number, at least {least}, got {value!r}.")


def require_flag(name: str, value: object) -> None:
    if value not in (True, False):
        raise ValueError(f"{name} should be True or False, got {value!r}.")
