"""Reads and segments a vehicle's file, with a cache between importing it and drawing it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from models.importing.gltf.container import reading
from models.importing.gltf.scene import read_scene
from models.importing.gltf.textures import Images
from models.importing.vehicle.segmentation import Segmentation, segment_vehicle


class LoadedModel(NamedTuple):
    segments: Segmentation
    images: Images


_cache: dict[Path, LoadedModel] = {}
"""Holds at most one model, until the next load, because a large one takes a gigabyte."""


def load_model(file: Path, wheels: Sequence[str] = ()) -> LoadedModel:
    """If there are `wheels`, the parts so named are the wheels."""
    cached = _cache.get(file.resolve()) if _cache and not wheels else None
    _cache.clear()
    if cached:
        return cached
    scene = read_scene(file)
    with reading(file):
        return LoadedModel(segment_vehicle(scene, wheels), scene.images)


def load_and_cache(file: Path) -> LoadedModel:
    """Loads a model, and caches it for the next `load_model`."""
    _cache.clear()
    _cache[file.resolve()] = model = load_model(file)
    return model
