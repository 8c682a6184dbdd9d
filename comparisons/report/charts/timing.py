"""Times and memory, a line for each method."""

from collections.abc import Sequence
from math import nan

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...measures import FIT, FIT_CPU, MEMORY, ONE_ROW, TRANSFORM, TRANSFORM_CPU
from ...views import SHARED_SIGN, MethodSummary
from ..document import Chart
from .canvas import canvas, group_id, plain_log_ticks, to_svg
from .labels import LABEL_SIZE, LETTER_WIDTH, shortened
from .looks import COLOURS

LINE_HEIGHT, MARGINS, LEGEND_HEIGHT, LONGEST_NAME = 15, 44, 22, 24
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
    lines = range(len(methods))
    with canvas("times", _height(names), _left(names), top=LEGEND_HEIGHT) as axes:
        processor: list[tuple[float, int]] = []
        for name, wall, cpu, marker, colour in stages:
            seconds = [max(each.mean(wall), LEAST_SECONDS) if each.has(wall) else nan for each in methods]
            axes.plot(seconds, lines, marker, color=colour, markersize=6, label=name)
            if cpu:
                processor += [(max(m.mean(cpu), LEAST_SECONDS), line) for line, m in enumerate(methods) if m.has(cpu)]
        if processor:
            axes.plot(*zip(*processor, strict=True), "|", color="black", markersize=10, mew=0.9, label="CPU time")
        axes.set(xscale="log", xlabel="Seconds (log scale)")
        _write_names(axes, methods, names)
        plain_log_ticks(axes.xaxis)
        axes.figure.legend(
            loc="upper right", ncols=4, frameon=False, borderaxespad=0, handletextpad=0, columnspacing=0.8,
            fontsize=LABEL_SIZE,
        )  # fmt: skip
        svg = to_svg(axes, "Times: a dot plot of the figures in the table below", methods)
    caption = "Mean wall time." + " A tick left of its mark means waiting; right of it, several threads." * bool(
        processor
    )
    return Chart("Times", caption, svg)


def _memory(methods: list[MethodSummary]) -> Chart | None:
    if not (methods := [method for method in methods if method.has(MEMORY)]):
        return None
    names = list(map(_name, methods))
    with canvas("memory", _height(names), _left(names), right=16, top=LEGEND_HEIGHT) as axes:
        megabytes = [method.mean(MEMORY) for method in methods]
        axes.hlines(range(len(methods)), 0, megabytes, color=COLOURS[0], linewidth=8, zorder=2)
        axes.set(xlabel="Megabytes", xlim=(0, max(*megabytes, 1) * 1.05))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        _write_names(axes, methods, names)
        svg = to_svg(axes, "Peak memory: a bar chart of the figures in the table below", methods)
    return Chart("Peak memory", "Mean over folds.", svg)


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
