"""Surfaces by name, and the table of those that a simulation has met."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from physics.core import files, library
from physics.core.columns import Source
from physics.core.errors import InputError
from physics.ground.soil import Soil, is_soil
from physics.ground.surfaces import Surface

SOIL_KEYS = ("n", "kc", "kphi", "cohesion", "friction_angle", "shear_modulus")


def load_surface(name: str | Path) -> Surface:
    """A built-in surface, one from the user's folder, or a TOML file."""
    path = library.find(name, "surfaces")
    table = files.parse(files.read_text(path), path)
    if not table:
        raise InputError(f"{path}: it states nothing. A surface needs at least a grip.")
    try:
        surface = Surface(**table)
        if "soil" in table:
            _check_soil(table["soil"], surface.soil)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return surface


def _check_soil(stated: dict[str, Any], soil: Soil) -> None:
    if missing := [key for key in SOIL_KEYS if key not in stated]:
        raise InputError(f"[soil] lacks {', '.join(missing)}. It needs {', '.join(SOIL_KEYS)}.")
    if not is_soil(soil):
        raise InputError("[soil] would bear no load. Its kphi or its kc must be above 0.")


def surface_tag(surface: str | Path | None) -> str | None:
    """A known surface's name, or else the full path of its file."""
    if surface is None:
        return None
    load_surface(surface)  # so that a bad one fails now, and not under a wheel
    if isinstance(surface, str) and library.name_key(surface) in library.catalog("surfaces"):
        return library.name_key(surface)
    return str(library.find(surface, "surfaces").resolve())


class Surfaces:
    """Row 0 is untagged ground, which leaves a tire as it is. `on_change` hears of each edit."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.names: list[str | None] = []
        self.records: list[Surface] = []
        self.revision = 0  # rises with each edit
        self._by_tag = {"": 0}
        self._on_change = on_change
        self._add(None, Surface())

    @property
    def has_soil(self) -> bool:
        return any(is_soil(surface.soil) for surface in self.records)

    def index(self, tag: str) -> int:
        if tag not in self._by_tag:
            surface = load_surface(tag)
            self._by_tag[tag] = self._add(library.find(tag, "surfaces").stem, surface)
        return self._by_tag[tag]

    def _add(self, name: str | None, surface: Surface) -> int:
        surface._storage.on_change = self._take_edit
        self.names.append(name)
        self.records.append(surface)
        self.array = self._models().copy()
        return len(self.records) - 1

    def _models(self) -> NDArray[Any]:
        return Source.copied_from(Surface, self.records).models

    def _take_edit(self) -> None:
        self.array[:] = self._models()
        self.revision += 1
        self._on_change()
