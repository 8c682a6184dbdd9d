"""Times and memory, a line for each method."""

from collections.abc import Sequence
from math import nan

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...measures import FIT, FIT_CPU, MEMORY, ONE_ROW, TRANSFORM, TRANSFORM_CPU, Measure
from ...views import SHARED_SIGN, MethodSummary
from ..document import Chart
from .canvas import canvas, group_id, plain_log_ticks, to_svg
from .labels import LABEL_SIZE, LETTER_WIDTH, shortened
from .looks import COLOURS

LINE_HEIGHT, MARGINS, LEGEND_HEIGHT, LONGEST_NAME = 17, 44, 22, 24
STAGE_OFFSET = 0.22
# Shorter times are drawn at this one, or a method that does nothing would stretch the axis.
LEAST_SECONDS = 1e-4
STAGES = (
    ("fit", FIT, FIT_CPU, "o", COLOURS[0]),
    ("transform", TRANSFORM, TRANSFORM_CPU, "s", COLOURS[1]),
    ("one row", ONE_ROW, None, "^", COLOURS[2]),
)


def timing_charts(methods: Sequence[MethodSummary]) -> list[Chart]:
    """Slowest first, and in the same order in both charts."""
    methods = sorted(methods, key=lambda each: -sum(each.mean(time) for time in (FIT, TRANSFORM) if each.has(time)))
    return [chart for chart in (_times(methods), _memory(methods)) if chart]


def _times(methods: list[MethodSummary]) -> Chart | None:
    stages = [stage for stage in STAGES if any(method.has(stage[1]) for method in methods)]
    if not stages:
        return None
    names = [_name(method) + SHARED_SIGN * method.shared_cores for method in methods]
    processor = [cpu for _, _, cpu, _, _ in stages if cpu and any(method.has(cpu) for method in methods)]
    with canvas("times", _height(names), _left(names), top=LEGEND_HEIGHT) as axes:
        for place, (name, wall, cpu, marker, colour) in enumerate(stages):
            # Each stage a little lower, so that equal times do not cover each other.
            lines = np.arange(len(methods)) + STAGE_OFFSET * (place - (len(stages) - 1) / 2)
            axes.plot(_seconds(methods, wall), lines, marker, color=colour, markersize=5, label=name)
            if cpu and cpu in processor:
                axes.hlines(lines, _seconds(methods, wall), _seconds(methods, cpu), color=colour, linewidth=0.8)
                label = "CPU time" if cpu is processor[0] else None
                axes.plot(_seconds(methods, cpu), lines, "|", color="black", markersize=6, mew=0.9, label=label)
        axes.set(xscale="log", xlabel="Seconds (log scale)")
        _write_names(axes, methods, names)
        plain_log_ticks(axes.xaxis)
        entries = sorted(zip(*axes.get_legend_handles_labels(), strict=True), key=lambda entry: entry[1] == "CPU time")
        axes.figure.legend(
            *zip(*entries, strict=True),
            loc="upper right", ncols=4, frameon=False, borderaxespad=0, handletextpad=0, columnspacing=0.8,
            fontsize=LABEL_SIZE,
        )  # fmt: skip
        svg = to_svg(axes, "Times: a dot plot of the figures in the table below", methods)
    caption = "Mean wall time."
    if processor:
        caption = "Mean wall time. Less CPU time means waiting, and more means several threads."
    return Chart("Times", caption, svg)


def _memory(methods: list[MethodSummary]) -> Chart | None:
    if not (methods := [method for method in methods if method.has(MEMORY)]):
        return None
    names = list(map(_name, methods))
    with canvas("memory", _height(names), _left(names), right=16, top=LEGEND_HEIGHT) as axes:
        megabytes = [method.mean(MEMORY) for method in methods]
        axes.hlines(range(len(methods)), 0, megabytes, color=COLOURS[0], linewidth=8, zorder=2)
        axes.set(xlabel="Megabytes", xlim=(0, max(*megabytes, 1) * 1.05))
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        _write_names(axes, methods, names)
        svg = to_svg(axes, "Peak memory: a bar chart of the figures in the table below", methods)
    return Chart("Peak memory", "Mean over folds.", svg)


def _seconds(methods: list[MethodSummary], measure: Measure) -> list[float]:
    return [max(method.mean(measure), LEAST_SECONDS) if method.has(measure) else nan for method in methods]


def _name(method: MethodSummary) -> str:
    return shortened(method.name, LONGEST_NAME) + method.signs


def _height(names: list[str]) -> float:
    return MARGINS + LEGEND_HEIGHT + LINE_HEIGHT * len(names)


def _left(names: list[str]) -> float:
    return 14 + LETTER_WIDTH * max(len(name) if name.isascii() else LONGEST_NAME for name in names)


def _write_names(axes: Axes, methods: list[MethodSummary], names: list[str]) -> None:
    """As texts, which cost a fraction of what ticks do."""
    across = axes.get_yaxis_transform()
    axes.set(yticks=[], ylim=(len(names) - 0.4, -0.6), xlim=axes.get_xlim())
    axes.grid(axis="x")
    axes.hlines(range(len(names)), *axes.get_xlim(), color="#e8e8e8", linewidth=0.8, zorder=0)
    for line, (method, name) in enumerate(zip(methods, names, strict=True)):
        axes.text(-0.02, line, name, ha="right", va="center", size=LABEL_SIZE, transform=across, gid=group_id(method))
