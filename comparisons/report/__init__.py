"""The HTML report."""

from .page import render_report

__all__ = ["render_report"]
