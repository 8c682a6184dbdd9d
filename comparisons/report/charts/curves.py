"""Charts with a line for each method: scaling, and mixed composition."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from ...measures import BER, FIT, TRANSFORM, Measure
from ...scenarios import DEFAULT, PEOPLE, SCENARIOS
from ...views import SHARED_SIGN, MethodSummary, Summary, View
from ..details import curve
from ..document import Chart
from .canvas import GREY, canvas, group_id, plain_log_ticks, to_svg
from .labels import label_line_ends
from .looks import looks
from .timing import LEAST_SECONDS

Lines = dict[MethodSummary, list[tuple[float, float]]]
ROOM_FOR_NUMBERS = 46


def scaling_charts(summary: Summary, dimensions: Sequence[str]) -> list[Chart]:
    return [chart for axis in dimensions for each in (FIT, TRANSFORM) if (chart := _scaling(summary, axis, each))]


def mixed_charts(summary: Summary, views: Sequence[View]) -> list[Chart]:
    """How much is still hidden as more people opt out, from the default scenario, in which none does."""
    start, charts = summary.views.get((summary.headline.classifier, DEFAULT)), []
    for who, people in PEOPLE.items():
        steps = [view for view in views if SCENARIOS[view.scenario].opting_out == who]
        lines: Lines = {}
        signs: dict[int, str] = {}
        for view in [start, *steps] if start and steps else steps:
            for method, first in zip(view.methods, steps[0].methods, strict=True):
                if method.has(BER) and first.has(BER):
                    share = 100 * SCENARIOS[view.scenario].share_opting_out
                    lines.setdefault(first, []).append((share, method.mean(BER)))
                    signs[first.number] = "".join(dict.fromkeys(signs.get(first.number, "") + method.signs))
        if lines:
            charts.append(_mixed(summary, people, lines, signs))
    return charts


def _scaling(summary: Summary, axis: str, measure: Measure) -> Chart | None:
    curves = {each: points for each in summary.trials if (points := curve(summary.run, each.name, axis, measure))}
    if not curves:
        return None
    lines: Lines = {
        method: [(point.size, max(getattr(point, measure.column), LEAST_SECONDS)) for point in points]
        for method, points in curves.items()
    }
    signs = {each.number: SHARED_SIGN * any(point.shared_cores for point in curves[each]) for each in curves}
    title = f"{measure.title.removesuffix(' (s)')} time by {axis}"
    with canvas(title, _height(lines), left=56, right=ROOM_FOR_NUMBERS) as axes:
        axes.set(xscale="log", yscale="log", xlabel=f"{axis.capitalize()} (log scale)", ylabel="Seconds (log scale)")
        _draw(axes, summary, lines, signs)
        sizes = sorted({size for points in lines.values() for size, _ in points})
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.xaxis.set_minor_locator(NullLocator())
        plain_log_ticks(axes.yaxis)
        svg = to_svg(axes, f"{title}: a line chart of the figures in the tables below", list(lines))
    return Chart(title, f"{SHARED_SIGN} marks times on shared cores." if any(signs.values()) else "", svg, list(lines))


def _mixed(summary: Summary, people: str, lines: Lines, signs: dict[int, str]) -> Chart:
    title, hidden = f"Opting out among {people}", summary.run.limits.hidden_ber
    with canvas(title, _height(lines), right=ROOM_FOR_NUMBERS) as axes:
        axes.set(xlabel="Share that keeps its original rows (%)", ylabel="Attacker BER")
        axes.set(xticks=range(0, 101, 25), xlim=(-4, 104), ylim=(-0.02, hidden + 0.06))
        axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axes.axhline(hidden, color=GREY, linestyle="--", linewidth=0.8)
        _draw(axes, summary, lines, signs)
        svg = to_svg(axes, f"{title}: a line chart of the BER in the table below", list(lines))
    return Chart(title, "The dashed line is blind guessing.", svg, list(lines))


def _height(lines: Lines) -> float:
    return max(240, 50 + 10 * len(lines))


def _draw(axes: Axes, summary: Summary, lines: Lines, signs: dict[int, str]) -> None:
    look = looks(summary.trials)
    for method, points in lines.items():
        xs, ys = zip(*points, strict=True)
        colour, marker = look[method.number].colour, look[method.number].marker
        axes.plot(xs, ys, color=colour, marker=marker, ms=5, linewidth=1.1, markevery=[-1], gid=group_id(method))
    axes.grid(axis="y")
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    label_line_ends(axes, {method: points[-1] for method, points in lines.items()}, signs)
