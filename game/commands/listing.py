"""The `list` command: the names that the other commands take."""

from game.console.terminal import say
from game.descriptions import describe
from physics.core import library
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
