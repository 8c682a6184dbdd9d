"""The results on stdout."""

from rich import box
from rich.console import Console
from rich.table import Table

from .answer import answer
from .run import Run
from .summary import MEASURES, MethodSummary, footnotes, headline, summarise

# The table needs this much. In a narrower window its lines wrap, which beats losing digits.
LEAST_WIDTH = 80
ROOMY_WIDTH = 100
KEY = (
    "Means over folds. BER: the best attacker's balanced error. Acc.: accuracy. DP: demographic parity. "
    "EO: equalized odds, for each true label. Cells: changed a row, all and categorical. Trans.: transform."
)


def print_results(run: Run) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = max(console.width, LEAST_WIDTH)
    methods = summarise(run)
    console.print(f"\n{headline(run)}\n", style="bold")
    console.print(_table(methods, roomy=console.width >= ROOMY_WIDTH))
    console.print(f"\n{KEY}", style="dim")
    for sign, note in footnotes(methods).items():
        console.print(f"{sign} {note}", style="dim")
    for method in methods:
        for reason in method.failures:
            console.print(f"{method.name} failed: {reason}", style="red")
    if warned := [method.name for method in methods if method.warnings]:
        console.print(f"The report lists warnings from {', '.join(warned)}.", style="dim")
    console.print("\n" + " ".join(answer(run)))


def _table(methods: list[MethodSummary], *, roomy: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1 if roomy else 0), pad_edge=False)
    table.add_column("\nMethod", overflow="fold")
    for measure in MEASURES:
        table.add_column(measure.short_title, justify="right", no_wrap=True, min_width=5)
    for method in methods:
        if method.absence:
            table.add_row(method.name, method.absence)
        else:
            table.add_row(method.label, *(measure.format(method.mean(measure.column)) for measure in MEASURES))
    return table
