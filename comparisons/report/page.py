"""Filling in the report's template."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..answer import HIDING_MARGIN, answer
from ..catalog import METHODS
from ..run import Run
from ..store import FORMAT
from ..summary import MEASURES, footnotes, headline, summarise
from .plots import draw_plots


def render_report(run: Run) -> str:
    """One page that needs no other file and no network."""
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    methods = summarise(run)
    return templates.get_template("report.html.jinja").render(
        generator=FORMAT,
        run=run,
        headline=headline(run),
        answer=answer(run),
        hiding_margin=HIDING_MARGIN,
        methods=methods,
        catalog=METHODS,
        measures=MEASURES,
        footnotes=footnotes(methods),
        plots=draw_plots(methods, run.limits),
        # Not the real folder: its path means nothing to a colleague, and may say too much.
        command=run.settings.command(out="results"),
    )
