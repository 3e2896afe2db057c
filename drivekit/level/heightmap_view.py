"""Draws a heightmap in the colors and textures of its surfaces."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from panda3d.core import NodePath

from drivekit.render.looks import draw_as_ground
from models.grids import grid_triangles
from models.importing.geometry import Geometry
from models.importing.level.heightmap import Heightmap
from models.mesh import Floats, Integers, Mesh
from models.scenery.palette import GROUND_PAINTS, surface_paint, surface_texture

DRAWN_CELLS = 128  # along the side of a patch that is culled as one
MOST_REFINED_CELLS = 512  # along a side; a coarser heightmap is subdivided to show a finer map
STEEP_FADE = 0.4  # how gray a cliff of a stated surface is


def patches(heightmap: Heightmap, cells: int = DRAWN_CELLS) -> Iterator[Geometry]:
    starts = (range(0, count - 1, cells) for count in heightmap.samples.shape)
    for corner in itertools.product(*starts):
        yield heightmap.patch(*(slice(start, start + cells + 1) for start in corner))


def draw_heightmap(
    heightmap: Heightmap,
    cells: NDArray[np.uint8],
    surfaces: Sequence[str | None],
    parent: NodePath,
    progress: Callable[[float], None],
) -> None:
    """`cells` is stretched over the whole, and has indices into `surfaces`."""
    side = max(heightmap.samples.shape) - 1
    parts = max(min(max(cells.shape), MOST_REFINED_CELLS) // side, 1)
    count = math.prod(math.ceil((n - 1) / DRAWN_CELLS) for n in heightmap.samples.shape)
    paints = [None if surface is None else surface_paint(surface).row() for surface in surfaces]
    for number, patch in enumerate(patches(heightmap.subdivided(parts), DRAWN_CELLS * parts)):
        progress(number / count)
        kinds = heightmap.look_up(cells, patch.positions)
        mesh = _painted(patch, heightmap.height, kinds, paints)
        if parts > 1:
            columns = np.count_nonzero(patch.positions[:, 1] == patch.positions[0, 1])
            mesh = replace(mesh, triangles=_fine_at_borders(kinds.reshape(-1, columns), parts))
        by_triangle = np.median(kinds[mesh.triangles], axis=1).astype(int)
        for kind in np.unique(by_triangle):
            part = mesh.only(by_triangle == kind).attach_to(parent)
            draw_as_ground(part, surface_texture(surfaces[kind]))


def _fine_at_borders(kinds: NDArray[np.uint8], parts: int) -> Integers:
    """Triangles over a subdivided grid. A cell that has only one surface keeps its own two."""
    blocks = sliding_window_view(kinds, (parts + 1, parts + 1))[::parts, ::parts]
    is_mixed = np.ptp(blocks, axis=(2, 3)) > 0
    corners = np.arange(kinds.size).reshape(kinds.shape)[::parts, ::parts]
    coarse = corners.ravel()[grid_triangles(*corners.shape)][~is_mixed.repeat(2)]
    is_fine = is_mixed.repeat(parts, axis=0).repeat(parts, axis=1).repeat(2)
    return np.concatenate([coarse, grid_triangles(*kinds.shape)[is_fine]])


def _painted(
    patch: Geometry, height: float, kinds: NDArray[np.uint8], paints: Sequence[Floats | None]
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
