"""Each method's figures over its folds, as the terminal and the report show them."""

from dataclasses import dataclass
from statistics import fmean, stdev

from .results import MARK_NOTES, Mark, Result, Status
from .run import Run


@dataclass(frozen=True)
class Measure:
    """A column of the table.

    Attributes:
        column: Its name in results.csv.
        short_title: Two lines narrow enough for a terminal.
    """

    column: str
    title: str
    short_title: str
    meaning: str
    decimals: int = 3

    def format(self, value: float) -> str:
        decimals = self.decimals if value < 10 else 1 if value < 100 else 0
        return f"{value:.{decimals}f}"


MEASURES = (
    Measure(
        "ber", "Attacker BER", "\nBER",
        "The best attacker's balanced error in guessing the group from a repaired row. Higher hides more.",
    ),
    Measure("accuracy", "Accuracy", "\nAcc.", "Of gradient boosting on repaired rows, against the original labels."),
    Measure(
        "demographic_parity", "Demographic parity gap", "DP\ngap",
        "The difference between the groups' rates of favourable decisions. Lower is fairer.",
    ),
    Measure(
        "equalized_odds_favorable", "Odds gap, favourable", "EO gap\nfav.",
        "Equalized odds: that difference among rows whose true label is favourable (true positive rates).",
    ),
    Measure(
        "equalized_odds_unfavorable", "Odds gap, unfavourable", "EO gap\nunfav.",
        "The same among rows whose true label is unfavourable (false positive rates).",
    ),
    Measure("cells_changed", "Cells changed", "Cells\nall", "How many cells of a test row differ, on average.", 2),
    Measure(
        "categorical_cells_changed", "Categorical cells changed", "Cells\ncat.",
        "The same for categorical columns alone, for which the least possible is known.", 2,
    ),
    Measure("fit_seconds", "Fit (s)", "Fit\n(s)", "Wall time to fit on a fold's training rows."),
    Measure("transform_seconds", "Transform (s)", "Trans.\n(s)", "Wall time to repair its training and test rows."),
)  # fmt: skip
MARK_SIGNS = {Mark.REFITTED: "*", Mark.RELABELLED: "^", Mark.COLLAPSED: "!"}
PARTIAL_SIGN = "?"


@dataclass(frozen=True)
class MethodSummary:
    """A method's results. Its figures cover the folds that succeeded."""

    name: str
    results: list[Result]
    planned_folds: int

    @property
    def succeeded(self) -> list[Result]:
        return [result for result in self.results if result.status is Status.OK]

    @property
    def failures(self) -> dict[str, list[int]]:
        """For each reason, the folds that failed for it."""
        failed = [result for result in self.results if result.status is not Status.OK]
        return {one.reason: [other.fold for other in failed if other.reason == one.reason] for one in failed}

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(result.warnings for result in self.results if result.warnings))

    @property
    def marks(self) -> list[Mark]:
        return [mark for mark in Mark if any(mark in result.marks for result in self.results)]

    @property
    def notes(self) -> dict[str, str]:
        """The footnotes that its figures need, by their signs."""
        notes = {MARK_SIGNS[mark]: MARK_NOTES[mark] for mark in self.marks}
        if 0 < len(self.succeeded) < self.planned_folds:
            notes[PARTIAL_SIGN] = "Some folds have no result, so its means are not over the same rows as the others'."
        return notes

    @property
    def label(self) -> str:
        return self.name + "".join(self.notes)

    @property
    def absence(self) -> str:
        """Why it has no figures, if it has none."""
        return "" if self.succeeded else "failed" if self.results else "not run"

    def values(self, column: str) -> list[float]:
        return [getattr(result, column) for result in self.succeeded]

    def mean(self, column: str) -> float:
        return fmean(self.values(column))

    def deviation(self, column: str) -> float | None:
        return stdev(self.values(column)) if len(self.succeeded) > 1 else None


def summarise(run: Run) -> list[MethodSummary]:
    return [
        MethodSummary(name, [result for result in run.results if result.method == name], run.settings.folds)
        for name in run.settings.methods
    ]


def footnotes(methods: list[MethodSummary]) -> dict[str, str]:
    return {sign: note for method in methods for sign, note in method.notes.items()}


def headline(run: Run) -> str:
    settings = run.settings
    return f"Hiding {settings.sensitive} in {settings.dataset}: {run.data.rows:,} rows, {settings.folds} folds"
