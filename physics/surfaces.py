"""Surfaces by name, and the table of those that a simulation has met."""

from pathlib import Path

import numpy as np

from physics.core import files, library
from physics.core.errors import InputError
from physics.core.tables import Table
from physics.ground.surfaces import Surface


def load_surface(name: str | Path) -> Surface:
    """A built-in surface, one from the user's folder, or a TOML file."""
    path = library.find(name, "surfaces")
    table = files.parse(files.read_text(path), path)
    if not table:
        raise InputError(f"{path}: it states nothing. A surface needs at least a grip.")
    try:
        return Surface(**table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


class Surfaces:
    """Row 0 is untagged ground, which leaves a tire as it is."""

    def __init__(self) -> None:
        self.names: list[str | None] = [None]
        self.records = [Surface()]
        self._table = Table(Surface)
        self._table.place(self.records)
        self._by_tag = {"": 0}

    @property
    def array(self) -> np.ndarray:
        return self._table.array

    def index(self, tag: str) -> int:
        if tag not in self._by_tag:
            self.records.append(load_surface(tag))
            self.names.append(library.find(tag, "surfaces").stem)
            self._by_tag[tag] = self._table.place(self.records[-1:])
        return self._by_tag[tag]
