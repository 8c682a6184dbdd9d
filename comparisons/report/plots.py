"""The trade-off plots."""

import base64
import io
from dataclasses import dataclass
from itertools import cycle

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator

from ..limits import Limits
from ..summary import MethodSummary

# Okabe and Ito's palette without its faint yellow. Shapes differ too, so colour is never the only cue.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#000000", "#CC79A7", "#56B4E9")
SHAPES = ("o", "s", "^", "D", "X", "v", "P", "<", "*", ">", "h")
LIMIT_COLOUR = "#595959"
STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "svg.hashsalt": "report",
    "text.parse_math": False,
}
AXIS_TITLES = {
    "accuracy": "Accuracy",
    "ber": "Attacker BER (higher hides more)",
    "categorical_cells_changed": "Categorical cells changed a row (log scale above 1)",
    "demographic_parity": "Demographic parity gap",
}


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    source: str


def draw_plots(methods: list[MethodSummary], limits: Limits) -> list[Plot]:
    """The plots as SVG images in data addresses, or none if no method has figures."""
    if all(method.absence for method in methods):
        return []
    lines = {
        "accuracy": {
            "about the best with no gap": limits.accuracy_at_parity,
            "always the commonest label": limits.majority_accuracy,
        },
        "ber": {"blind guessing": limits.hidden_ber},
        "categorical_cells_changed": {"least that can hide": limits.least_categorical_cells_changed},
        "demographic_parity": {"no gap": 0.0},
    }
    return [
        Plot(title, caption, _scatter(methods, x, y, lines))
        for title, caption, x, y in [
            ("Hiding against damage", "Best is where the dashed lines cross.", "categorical_cells_changed", "ber"),
            ("Accuracy against the gap", "Best is the top left.", "demographic_parity", "accuracy"),
        ]
    ]


def _scatter(methods: list[MethodSummary], x: str, y: str, lines: dict[str, dict[str, float]]) -> str:
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(figsize=(5.4, 5.1), layout="constrained")
        axes = figure.subplots()
        axes.set(xlabel=AXIS_TITLES[x], ylabel=AXIS_TITLES[y])
        if x == "categorical_cells_changed":
            _spread_small_counts(axes)
        axes.margins(0.09)
        _draw_limits(axes, vertical=lines[x], horizontal=lines[y])
        handles, labels = [], []
        for method, colour, shape in zip(methods, cycle(COLOURS), cycle(SHAPES)):
            if method.succeeded:
                axes.plot(method.values(x), method.values(y), shape, color=colour, markersize=4, alpha=0.55, mew=0)
                # Hollow, so that methods with the same figures stay visible.
                handles += axes.plot(method.mean(x), method.mean(y), shape, color=colour, ms=10, mfc="none", mew=1.8)
                labels.append(method.label)
        figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False, columnspacing=1)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def _spread_small_counts(axes: Axes) -> None:
    """Methods that rewrite every cell would otherwise squeeze the rest against the axis."""
    axes.set_xscale("symlog", linthresh=1, linscale=1)
    axes.xaxis.set_major_locator(FixedLocator([0, 0.25, 0.5, 0.75, 1, 2, 4, 8, 16, 32, 64]))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(NullLocator())


def _draw_limits(axes: Axes, *, vertical: dict[str, float], horizontal: dict[str, float]) -> None:
    for name, value in vertical.items():
        axes.axvline(value, color=LIMIT_COLOUR, linestyle="--", linewidth=0.9)
        axes.annotate(
            name, (value, 0.5), (-3, 0), xycoords=axes.get_xaxis_transform(), textcoords="offset points",
            ha="right", va="center", rotation=90, color=LIMIT_COLOUR, fontsize=9,
        )  # fmt: skip
    for name, value in horizontal.items():
        axes.axhline(value, color=LIMIT_COLOUR, linestyle="--", linewidth=0.9)
        # The labels face away from each other, since on some tables the lines nearly meet.
        side, offset = ("bottom", 3) if value == max(horizontal.values()) else ("top", -3)
        axes.annotate(
            name, (1, value), (0, offset), xycoords=axes.get_yaxis_transform(), textcoords="offset points",
            ha="right", va=side, color=LIMIT_COLOUR, fontsize=9,
        )  # fmt: skip
