"""Mistakes that the user can put right."""

import difflib
from collections.abc import Collection


class UsageError(ValueError):
    """Shown as one message, without a traceback."""


def require_choice(name: str, choices: Collection[str], kind: str) -> None:
    """Refuse a name that is not on offer, suggesting the nearest that is."""
    if name not in choices:
        suggestions = [f" Did you mean {near!r}?" for near in difflib.get_close_matches(name.lower(), choices, n=1)]
        raise UsageError(f"Unknown {kind} {name!r}.{''.join(suggestions)} Choose from {', '.join(choices)}.")
