"""The words in which people write the columns that a model was given as codes or indicators."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Words:
    """A column's readable name, and the word for each of its codes."""

    name: str
    words: tuple[Hashable, ...]
    codes: tuple[float, ...]


@dataclass(frozen=True)
class Vocabulary:
    columns: Mapping[str, Words] = field(default_factory=dict)
    label: str | None = None
    weights: str | None = None
