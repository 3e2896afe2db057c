"""The `import` command: a glTF vehicle becomes a preset."""

from pathlib import Path
from typing import Annotated

import typer

from game.console.outputs import ForceOption, checked_output
from game.console.terminal import say
from physics.core.errors import InputError


def import_model(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A .glb or .gltf file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="The preset to write.")
    ] = None,
    preview: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", help="A picture of its wheels, hulls and forward."),
    ] = None,
    length: Annotated[float | None, typer.Option(metavar="M", help="Its overall length.")] = None,
    mass: Annotated[float | None, typer.Option(metavar="KG", help="Its mass.")] = None,
    forward: Annotated[
        str | None, typer.Option(metavar="AXIS", help="Where its nose points in the file, as -Z.")
    ] = None,
    wheel: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A part that is a wheel. Repeat it, or use * and ?."),
    ] = None,
    tracks: Annotated[
        bool | None, typer.Option("--tracks/--no-tracks", help="Whether it steers like a tank.")
    ] = None,
    turret: Annotated[
        bool | None, typer.Option("--turret/--no-turret", help="Whether its top turns.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Turn a glTF vehicle into a preset."""
    from models.importing.preset_file import Overrides, import_vehicle

    if out is None and preview is None:
        raise InputError("import needs --out FILE.toml, --preview FILE.png, or both.")
    checked_output("--preview", preview, force, [".png"])
    overrides = Overrides(forward, length, mass, wheel or (), tracks, turret)
    notes = import_vehicle(model, out, overrides, force, preview)
    if preview:
        notes.append(f"Wrote {preview}.")
    if out:
        notes.append(f'Wrote {out}. Try it with: contact-patch drive "{out}"')
    for note in notes:
        say(note)
