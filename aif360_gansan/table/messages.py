"""Wording that errors and warnings share."""

import difflib
import inspect
import warnings
from collections.abc import Iterable

LIBRARIES = ("aif360_gansan", "aif360", "sklearn")


def listing(items: Iterable[object], most: int = 8) -> str:
    """The items in a line, cut short if there are many."""
    shown = [repr(item) for item in items]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def require_known(names: Iterable[str], known: Iterable[str], parameter: str) -> None:
    """Refuse a name that is not a column, suggesting the nearest that is."""
    choices = list(known)
    for name in names:
        if name not in choices:
            nearest = difflib.get_close_matches(str(name), [str(choice) for choice in choices], n=1)
            advice = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from {listing(choices, 20)}."
            raise ValueError(f"{parameter} names {name!r}, which is not in the data. {advice}")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the user's line, however deep the call."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] in LIBRARIES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
