"""Opens a vehicle's file and takes it apart, only once where it is imported and then drawn."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from models.importing.gltf.container import reading
from models.importing.gltf.materials import Images
from models.importing.gltf.scene import read_scene
from models.importing.vehicle.wheel_finder import Anatomy, find_wheels


class OpenModel(NamedTuple):
    anatomy: Anatomy
    images: Images


_held: dict[Path, OpenModel] = {}
"""At most one, and only until the next model is opened, as a large one takes a gigabyte."""


def open_model(file: Path, wheels: Sequence[str] = ()) -> OpenModel:
    """If there are `wheels`, the parts so named are the wheels."""
    held = _held.get(file.resolve()) if _held and not wheels else None
    _held.clear()
    if held:
        return held
    scene = read_scene(file)
    with reading(file):
        return OpenModel(find_wheels(scene, wheels), scene.images)


def hold_model(file: Path) -> OpenModel:
    """Opens a model afresh, and keeps it for the next `open_model`."""
    _held.clear()
    _held[file.resolve()] = model = open_model(file)
    return model
