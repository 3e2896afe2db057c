"""The `list` command: the names that the other commands take."""

from pathlib import Path

from game.commands.terminal import say
from physics.core import files, library
from physics.core.errors import InputError
from physics.maneuver_names import MANEUVERS


def list_presets() -> None:
    """List the vehicles, trailers, surfaces and maneuvers."""
    kinds: tuple[library.Kind, ...] = ("vehicles", "trailers", "surfaces")
    sections: dict[str, dict[str, str]] = {
        kind: {name: describe(path) for name, path in library.catalog(kind).items()}
        for kind in kinds
    }
    sections["maneuvers"] = MANEUVERS
    width = max(len(name) for section in sections.values() for name in section)
    for title, section in sections.items():
        say(title.capitalize())
        for name, description in section.items():
            say(f"  {name:{width}}  {description}".rstrip())
        say("")
    say(f"Your own go in vehicles/, trailers/ and surfaces/ under {library.user_folder()}")


def describe(preset: Path) -> str:
    """The description that a preset states, or else the comment on its first line."""
    try:
        text = files.read_text(preset)
        description = files.parse(text, preset).get("description")
    except InputError as error:
        return str(error)
    first_line = text.partition("\n")[0]
    comment = first_line.lstrip("# ").strip() if first_line.startswith("#") else ""
    return str(description or comment)
