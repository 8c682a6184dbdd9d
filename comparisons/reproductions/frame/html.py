"""A reproduction as one web page that needs no other file and no network."""

import base64
import io
from typing import Any

import matplotlib.style
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from .page import Page, Plot

# Okabe and Ito's colours, which colour-blind readers can tell apart.
STYLE: dict[str, Any] = {
    "axes.prop_cycle": cycler(color=["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "svg.hashsalt": "reproduction",
}


def render(page: Page, **about_the_run: Any) -> str:
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return templates.get_template("page.html.jinja").render(page=page, image_of=_image_address, **about_the_run)


def _image_address(plot: Plot) -> str:
    image = io.BytesIO()
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(figsize=(5.6, 4.4), layout="constrained")
        plot.draw(figure.subplots())
        if figure.axes[0].get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=2, frameon=False)
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
