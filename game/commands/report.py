"""The `report` command: every maneuver, as one HTML page."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from game.commands import lab_options
from game.commands.lab_options import SetOption, SurfaceOption, VehicleArgument
from game.commands.own_maneuver import read_maneuver
from game.console.outputs import ForceOption, Output, checked_output
from game.console.terminal import say
from physics.core.errors import InputError, nearest
from physics.core.files import check_writable
from physics.maneuver_names import MANEUVERS

if TYPE_CHECKING:
    from physics.lab.batch import Job

PAGE_SUFFIXES = (".html", ".htm")


def report(
    vehicle: VehicleArgument,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="The page. By default, a new VEHICLE-report.html."),
    ] = None,
    surface: SurfaceOption = None,
    overrides: SetOption = None,
    given: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="MANEUVER.NAME=VALUE", help="Set a parameter, as ride.road=C."
        ),
    ] = None,
    added: Annotated[
        list[str] | None,
        typer.Option("--add", metavar="FILE.py:FUNCTION", help="Add a maneuver of your own."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Run every maneuver, and write the results as one HTML page."""
    values, parameters = lab_options.read_values(overrides), lab_options.read_parameters(given)
    output = checked_output("--out", out, force, PAGE_SUFFIXES)
    if output is None:
        check_writable(_unused_name("report"))
    preset = lab_options.preset_of(vehicle)

    from game.reports import wording
    from physics.lab.maneuver import Maneuver
    from physics.lab.trial import find_surface, load

    blueprint, ground = load(preset, values), find_surface(surface)
    jobs = _jobs(added or [], values, parameters)
    runs = lab_options.run_with_progress(jobs, preset, surface, every_channel=False)

    from game.reports.page import make_page

    surface = ground.stem if ground else None
    conditions = wording.conditions(blueprint.name, surface, wording.settings(parameters | values))
    page = make_page(blueprint, conditions, runs, [Maneuver(j.maneuver).description for j in jobs])
    stem = "-".join(filter(None, (blueprint.name, surface, "report")))
    output = output or Output(_unused_name(stem))
    output.write(page)
    say(f"Wrote {output.path}")


def _jobs(added: list[str], values: dict[str, Any], parameters: dict[str, Any]) -> "list[Job]":
    """Every maneuver. `replay` is among them only if it is given its parameters."""
    from physics.lab.batch import Job
    from physics.lab.maneuver import Maneuver

    maneuvers: dict[str, Any] = {name: name for name in MANEUVERS}
    for own in map(read_maneuver, added):
        if maneuvers.setdefault(name := Maneuver(own).name, own) != own:
            raise InputError(f"The report already has a maneuver named {name}.")
    given: dict[str, dict[str, Any]] = {name: {} for name in maneuvers}
    for key, value in parameters.items():
        name, dot, parameter = key.partition(".")
        if not dot:
            raise InputError(f"--with takes MANEUVER.NAME=VALUE here, as braking.{key}={value}.")
        if (name := name.replace("_", "-")) not in given:
            raise InputError(f"The report has no maneuver named '{name}'. {nearest(name, given)}")
        given[name][parameter] = value
    if not given["replay"]:
        del given["replay"]
    return [Job(maneuvers[name], values, own) for name, own in given.items()]


def _unused_name(stem: str) -> Path:
    paths = (Path(f"{stem}-{number}.html" if number > 1 else f"{stem}.html") for number in count(1))
    return next(path for path in paths if not path.exists())
