"""Draws a heightmap in the colors and textures of its surfaces."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath

from drivekit.render.looks import draw_as_ground
from models.importing.geometry import Geometry
from models.importing.level.heightmap import Heightmap
from models.mesh import Floats, Integers, Mesh
from models.scenery.palette import GROUND_PAINTS, surface_paint, surface_texture

DRAWN_CELLS = 128  # along the side of a patch that is culled as one
MOST_REFINED_CELLS = 512  # along a side; a coarser heightmap is subdivided to show a finer map
STEEP_FADE = 0.4  # how gray a cliff of a stated surface is


def patches(heightmap: Heightmap) -> Iterator[Geometry]:
    starts = (range(0, count - 1, DRAWN_CELLS) for count in heightmap.samples.shape)
    for corner in itertools.product(*starts):
        yield heightmap.patch(*(slice(start, start + DRAWN_CELLS + 1) for start in corner))


def draw_heightmap(
    heightmap: Heightmap,
    cells: NDArray[np.uint8],
    surfaces: Sequence[str | None],
    parent: NodePath,
    progress: Callable[[float], None],
) -> None:
    """`cells` is stretched over the whole, and has indices into `surfaces`."""
    side = max(heightmap.samples.shape) - 1
    heightmap = heightmap.subdivided(max(min(max(cells.shape), MOST_REFINED_CELLS) // side, 1))
    count = math.prod(math.ceil((n - 1) / DRAWN_CELLS) for n in heightmap.samples.shape)
    paints = [None if surface is None else surface_paint(surface).row() for surface in surfaces]
    for number, patch in enumerate(patches(heightmap)):
        progress(number / count)
        counts = np.array(cells.shape[::-1])
        places = ((patch.positions[:, :2] / heightmap.size + 0.5) * counts).astype(int)
        kinds = cells[tuple(np.clip(places, 0, counts - 1).T[::-1])]
        mesh = _painted(patch, heightmap.height, kinds, paints)
        by_triangle = np.median(kinds[mesh.triangles], axis=1).astype(int)
        for kind in np.unique(by_triangle):
            part = mesh.only(by_triangle == kind).attach_to(parent)
            draw_as_ground(part, surface_texture(surfaces[kind]))


def _painted(
    patch: Geometry, height: float, kinds: Integers, paints: Sequence[Floats | None]
) -> Mesh:
    """Gray where it is steep. With no paint, it is green in hollows and bare on heights."""
    assert patch.normals is not None
    altitude = np.clip(2 * patch.positions[:, 2:] / height - 0.4, 0, 1)
    steepness = np.clip((0.95 - patch.normals[:, 2:]) / 0.15, 0, 1)
    grass, dirt, gravel = (GROUND_PAINTS[name].row() for name in ("grass", "dirt", "gravel"))
    rows = grass * (1 - altitude) + dirt * altitude
    for kind, paint in enumerate(paints):
        if paint is not None:
            rows[kinds == kind] = paint
            steepness[kinds == kind] *= STEEP_FADE
    rows = rows * (1 - steepness) + 0.7 * gravel * steepness
    rows[:, 3] = 1
    return Mesh(patch.positions, patch.normals, rows, patch.triangles)
