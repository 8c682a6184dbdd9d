"""How a column writes its categories, and the space around any of its cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

CASES: dict[str, Callable[[str], str]] = {"": str, "lower": str.lower, "upper": str.upper, "title": str.title}


@dataclass(frozen=True)
class WordStyle:
    case: str = ""
    ending: str = ""

    def write(self, level: object) -> str:
        return CASES[self.case](str(level)) + self.ending

    def alternatives(self, cells: Sequence[str], values: Sequence[object]) -> Iterator["WordStyle"]:
        return (WordStyle(case, ending) for ending, case in product(("", "."), CASES))


@dataclass(frozen=True)
class Padding:
    """Space before and after the text, or up to a width: a negative one puts the text on the left."""

    before: str = ""
    after: str = ""
    width: int = 0

    def write(self, text: str) -> str:
        return f"{self.before}{text}{self.after}".rjust(self.width).ljust(-self.width)

    def alternatives(self, cells: Sequence[str], values: Sequence[str]) -> Iterator["Padding"]:
        found = [Padding()]
        for cell, text in zip(cells, values, strict=True):
            if text and cell != text:
                before, _, after = cell.partition(text)
                found += [Padding(before, after), Padding(before, "", -len(cell)), Padding("", after, len(cell))]
        return iter(sorted(dict.fromkeys(found), key=lambda padding: bool(padding.width)))
