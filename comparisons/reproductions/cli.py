"""The command `aif360-gansan-compare reproduce`. Nothing heavy is imported until a reproduction runs."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import UsageError

COMMAND = "aif360-gansan-compare reproduce"
RESULTS = Path("results")
INCOMPLETE, USAGE_ERROR, INTERRUPTED = 1, 2, 130

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Folder for report.html, figures.csv and figures.json. By default results/NAME."),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**31, help="Seeds the splits and the fits.")]

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def list_reproductions(context: typer.Context) -> None:
    """Run an experiment of either paper again, and show its figures beside ours."""
    if context.invoked_subcommand is None:
        typer.echo(f"Usage: {COMMAND} NAME [--out DIR] [--help]\n\nRough costs are for one core and no GPU.\n")
        for command in app.registered_commands:
            typer.echo(f"  {command.name:<17} {command.help}\n  {'':<17} {command.epilog}")


@app.command("spn", help="SPN adjustment on German: safe columns, accuracy and impact.", epilog="Takes a minute.")
def spn(
    context: typer.Context,
    out: Out = None,
    repeats: Annotated[int, typer.Option(metavar="N", min=1, help="Random splits to average over.")] = 10,
    seed: Seed = 0,
) -> None:
    _run(context, out, "spn", repeats=repeats, seed=seed)


@app.command("salary", help="Percentile equivalence on log-normal salaries.", epilog="Takes seconds.")
def salary(
    context: typer.Context,
    out: Out = None,
    rows: Annotated[int, typer.Option(metavar="N", min=200, help="People to learn from, and to score.")] = 100_000,
    seed: Seed = 0,
) -> None:
    _run(context, out, "salary", rows=rows, seed=seed)


@app.command(
    "law",
    help="Percentile equivalence against the additive correction, on law school.",
    epilog="Takes seconds, and needs law_data.csv.",
)
def law(
    context: typer.Context,
    out: Out = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="law_data.csv. By default, looked for in AIF360_GANSAN_DATA.")
    ] = None,
    seed: Seed = 0,
) -> None:
    _run(context, out, "law", data=data, seed=seed)


@app.command("shares", help="GANSan's Table 2: the groups of Adult and German.", epilog="Takes seconds.")
def shares(context: typer.Context, out: Out = None) -> None:
    _run(context, out, "shares")


def _run(context: typer.Context, out: Path | None, module: str, **arguments: Any) -> None:
    from .frame.folder import REPORT, require_usable, save
    from .frame.terminal import show

    folder = out or RESULTS / str(context.info_name)
    try:
        require_usable(folder)
        page = import_module(f".{module}", __package__).reproduce(**arguments)
        show(page)
        save(page, folder, _command_line(context))
    except UsageError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(USAGE_ERROR) from None
    except KeyboardInterrupt:
        typer.echo("Interrupted.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    typer.echo(f"\nReport: {folder / REPORT}", err=True)
    raise typer.Exit(INCOMPLETE if page.failures else 0)


def _command_line(context: typer.Context) -> str:
    """Without the paths, which mean nothing to a colleague and may say too much."""
    flags = [
        f"--{name.replace('_', '-')} {getattr(value, 'value', value)}".replace(", ", ",")
        for name, value in context.params.items()
        if value is not None and name not in ("out", "data", "fits")
    ]
    return " ".join([COMMAND, str(context.info_name), *flags])
