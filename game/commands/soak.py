"""The `soak` command."""

from typing import Annotated

import typer

MAX_MEMORY_GROWTH = 5.0  # MB
LEAK_MINUTES = 30
"""A shorter run is still making its first ruts and loading presets in its second half."""


def soak(
    vehicles: Annotated[
        list[str] | None,
        typer.Argument(metavar="VEHICLE", help="Names or TOML files. All presets if none."),
    ] = None,
    minutes: Annotated[
        float, typer.Option(metavar="N", min=0.1, max=1e5, help="Simulated minutes for each.")
    ] = 60,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same run.")] = 0,
) -> None:
    """Drive at random, and report NaNs, falls, launches and leaks."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    from game.console.progress import load_kernels
    from game.console.terminal import say
    from game.soak import Soak
    from physics import Blueprint
    from physics.core.library import catalog
    from physics.core.text import plain

    blueprints = [Blueprint.load(name) for name in vehicles or catalog("vehicles")]
    load_kernels()
    has_failed, console = False, Console(stderr=True)
    for blueprint in blueprints:
        run, name, seconds = Soak(blueprint, seed), plain(blueprint.name), 60 * minutes
        steps = track(run.run(seconds), escape(name), seconds, console=console, transient=True)
        faults = [fault for fault in steps if fault]
        has_grown = run.memory_growth > MAX_MEMORY_GROWTH
        has_leak = has_grown and minutes >= LEAK_MINUTES
        say(f"{name}: {len(faults) + has_leak} faults, memory {run.memory_growth:+.1f} MB")
        for fault in faults:
            say(f"  at {fault.time:.1f} s, {fault.what}")
        if has_leak:
            say(f"  a leak of over {MAX_MEMORY_GROWTH:g} MB in the second half")
        elif has_grown:
            say(f"  Caches fill at first. To look for a leak, soak for {LEAK_MINUTES} minutes.")
        has_failed |= bool(faults) or has_leak
    raise typer.Exit(int(has_failed))
