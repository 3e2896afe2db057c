"""Which surface a point of a body has, where the body has a map of several.

A map is two blocks of `Ground.geometry`. Its cells hold places in its legend, so that any number of
bodies and simulations can share them. Its header is the body's own: the corner of the first cell
(x, y, 0), the cells per meter (x, y, 0), the counts (columns, rows, 0), and then the legend as rows
of the table of surfaces.
"""

import numpy as np
from numpy.typing import NDArray

from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import Vec3, cross, scaled, to_local
from physics.ground.layout import NO_MAP, Body, Ground, load_vector

CORNER, DENSITY, COUNTS, LEGEND = 0, 3, 6, 9


@kernel
def surface_at(ground: Ground, index: int, point: Vec3, elapsed: float) -> int:
    """The surface's row at a point of a body, in the world, `elapsed` seconds into the tick."""
    body = ground.bodies[index]
    if body.map_header == NO_MAP:
        surface: int = body.surface
        return surface
    return _look_up(body, ground.geometry, point, elapsed)


@shared_kernel
def _look_up(body: Body, floats: NDArray[np.float32], point: Vec3, elapsed: float) -> int:
    arm, header = point - body.position, body.map_header
    arm -= (body.velocity + cross(body.angular_velocity, arm)) * elapsed
    offset = to_local(body.rotation, arm) - load_vector(floats, header + CORNER)
    cell = scaled(offset, load_vector(floats, header + DENSITY))
    counts = load_vector(floats, header + COUNTS)
    if not (0.0 <= cell.x < counts.x and 0.0 <= cell.y < counts.y):
        return body.surface
    place = floats[body.map_cells + int(cell.y) * int(counts.x) + int(cell.x)]
    return int(floats[header + LEGEND + int(place)])
