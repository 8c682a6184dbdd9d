"""Which rows and labels the classifier learns from and is tested on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Version = Literal["original", "repaired"]


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A way to use a repair.

    Attributes:
        offers_test_labels: Whether a method that reads labels gets the test rows' own, as in the GANSan paper.
        opting_out: The people among whom some leave their rows unrepaired, in training and in test.
        share_opting_out: How many of them do.
    """

    description: str
    train_rows: Version = "repaired"
    train_labels: Version = "repaired"
    test_rows: Version = "repaired"
    test_labels: Version = "original"
    offers_test_labels: bool = False
    opting_out: Literal["all", "prt", "prv"] | None = None
    share_opting_out: float = 0.0


DEFAULT, BASELINE = "default", "baseline"
PAPER = {
    BASELINE: Scenario(
        description="No repair: original rows and labels, without the sensitive column.",
        train_rows="original", train_labels="original", test_rows="original",
    ),
    "s1": Scenario(
        description="Complete debiasing: repaired rows and repaired labels, in training and in test.",
        test_labels="repaired", offers_test_labels=True,
    ),
    "s2": Scenario(
        description="Partial debiasing: repaired rows with their original labels, in training and in test.",
        train_labels="original", offers_test_labels=True,
    ),
    "s3": Scenario(
        description="A fair classifier: trained on repaired rows and labels, tested on original ones.",
        test_rows="original",
    ),
    "s4": Scenario(
        description="Local sanitization: trained on original rows, tested on repaired ones with their original labels.",
        train_rows="original", train_labels="original", offers_test_labels=True,
    ),
}  # fmt: skip
PEOPLE: dict[Literal["all", "prt", "prv"], str] = {
    "all": "all people", "prt": "the unprivileged", "prv": "the privileged group",
}  # fmt: skip
MIXED = {
    f"{who}-{percent}": Scenario(
        description=f"As default, but {percent}% of {people} keep their original rows.",
        opting_out=who,
        share_opting_out=percent / 100,
    )
    for who, people in PEOPLE.items()
    for percent in (25, 50, 75, 100)
}
SCENARIOS = {
    DEFAULT: Scenario(description="Test rows are repaired without their labels, and scored against the original ones."),
    **PAPER,
    "s2-blind": Scenario(description="As s2, but no method is given the test labels.", train_labels="original"),
    **MIXED,
}
SETS = {"paper": tuple(PAPER), "mixed": tuple(MIXED)}


def expand_sets(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(member for name in names for member in SETS.get(name, (name,))))
