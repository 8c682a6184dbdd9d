"""The options that several reproductions take."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from .recipes import Kind

RECIPE_HELP = "By default the paper's. On Adult without a GPU, the fast one and one epoch of the paper's."
FITS_HELP = (
    "Folder that keeps the sanitizers, so that a run resumes and others reuse them. "
    "By default results/fits, or fits inside --out."
)

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Folder for report.html, figures.csv and figures.json. By default results/NAME."),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**31, help="Seeds the splits and the fits.")]
RecipeName = Annotated[Kind | None, typer.Option(help=RECIPE_HELP)]
Epochs = Annotated[int | None, typer.Option(metavar="N", min=1, help="Shorten the training. The output says so.")]
Alpha = Annotated[float, typer.Option(metavar="A", min=0, max=1, help="The weight of protection against fidelity.")]
Alphas = Annotated[list[str], typer.Option(metavar="A,B", help="Weights of protection against fidelity, from 0 to 1.")]
Rows = Annotated[int | None, typer.Option(metavar="N", min=200, help="Use a sample of at most N rows.")]
Jobs = Annotated[int, typer.Option(metavar="N", min=1, help="Fits to run at once.")]
Fits = Annotated[Path | None, typer.Option(metavar="DIR", help=FITS_HELP)]


def parse_alphas(flags: list[str]) -> tuple[float, ...]:
    text = ",".join(flags)
    mistake = UsageError(f"--alphas should be numbers from 0 to 1 with commas between them, got {text!r}.")
    try:
        alphas = {float(part) for part in text.split(",")}
    except ValueError:
        raise mistake from None
    if not all(0 <= alpha <= 1 for alpha in alphas):
        raise mistake
    return tuple(sorted(alphas))
