"""The `report` command: every maneuver, as one HTML page."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from game.commands import lab_options
from game.commands.lab_options import SetOption, SurfaceOption, VehicleArgument
from game.commands.outputs import checked_output
from game.commands.terminal import plain
from physics.core.files import check_writable, write_atomically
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
) -> None:
    """Run every maneuver, and write the results as one HTML page."""
    values = lab_options.read_values(overrides)
    if out is None:
        check_writable(Path("report.html"))
    else:
        out = checked_output("--out", out, PAGE_SUFFIXES)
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
    path = out or _unused_name("-".join(filter(None, (blueprint.name, surface, "report"))))
    write_atomically(path, page, replace=out is not None)
    typer.echo(plain(f"Wrote {path}"))


def _unused_name(stem: str) -> Path:
    paths = (Path(f"{stem}-{number}.html" if number > 1 else f"{stem}.html") for number in count(1))
    return next(path for path in paths if not path.exists())
