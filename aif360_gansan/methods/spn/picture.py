"""A picture of the dependence graph: the attribute on the left, and chains of columns leading to it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ...table.arrays import Floats, Ints
from .graph import DependenceGraph

ATTRIBUTE, DIRECT, INDIRECT, SAFE, LINK = "#222222", "#f2a477", "#fbe6b0", "#b9dcf0", "#666666"
LONGEST_NAME = 36
# Inches. Each column has a line of its own, so names never collide, however many there are.
LINE, INDENT, LETTER, HEADER, FOOTER, MARGIN = 0.3, 0.6, 0.08, 0.7, 0.9, 0.25
LEAST_WIDTH, MOST_INCHES, DPI, MOST_PIXELS = 7.0, 20.0, 100, 30_000


def draw_graph(graph: DependenceGraph) -> Figure:
    """The graph's maximum spanning tree, as an outline."""
    order, depths = _outline(graph.chains[0], graph.effects)
    names = [name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…" for name in graph.names]
    lefts = MARGIN + depths * min(INDENT, MOST_INCHES / max(depths.max(), 1))
    tops = HEADER + LINE * np.argsort(order)
    width = max(LEAST_WIDTH, (lefts + LETTER * np.array([len(name) for name in names])).max() + 2 * MARGIN)
    height = tops.max() + FOOTER

    figure = Figure(figsize=(width, height), dpi=min(DPI, MOST_PIXELS / height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    title = f"Dependence on {names[0]}: {len(graph.columns(dependent=False))} of {len(names) - 1} columns are safe"
    axes.text(MARGIN, HEADER / 2.5, title, size=12, weight="bold", va="center", parse_math=False)
    _draw_links(axes, graph, lefts, tops)
    fills = np.select([graph.direct, graph.dependent], [DIRECT, INDIRECT], SAFE).tolist()
    for variable, name in enumerate(names):
        box = {"boxstyle": "round,pad=0.3", "facecolor": fills[variable] if variable else ATTRIBUTE, "linewidth": 0}
        ink = "black" if variable else "white"
        axes.text(lefts[variable], tops[variable], name, size=9, color=ink, va="center", bbox=box, parse_math=False)
    _draw_legend(axes, graph)
    return figure


def _outline(via: Ints, effects: Floats) -> tuple[list[int], Ints]:
    """The variables depth first, the stronger links before the weaker, and the depth of each."""
    order, depths = [], np.zeros(len(via), dtype=int)
    pending = np.flatnonzero(via < 0)[::-1].tolist()
    while pending:
        order.append(variable := pending.pop())
        children = np.flatnonzero(via == variable)
        depths[children] = depths[variable] + 1
        pending += children[np.argsort(effects[variable, children], kind="stable")].tolist()
    return order, depths


def _draw_links(axes: Axes, graph: DependenceGraph, lefts: Floats, tops: Floats) -> None:
    via = graph.chains[0]
    for variable in np.flatnonzero(via >= 0):
        parent = via[variable]
        effect, stem, top = graph.effects[variable, parent], lefts[parent] + 0.08, tops[variable]
        axes.plot([stem, stem], [tops[parent], top], color=LINK, linewidth=0.8)
        style = "-" if effect >= graph.min_effect else ":"
        axes.plot([stem, lefts[variable]], [top, top], color=LINK, linewidth=0.8 + 3 * effect, linestyle=style)
        axes.text(lefts[variable] - 0.09, top - 0.035, f"{effect:.2f}", size=7.5, color=LINK, ha="right", va="bottom")


def _draw_legend(axes: Axes, graph: DependenceGraph) -> None:
    keys = [
        Patch(color=DIRECT, label="linked to the attribute itself"),
        Patch(color=INDIRECT, label="linked only through other columns"),
        Patch(color=SAFE, label="safe"),
        Line2D([], [], color=LINK, label=f"strongest chain, with Cramér's V (p < {graph.threshold:g})"),
    ]
    if graph.min_effect:
        keys.append(Line2D([], [], color=LINK, linestyle=":", label=f"ignored: under min_effect={graph.min_effect:g}"))
    axes.legend(handles=keys, loc="lower left", ncols=2, frameon=False, fontsize=8)
