"""A reproduction on stdout."""

from rich import box
from rich.console import Console
from rich.table import Table

from .page import Page, Section

# In a narrower window the lines wrap, which beats losing digits.
LEAST_WIDTH = 110


def show(page: Page) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    prose_width, console.width = min(console.width, LEAST_WIDTH), max(console.width, LEAST_WIDTH)
    console.print(page.title, style="bold")
    console.print(page.protocol, width=prose_width)
    for section in page.sections:
        console.print(f"\n{section.title}\n", style="bold")
        console.print(_table(section))
        for note in section.notes:
            console.print(f"\n{note}", width=prose_width)
    if page.notes:
        console.print("\nWhere the runs differ", style="bold")
    for note in page.notes:
        console.print(f"\n{note}", width=prose_width)
    for failure in page.failures:
        console.print(f"\n{failure}", style="red", width=prose_width)


def _table(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(no_wrap=True)
    for measure, sides in section.sides.items():
        for side in sides:
            heading = measure.replace(" ", "\n") if side == sides[0] else ""
            table.add_column(f"{heading}\n{side}", justify="right", overflow="fold")
    for row in section.rows:
        table.add_row(row, *(cell.text for cell in section.cells(row)))
    return table
