"""The kinds of plot that several reproductions draw."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .page import Entry, Plot, as_mean

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LEVEL_TICKS = 8


def dots(entries: Sequence[Entry], measure: str, *, title: str = "", log: bool = False) -> Plot:
    """One measure of a table, a line for each row, with the paper's figure beside ours."""
    shown = [entry for entry in entries if entry.measure == measure]

    def draw(axes: "Axes") -> None:
        for side, marker, offset, colour in (("paper", "D", -0.14, "C1"), ("ours", "o", 0.14, "C0")):
            values, deviations = np.array([as_mean(getattr(entry, side)) for entry in shown]).T
            if not np.isnan(values).all():
                places = np.arange(len(shown)) + offset
                axes.errorbar(values, places, xerr=np.nan_to_num(deviations), fmt=marker, color=colour, label=side)
        axes.set_yticks(range(len(shown)), [entry.row for entry in shown])
        axes.set(xlabel=measure, ylim=(len(shown) - 0.5, -0.5), xscale="log" if log else "linear")
        axes.grid(axis="y", alpha=0.3)

    return Plot(title or measure, draw)


def curves(
    title: str,
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    x: str,
    y: str,
    points: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None,
) -> Plot:
    """Named lines, and named points that are not joined."""

    def draw(axes: "Axes") -> None:
        for (name, line), style in zip(lines.items(), cycle(("o-", "s--", "^-.", "v:"))):
            axes.plot(*line, style, markersize=4, label=name)
        for name, marks in (points or {}).items():
            axes.plot(*marks, "D", color="black", markerfacecolor="none", label=name)
        axes.set(xlabel=x, ylabel=y)
        if len(axes.get_xticks()) > MOST_LEVEL_TICKS:
            axes.tick_params("x", labelrotation=60)

    return Plot(title, draw)


def densities(title: str, samples: Mapping[str, ArrayLike], *, x: str, bins: int | Sequence[int] = 50) -> Plot:
    """The outline of each sample's histogram. The outermost values are left out, so that the bulk is seen."""

    def draw(axes: "Axes") -> None:
        pooled = np.concatenate([np.asarray(sample) for sample in samples.values()])
        edges = np.histogram_bin_edges(pooled, bins, tuple(np.quantile(pooled, [0.001, 0.995])))
        for (name, sample), style in zip(samples.items(), cycle(("-", "--"))):
            axes.stairs(np.histogram(sample, edges)[0] / np.size(sample), edges, ls=style, lw=1.5, label=name)
        axes.set(xlabel=x, ylabel="Share of the group")

    return Plot(title, draw)
