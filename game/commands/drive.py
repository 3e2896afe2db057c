"""The `drive` command: the sandbox."""

import gc
import math
from pathlib import Path
from typing import Annotated

import typer

from game.console.outputs import ForceOption, checked_output
from physics.core.errors import InputError
from physics.core.files import with_home

OFFSCREEN_SECONDS = 2.0


def drive(
    vehicle: Annotated[
        str | None,
        typer.Argument(
            metavar="VEHICLE",
            help="A preset's name, a TOML file or a glTF model. The last one driven, if none.",
        ),
    ] = None,
    level: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A glTF scene or a heightmap to drive on.")
    ] = None,
    level_scale: Annotated[
        float | None, typer.Option(metavar="M", help="Meters per unit or pixel of that level.")
    ] = None,
    level_height: Annotated[
        float | None, typer.Option(metavar="M", help="Meters from black to white in a heightmap.")
    ] = None,
    level_surfaces: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="A painted map of a heightmap's surfaces.")
    ] = None,
    level_color: Annotated[
        list[str] | None,
        typer.Option(metavar="COLOR=SURFACE", help="What a color of that map means, for each."),
    ] = None,
    area: Annotated[str | None, typer.Option(metavar="NAME", help="Where to start.")] = None,
    gizmos: Annotated[bool, typer.Option("--gizmos", help="Start with the gizmos on.")] = False,
    autopilot: Annotated[bool, typer.Option("--autopilot", help="Lap the circuit.")] = False,
    offscreen: Annotated[
        bool,
        typer.Option(
            "--offscreen",
            help=f"Open no window, and end after {OFFSCREEN_SECONDS:g} s or --seconds.",
        ),
    ] = False,
    seconds: Annotated[
        float | None, typer.Option(metavar="N", help="End after this much simulated time.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Save the last frame as this file.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Drive around the proving ground, or a level of your own."""
    if seconds is not None and not 0 <= seconds < math.inf:
        raise InputError(f"--seconds must be a number from 0 up, not {seconds:g}.")
    if level is None and (level_scale, level_height) != (None, None):
        raise InputError("--level-scale and --level-height need a --level.")
    if level is None and level_surfaces is not None:
        raise InputError("--level-surfaces needs a --level.")
    if level_color and level_surfaces is None:
        raise InputError("--level-color needs --level-surfaces.")
    colors = dict(map(_color_and_surface, level_color)) if level_color else None
    level = level and with_home(level)
    level_surfaces = level_surfaces and with_home(level_surfaces)
    picture = checked_output("--screenshot", screenshot, force, [".png"])
    for option, file in (("--level", level), ("--level-surfaces", level_surfaces)):
        if file and not file.is_file():
            raise InputError(f"{option}: there is no file {file}.")
        if picture and file and picture.path.exists() and picture.path.samefile(file):
            raise InputError(f"--screenshot would replace the level, {file}.")

    gc.disable()  # imports make 200,000 objects and no garbage, so collecting is wasted
    try:
        from game.launch.options import LaunchOptions
    finally:
        gc.freeze()
        gc.enable()

    options = LaunchOptions(
        vehicle, level, level_scale, level_height, area, gizmos, autopilot, level_surfaces, colors
    )
    options.run(offscreen, OFFSCREEN_SECONDS if offscreen and seconds is None else seconds, picture)


def _color_and_surface(text: str) -> tuple[str, str]:
    color, _, surface = text.partition("=")
    if not surface:
        raise InputError(f"--level-color takes COLOR=SURFACE, such as red=mud, not {text!r}.")
    return color.strip(), surface.strip()
