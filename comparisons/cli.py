"""The command `aif360-gansan-compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from .catalog import DATASETS, DEFAULT_METHODS, METHODS
from .errors import UsageError, require_choice
from .results import Status
from .settings import COMMAND, Settings
from .store import REPORT, Store

NOTHING_SUCCEEDED, USAGE_ERROR, INTERRUPTED = 1, 2, 130
METHODS_HELP = (
    f"Methods to compare, separated by commas. By default {', '.join(DEFAULT_METHODS)}. "
    f"On request: {', '.join(name for name in METHODS if name not in DEFAULT_METHODS)}."
)
SENSITIVE_HELP = "The attribute to hide, by default the first of: " + "; ".join(
    f"{' or '.join(attributes)} ({name})" for name, attributes in DATASETS.items()
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command(context_settings={"help_option_names": ["-h", "--help"]})
def compare_command(
    dataset: Annotated[str, typer.Argument(help=f"One of {', '.join(DATASETS)}.")] = "adult",
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for report.html, results.csv and run.json.")],
    methods: Annotated[str | None, typer.Option(metavar="A,B", help=METHODS_HELP)] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="Cross-validation folds.")] = 3,
    sensitive: Annotated[str | None, typer.Option(metavar="NAME", help=f"{SENSITIVE_HELP}.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds the sample, folds, methods and attackers.")] = 0,
    rows: Annotated[int | None, typer.Option(metavar="N", help="Use a stratified sample of at most N rows.")] = None,
) -> None:
    """Cross-validate fairness preprocessors on the same folds, and report what each hides and costs."""
    try:
        require_choice(dataset, DATASETS, "dataset")
        settings = Settings(
            dataset=dataset,
            sensitive=DATASETS[dataset][0] if sensitive is None else sensitive,
            methods=DEFAULT_METHODS if methods is None else _split_names(methods),
            folds=folds,
            seed=seed,
            rows=rows,
        )
        code = _run(settings, Store(out))
    except UsageError as error:
        typer.echo(f"Error: {error}", err=True)
        code = USAGE_ERROR
    except KeyboardInterrupt:
        typer.echo("Interrupted.", err=True)
        code = INTERRUPTED
    raise typer.Exit(code)


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command, and exit with its code."""
    app(args=argv, prog_name=COMMAND)


def _run(settings: Settings, store: Store) -> int:
    # Late, so that help and mistakes do not wait for scikit-learn, AIF360 and matplotlib to load.
    from .experiment import compare
    from .progress import Progress
    from .terminal import print_results

    progress = Progress()
    run = compare(settings, store, progress)
    print_results(run)
    progress.say(f"\nReport: {store.folder / REPORT}")
    if run.status == "interrupted":
        return INTERRUPTED
    return 0 if any(result.status is Status.OK for result in run.results) else NOTHING_SUCCEEDED


def _split_names(names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for name in names.split(",") if name.strip()))
