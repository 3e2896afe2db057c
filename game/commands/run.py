"""The `run` command: one maneuver, or a sweep of it."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from game.commands import lab_options
from game.commands.lab_options import SetOption, SurfaceOption, VehicleArgument, WithOption
from game.commands.own_maneuver import read_maneuver
from game.console.outputs import ForceOption, Output, checked_output
from physics.core.errors import InputError
from physics.core.files import with_home
from physics.maneuver_names import MANEUVERS

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
CHOICES = f"{', '.join(MANEUVERS)}, or your own as FILE.py:FUNCTION."


class Request(NamedTuple):
    maneuver: str | Callable[..., Any]
    preset: str | Path
    surface: str | None
    values: dict[str, Any]
    parameters: dict[str, Any]
    as_json: bool
    csv: Output | None
    plot: Output | None


def run_maneuver(
    maneuver: Annotated[str, typer.Argument(metavar="MANEUVER", help=CHOICES)],
    vehicle: VehicleArgument,
    surface: SurfaceOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, in SI units.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save every tick.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save plots as .png, .svg or .pdf.")
    ] = None,
    overrides: SetOption = None,
    given: WithOption = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B,C", help="Run once for each value, on all cores."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Show it in the game too.")] = False,
    force: ForceOption = False,
) -> None:
    """Put a vehicle through one test maneuver."""
    if vehicle in MANEUVERS and maneuver not in MANEUVERS:
        raise InputError(f"The maneuver comes first. Did you mean 'run {vehicle} {maneuver}'?")
    named, parameters = read_maneuver(maneuver), lab_options.read_parameters(given)
    values, swept = lab_options.read_values(overrides), lab_options.read_sweeps(sweep)
    for key in values.keys() & swept.keys():
        raise InputError(f"{key} is in both --set and --sweep.")
    for key in parameters.keys() & swept.keys():
        raise InputError(f"{key} is in both --with and --sweep.")
    if watch and swept:
        raise InputError("--watch shows one run, so it cannot go with --sweep. Use --set.")
    table = checked_output("--csv", csv, force)
    picture = checked_output("--plot", plot, force, PLOT_SUFFIXES)
    if table and picture and table.path.resolve() == picture.path.resolve():
        raise InputError("--csv and --plot name the same file.")
    for text in (value for value in parameters.values() if isinstance(value, str)):
        if table and table.path.is_file() and table.path.resolve() == with_home(text).resolve():
            raise InputError(f"--csv will not write over '{text}', which the maneuver reads.")
    preset = lab_options.preset_of(vehicle)
    request = Request(named, preset, surface, values, parameters, as_json, table, picture)
    _check_not_parameters(request)
    if swept:
        _sweep(request, swept)
    else:
        _run(request)
    if watch:
        from game.launch.watching import watch_maneuver

        watch_maneuver(named, preset, surface, values, parameters)


def _check_not_parameters(request: Request) -> None:
    from physics.lab.maneuver import Maneuver

    for key in request.values.keys() & Maneuver(request.maneuver).defaults.keys():
        if key != "trailer":  # the one plain word that is a preset's value
            raise InputError(f"{key} is a parameter of the maneuver. Use --with {key}=...")


def _format(plot: Output) -> str:
    return plot.path.suffix.removeprefix(".").casefold()


def _run(request: Request) -> None:
    from game.console.progress import compile_progress
    from game.reports import data, tables
    from physics.lab import run

    with compile_progress():
        result = run(
            request.maneuver, request.preset, request.surface, request.values, request.parameters
        )
    if request.csv:
        request.csv.write(result.to_csv())
    if request.plot:
        from game.reports.plots import plot_result

        request.plot.write(plot_result(result, _format(request.plot)))
    if request.as_json:
        typer.echo(data.result_json(result))
    else:
        tables.print_result(result)


def _sweep(request: Request, swept: dict[str, list[Any]]) -> None:
    from game.reports import data, tables
    from physics.lab.batch import sweep_jobs

    jobs = sweep_jobs(request.maneuver, swept, request.values, request.parameters)
    keys = list(swept)
    runs = lab_options.run_with_progress(jobs, request.preset, request.surface, bool(request.csv))
    results = [run.result for run in runs if run.result]
    if not results:
        raise InputError(runs[0].failure)
    if request.csv:
        request.csv.write(data.sweep_csv(runs, keys))
    if request.plot:
        from game.reports.plots import plot_sweep

        picture = plot_sweep(results, keys, _format(request.plot))
        request.plot.write(picture)
    if request.as_json:
        typer.echo(data.sweep_json(runs, keys))
    else:
        tables.print_sweep(runs, keys)
