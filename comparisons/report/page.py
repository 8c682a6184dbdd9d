"""The report as a web page."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..store import FORMAT
from ..wording import name_parts, printable
from .charts.looks import looks
from .document import Document


def render_html(document: Document) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_controls,
    )
    templates.filters["breakable"] = _breakable
    page = templates.get_template("report.html.jinja")
    return page.render(generator=FORMAT, document=document, looks=looks(document.methods))


def _without_controls(value: object) -> object:
    return "\n".join(map(printable, value.split("\n"))) if type(value) is str else value


def _breakable(name: str) -> Markup:
    parts = name_parts(printable(name)) if len(name) > 12 else [printable(name)]
    return Markup("<wbr>").join(map(escape, parts))
