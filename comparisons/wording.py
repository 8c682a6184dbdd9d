"""Small pieces of prose."""

import re
from collections.abc import Iterable


def in_words(items: Iterable[object], most: int | None = None) -> str:
    """A list as in a sentence.

    >>> in_words("abc"), in_words("abcde", most=3)
    ('a, b and c', 'a, b, c and 2 more')
    """
    texts = [str(item) for item in items]
    if most is not None and len(texts) > most + 1:
        texts[most:] = [f"{len(texts) - most} more"]
    *others, last = texts
    return f"{', '.join(others)} and {last}" if others else last


def name_parts(name: str) -> list[str]:
    """Split where a long name may wrap: at its punctuation, and between the words of a class's name.

    >>> name_parts("my.module:SomeRepair[alpha=0.5]")
    ['my.', 'module:', 'Some', 'Repair', '[alpha=0.5]']
    """
    return [part for part in re.split(r"(?=\[)|(?<=[,:_])|(?<=\.)(?=\D)|(?<=[a-z]{3})(?=[A-Z])", name) if part]


def printable(text: str) -> str:
    """Without the control characters that a terminal would act on, or that would end a table's row."""
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)
