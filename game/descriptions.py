"""A preset's one-line description, for lists and menus."""

from pathlib import Path

from physics.core import files
from physics.core.errors import InputError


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
