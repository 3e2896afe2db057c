"""Remembers the vehicle that was driven last, for the next start."""

from contextlib import suppress
from pathlib import Path

from game.app.garage import Garage
from game.app.part import Part
from game.console.terminal import tell
from physics import Blueprint, InputError
from physics.core import files, library

FIRST = "sedan"


class LastVehicle(Part):
    def __init__(self, garage: Garage) -> None:
        self._garage = garage

    def destroy(self) -> None:
        blueprint = self._garage.player.blueprint
        is_listed = blueprint.path in library.catalog("vehicles").values()
        preset = blueprint.name if is_listed else str(blueprint.path.absolute())
        if blueprint.machine.engine.is_fitted:
            with suppress(InputError):  # a read-only home still plays
                files.write_atomically(_file(), f"{preset}\n", replace=True)


def last_vehicle() -> Blueprint:
    """The sedan, if there is none or it no longer loads."""
    try:
        return Blueprint.load(files.read_text(_file()).strip() if _file().exists() else FIRST)
    except InputError as error:
        tell(f"Starting in the {FIRST}, since the last vehicle does not load. {error}")
        return Blueprint.load(FIRST)


def _file() -> Path:
    return library.user_folder() / "last_vehicle.txt"
