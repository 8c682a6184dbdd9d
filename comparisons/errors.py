"""Mistakes that the user can put right."""

import difflib
from collections.abc import Collection

LONGEST_STORED = 2_000


class UsageError(ValueError):
    """Shown as one message, without a traceback."""


def require_choice(name: str, choices: Collection[str], kind: str, advice: str = "") -> None:
    """Refuse a name that is not on offer, suggesting the nearest that is."""
    if name not in choices:
        folded = {choice.lower(): choice for choice in choices}
        nearest = difflib.get_close_matches(str(name).lower(), folded, n=1)
        suggestion = "".join(f" Did you mean {folded[near]!r}?" for near in nearest)
        raise UsageError(f"Unknown {kind} {name!r}.{suggestion} Choose from {', '.join(choices)}.{advice}")


def one_line(text: str) -> str:
    """Also free of control characters, which a terminal would act on."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def shortened(text: str) -> str:
    """A method's message as one line. It may quote a whole table, and is repeated in each of the trial's rows."""
    line = one_line(text)
    return line if len(line) <= LONGEST_STORED else f"{line[:LONGEST_STORED]}..."
