"""Copies a body's `SurfaceMap` into the ground, as `ground/surface_map.py` reads it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from physics.bullet.mirror.bam import Floats
from physics.bullet.mirror.pool import Geometry
from physics.bullet.mirror.store import Store
from physics.ground.layout import NO_MAP, PLANE
from physics.surface_map import SurfaceMap


def set_surface_map(
    store: Store,
    index: int,
    colliders: list[int],
    surface_map: SurfaceMap | None,
    legend: Sequence[int],
) -> tuple[Geometry, ...]:
    """Gives a body its map, or none. The caller must keep what is returned."""
    body = store.ground.bodies[index]
    body["map_header"] = NO_MAP
    if surface_map is None:
        return ()
    if surface_map.size is not None:
        size = np.array(surface_map.size)
        corner = surface_map.center - size / 2
    else:
        rows = store.ground.colliders[colliders]
        rows = rows[rows["kind"] != PLANE]
        if not len(rows):
            return ()
        corner = (rows["center"] - rows["half"]).min(axis=0)[:2]
        size = (rows["center"] + rows["half"]).max(axis=0)[:2] - corner
    counts = surface_map.cells.shape[::-1]
    numbers = (*corner, 0.0, *(counts / size), 0.0, *counts, 0.0, *legend)
    header = store.pool.shared(("map header", numbers), lambda: _block(numbers))
    cells = store.pool.shared(surface_map, lambda: _block(surface_map.cells))
    body["map_header"], body["map_cells"] = header.start, cells.start
    store.ground = store.ground._replace(geometry=store.pool.floats)  # it may have grown
    return header, cells


def _block(numbers: ArrayLike) -> tuple[Geometry, Floats]:
    return Geometry(np.zeros(3), np.zeros(3), {}), np.asarray(numbers, np.float32).ravel()
