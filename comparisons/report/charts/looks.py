"""Each method's colour and shape, the same in every chart and in the key."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...views import MethodSummary

# Okabe and Ito's palette without its faint yellow. Shapes and numbers differ too, so colour is never the only cue.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#000000", "#CC79A7", "#56B4E9")
# matplotlib's markers, and the same shapes as paths for the key. Five and seven give 35 different pairs.
SHAPES = {
    "o": "M-4 0A4 4 0 1 0 4 0A4 4 0 1 0-4 0Z",
    "s": "M-4-4H4V4H-4Z",
    "^": "M0-4L4 4H-4Z",
    "D": "M0-5L5 0L0 5L-5 0Z",
    "v": "M0 4L4-4H-4Z",
}


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str

    @property
    def path(self) -> str:
        return SHAPES[self.marker]


def looks(methods: Sequence[MethodSummary]) -> dict[int, Look]:
    """By the method's number. The settings of a sweep look alike."""
    families = list(dict.fromkeys(method.sheet.family for method in methods))
    places = {method.number: families.index(method.sheet.family) for method in methods}
    markers = list(SHAPES)
    return {number: Look(COLOURS[at % len(COLOURS)], markers[at % len(markers)]) for number, at in places.items()}
