"""Results as tables for a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from game.reports import wording
from physics.core.text import plain
from physics.lab import Result, Run

PIPED_WIDTH = 160  # characters, for output that goes to a file or a pipe


def _console() -> Console:
    """Names come from users' files, so none is read as markup."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    return console


def _figures(rows: Sequence[tuple[str, str, str]]) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 1))
    table.add_column(min_width=24)
    table.add_column(justify="right", style="bold", min_width=8)
    table.add_column()
    for label, number, unit in rows:
        table.add_row(f" {plain(label)}", plain(number), unit)
    return table


def print_result(result: Result) -> None:
    console = _console()
    console.print(plain(wording.title(result)), style="bold")
    console.print(_figures(wording.figure_rows(result)))
    for note in result.notes:
        console.print(plain(note))


def print_sweep(runs: Sequence[Run], swept: Sequence[str]) -> None:
    """A row for each run. Figures that are the same in all of them are given once, below."""
    console, results = _console(), [run.result for run in runs if run.result]
    first, varying = results[0], wording.varying_figures(results)
    varying = varying or list(first.figures)[:1]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for key in swept:
        table.add_column(plain(key), justify="right", overflow="fold", style="bold")
    for name in varying:
        header = wording.with_unit(first.labels[name], first.units[name])
        table.add_column(plain(header), justify="right", overflow="fold", max_width=14)
    for run in runs:
        figures = run.result.figures if run.result else {}
        table.add_row(
            *(plain(wording.setting(run.values[key])) for key in swept),
            *(plain(wording.number(figures.get(name), first.units[name])) for name in varying),
        )
    console.print(plain(wording.title(first, swept)), style="bold")
    console.print(table)
    rows = zip(first.figures, wording.figure_rows(first), strict=True)
    if same := [row for name, row in rows if name not in varying]:
        console.print("\nThe same in every run:", _figures(same))
    for note in dict.fromkeys(note for result in results for note in result.notes):
        console.print(plain(note))
    for run in runs:
        if run.failure:
            values = wording.settings({key: run.values[key] for key in swept})
            console.print(plain(f"With {values}, {run.failure}"))
