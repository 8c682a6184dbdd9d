"""A run's report as HTML, Markdown, LaTeX and JSON."""

from ..run import Run
from ..views import Summary
from .outline import outline
from .page import render_html
from .record import render_json
from .text import render_latex, render_markdown

__all__ = ["render_reports"]


def render_reports(run: Run) -> dict[str, str]:
    """Each file's text by its name. None needs another file or the network."""
    summary = Summary(run)
    document = outline(summary)
    return {
        "report.html": render_html(document),
        "report.md": render_markdown(document),
        "report.tex": render_latex(document),
        "report.json": render_json(summary),
    }
