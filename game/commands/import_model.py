"""The `import` command: a glTF vehicle becomes a preset."""

from pathlib import Path
from typing import Annotated

import typer

from game.commands.outputs import ForceOption
from game.commands.terminal import say


def import_model(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A .glb or .gltf file.")],
    out: Annotated[Path, typer.Option(metavar="FILE.toml", help="The preset to write.")],
    length: Annotated[float | None, typer.Option(metavar="M", help="Its overall length.")] = None,
    mass: Annotated[float | None, typer.Option(metavar="KG", help="Its mass.")] = None,
    forward: Annotated[
        str | None, typer.Option(metavar="AXIS", help="Where its nose points in the file, as -Z.")
    ] = None,
    wheel: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A part that is a wheel. Repeat it, or use * and ?."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Turn a glTF vehicle into a preset."""
    from models.importing.preset_file import Overrides, import_vehicle

    notes = import_vehicle(model, out, Overrides(forward, length, mass, wheel or ()), force)
    for note in (*notes, f'Wrote {out}. Try it with: contact-patch drive "{out}"'):
        say(note)
