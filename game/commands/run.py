"""The `run` command: one maneuver, or a sweep of it."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from game.commands import lab_options
from game.commands.lab_options import SetOption, SurfaceOption, VehicleArgument
from game.commands.outputs import checked_output, checked_table
from physics.core.errors import InputError
from physics.core.files import write_atomically
from physics.maneuver_names import MANEUVERS, find_maneuver

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Request(NamedTuple):
    maneuver: str
    preset: str | Path
    surface: str | None
    values: dict[str, Any]
    as_json: bool
    csv: Path | None
    plot: Path | None


def run_maneuver(
    maneuver: Annotated[str, typer.Argument(metavar="MANEUVER", help=f"{', '.join(MANEUVERS)}.")],
    vehicle: VehicleArgument,
    surface: SurfaceOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, in SI units.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save every tick.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save plots as .png, .svg or .pdf.")
    ] = None,
    overrides: SetOption = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B,C", help="Run once for each value, on all cores."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Show it in the game too.")] = False,
) -> None:
    """Put a vehicle through one test maneuver."""
    if vehicle in MANEUVERS and maneuver not in MANEUVERS:
        raise InputError(f"The maneuver comes first. Did you mean 'run {vehicle} {maneuver}'?")
    maneuver = find_maneuver(maneuver)
    values, swept = lab_options.read_values(overrides), lab_options.read_sweeps(sweep)
    for key in values.keys() & swept.keys():
        raise InputError(f"{key} is in both --set and --sweep.")
    if watch and swept:
        raise InputError("--watch shows one run, so it cannot go with --sweep. Use --set.")
    csv = csv and checked_table("--csv", csv)
    plot = plot and checked_output("--plot", plot, PLOT_SUFFIXES)
    if csv and plot and csv.resolve() == plot.resolve():
        raise InputError("--csv and --plot name the same file.")
    preset = lab_options.preset_of(vehicle)
    request = Request(maneuver, preset, surface, values, as_json, csv, plot)
    if swept:
        _sweep(request, swept)
    else:
        _run(request)
    if watch:
        from game.app.watching import watch_maneuver

        watch_maneuver(maneuver, preset, surface, values)


def _format(plot: Path) -> str:
    return plot.suffix.removeprefix(".").casefold()


def _run(request: Request) -> None:
    from game.commands.progress import compile_progress
    from game.reports import data, tables
    from physics.lab import run

    with compile_progress():
        result = run(request.maneuver, request.preset, request.surface, request.values)
    if request.csv:
        write_atomically(request.csv, result.to_csv(), replace=True)
    if request.plot:
        from game.reports.plots import plot_result

        write_atomically(request.plot, plot_result(result, _format(request.plot)), replace=True)
    if request.as_json:
        typer.echo(data.result_json(result))
    else:
        tables.print_result(result)


def _sweep(request: Request, swept: dict[str, list[Any]]) -> None:
    from game.reports import data, tables
    from physics.lab.batch import sweep_jobs

    jobs, keys = sweep_jobs(request.maneuver, swept, request.values), list(swept)
    runs = lab_options.run_with_progress(jobs, request.preset, request.surface, bool(request.csv))
    results = [run.result for run in runs if run.result]
    if not results:
        raise InputError(runs[0].failure)
    if request.csv:
        write_atomically(request.csv, data.sweep_csv(runs, keys), replace=True)
    if request.plot:
        from game.reports.plots import plot_sweep

        picture = plot_sweep(results, keys, _format(request.plot))
        write_atomically(request.plot, picture, replace=True)
    if request.as_json:
        typer.echo(data.sweep_json(runs, keys))
    else:
        tables.print_sweep(runs, keys)
