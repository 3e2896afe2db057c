"""Vehicles and levels from glTF files and heightmaps."""

from pathlib import Path

ARCHIVES = (".zip", ".7z", ".rar")
OTHER_FORMATS = (".fbx", ".obj", ".blend", ".dae", ".stl", ".usdz", ".egg", ".bam")


def is_model(name: str | Path) -> bool:
    """Whether a name is for the glTF reader, which tells the way from other formats to its own.

    Asking imports none of the readers.
    """
    return Path(name).suffix.casefold() in (".glb", ".gltf", *ARCHIVES, *OTHER_FORMATS)
