"""The `report` command: every maneuver, as one HTML page."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from game.commands import lab_options
from game.commands.lab_options import SetOption, SurfaceOption, VehicleArgument
from game.console.outputs import ForceOption, Output, checked_output
from game.console.terminal import say
from physics.core.files import check_writable
from physics.maneuver_names import MANEUVERS

PAGE_SUFFIXES = (".html", ".htm")


def report(
    vehicle: VehicleArgument,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="The page. By default, a new VEHICLE-report.html."),
    ] = None,
    surface: SurfaceOption = None,
    overrides: SetOption = None,
    force: ForceOption = False,
) -> None:
    """Run every maneuver, and write the results as one HTML page."""
    values = lab_options.read_values(overrides)
    output = checked_output("--out", out, force, PAGE_SUFFIXES)
    if output is None:
        check_writable(_unused_name("report"))
    preset = lab_options.preset_of(vehicle)

    from game.reports import wording
    from physics.lab.batch import Job
    from physics.lab.trial import find_surface, load

    blueprint, ground = load(preset, values), find_surface(surface)
    jobs = [Job(maneuver, values) for maneuver in MANEUVERS]
    runs = lab_options.run_with_progress(jobs, preset, surface, every_channel=False)

    from game.reports.page import make_page

    surface = ground.stem if ground else None
    page = make_page(
        blueprint, wording.conditions(blueprint.name, surface, wording.settings(values)), runs
    )
    stem = "-".join(filter(None, (blueprint.name, surface, "report")))
    output = output or Output(_unused_name(stem))
    output.write(page)
    say(f"Wrote {output.path}")


def _unused_name(stem: str) -> Path:
    paths = (Path(f"{stem}-{number}.html" if number > 1 else f"{stem}.html") for number in count(1))
    return next(path for path in paths if not path.exists())
