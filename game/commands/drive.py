"""The `drive` command: the sandbox."""

from presets.errors import InputError


def drive() -> None:
    """Drive around the proving ground, or a level of your own."""
    raise InputError("The sandbox is not in this build.")
