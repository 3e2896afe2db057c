"""The `bench` command."""

import gc
from pkgutil import resolve_name
from typing import Annotated

import typer

from game.console.terminal import say
from physics.core.errors import InputError, nearest

SECTIONS = {
    "fleets": "ticks",
    "grounds": "ticks",
    "presets": "ticks",
    "tires": "ticks",
    "soil": "ticks",
    "threads": "ticks",
    "sleep": "ticks",
    "other_bodies": "ticks",
    "memory": "ticks",
    "batch": "batches",
    "learning": "batches",
    "access": "scripting",
    "changes": "scripting",
    "extras": "scripting",
    "streaming": "streaming",
    "stalls": "stalls",
    "maneuvers": "maneuvers",
    "levels": "commands",
    "frames": "commands",
    "rendering": "commands",
    "compiling": "commands",
    "starting": "commands",
}
"""Each benchmark, and its module in `game.bench`, which `--help` need not import."""


def bench(
    sections: Annotated[
        list[str] | None,
        typer.Argument(metavar="SECTION", help=f"Only these: {', '.join(SECTIONS)}."),
    ] = None,
) -> None:
    """Time the physics beside BulletVehicle, the game and its commands."""
    for name in set(sections or ()) - set(SECTIONS):
        raise InputError(f"There is no benchmark named '{name}'. {nearest(name, SECTIONS)}")

    from game.console.progress import load_kernels

    load_kernels()
    say(f"{'':50}{'':28}{'limit':>6}{'goal':>6}")
    for name in sections or SECTIONS:
        gc.collect()
        try:
            for figure in resolve_name(f"game.bench.{SECTIONS[name]}:{name}")():
                limit, goal = ("" if n is None else f"{n:g}" for n in (figure.limit, figure.goal))
                verdict = "" if figure.is_within_limit else "MISSED  "
                result = f"{figure.case:50}{figure.value:8.2f} {figure.unit:19}"
                say(f"{result}{limit:>6}{goal:>6}  {verdict}{figure.note}".rstrip())
        except InputError as error:  # such as no OpenGL
            say(f"{name}: not measured. {error}")
