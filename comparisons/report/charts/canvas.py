"""What all charts share: their size, their axes, and their way into the page."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from xml.etree import ElementTree

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from ...views import MethodSummary
from ...wording import printable

POINTS_AN_INCH = 72
WIDTH, FONT_SIZE = 380, 10
GREY = "#595959"
STYLE = {
    "axes.edgecolor": GREY,
    "axes.spines.right": False,
    "axes.spines.top": False,
    # Also keeps matplotlib from measuring every tick label to place a title that we do not have.
    "axes.titley": 1.0,
    "font.size": FONT_SIZE,
    "grid.color": "#e8e8e8",
    "svg.fonttype": "none",
    "text.parse_math": False,  # A `$` in a user's name is a dollar.
}
METHOD_ID = "method-"
# The page's style sheet says these once.
INHERITED = re.compile(r"font-family:[^;]*;?|stroke-linecap: square;?")


@contextmanager
def canvas(name: str, height: float = 320, left: float = 48, right: float = 10, top: float = 8) -> Iterator[Axes]:
    """Axes with fixed margins, in points: fitting them to the texts would take most of a report's time."""
    with matplotlib.style.context(["default", STYLE, {"svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws the letters, with its own fonts.
        figure = Figure(figsize=(WIDTH / POINTS_AN_INCH, height / POINTS_AN_INCH), dpi=POINTS_AN_INCH)
        FigureCanvasSVG(figure)
        bottom = 38
        axes = figure.add_axes((left / WIDTH, bottom / height, 1 - (left + right) / WIDTH, 1 - (bottom + top) / height))
        axes.xaxis.set_label_coords(0.5, -22 / (height - bottom - top))
        axes.yaxis.set_label_coords(-(left - 12) / (WIDTH - left - right), 0.5)
        axes.set_axisbelow(True)
        yield axes


def group_id(method: MethodSummary) -> str:
    """The `gid` of an artist that draws this method."""
    return f"{METHOD_ID}{method.number}"


def plain_log_ticks(axis: Axis) -> None:
    """Numbers in place of powers of ten, which need mathtext."""
    low, high = axis.get_view_interval()
    steps = (1,) if high > 200 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 4, 5, 6, 8)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7 if len(steps) == 1 else 99))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1000 else f"{value:g}")


def to_svg(axes: Axes, description: str, methods: Sequence[MethodSummary]) -> str:
    """Markup for an HTML page, in which each method's marks carry its number and show its name when pointed at."""
    figure, text = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    FigureCanvasSVG(figure).print_svg(text, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    root = ElementTree.fromstring(text.getvalue())
    by_id = {group_id(method): method for method in methods}
    for element in list(root.iter()):
        _tidy(element, by_id)
    for definitions in root.findall("defs"):
        for style in definitions.findall("style"):  # It would apply to the whole page.
            definitions.remove(style)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
    return ElementTree.tostring(root, encoding="unicode")


def _tidy(element: ElementTree.Element, methods: Mapping[str, MethodSummary]) -> None:
    """HTML needs no namespaces, ids must not repeat across charts, and an email has no room for six decimals."""
    element.tag, element.tail = element.tag.rpartition("}")[2], None
    if element.tag != "text":
        element.text = None
    element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    for name, value in list(element.attrib.items()):
        if name in ("d", "x", "y", "transform"):
            element.set(name, " ".join(re.sub(r"(\.\d)\d+", r"\1", value).split()))
        elif name == "style":
            element.set(name, INHERITED.sub("", value).replace(": ", ":").replace("; ", ";").strip())
    if element.get("transform", "").startswith("rotate(-0 "):
        del element.attrib["transform"]
    if element.tag == "g" and (method := methods.get(element.attrib.pop("id", ""))):
        element.set("data-method", str(method.number))
        if any(child.tag.endswith("g") for child in element):  # Only marks are big enough to point at.
            ElementTree.SubElement(element, "title").text = printable(method.label)
