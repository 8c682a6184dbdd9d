"""Figures made without pyplot, so that no window opens and no global state changes."""

import io

from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"]
WIDTH = 10


class _NotebookFigure(Figure):
    """Notebooks only know how to show a plain Figure once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def new_figure(height: float) -> Figure:
    return _NotebookFigure(figsize=(WIDTH, height), layout="constrained")
