"""Vehicles and levels from glTF files and heightmaps."""

from pathlib import Path


def is_model(name: str | Path) -> bool:
    """Whether a name is that of a glTF file. Asking imports none of the readers."""
    return Path(name).suffix.casefold() in (".glb", ".gltf")
