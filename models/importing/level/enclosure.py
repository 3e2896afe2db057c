"""Finds a mesh that encloses the rest of a level: a sky dome, a sky box or a hall."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.importing.geometry import Geometry
from models.mesh import Floats, area_vectors, unit

_MIN_WIDTH = 60.0  # m; anything smaller is a building
_MIN_CONTENTS = 0.8  # of the other meshes' vertices; a ground plane may reach beyond a dome
_MIN_ROOF = 0.5  # of its bounding box's footprint; a dome covers pi/4 of that
_TOLERANCE = 0.02  # of its width, for convexity
_MAX_DOME_FACET = 0.05  # of its area, in one plane; a box or a floor has more
_MIN_SKY_DEPTH = 0.1  # of its width, from the lowest of its contents down to its own bottom
_SAMPLES = 500  # of faces, and of vertices


@dataclass(frozen=True)
class Enclosure:
    mesh: Geometry
    is_sky: bool  # it is round all over, or its contents float in it; else it may be a hall
    ceiling: float  # m; the top of what it holds


def find_enclosure(meshes: Sequence[Geometry]) -> Enclosure | None:
    """The highest mesh, if it is a wide convex shell with a roof, and holds most of the others.

    Which way its faces point does not matter, since exporters write skies both ways.
    """
    if len(meshes) < 2:
        return None
    *others, shell = sorted(meshes, key=lambda mesh: mesh.positions[:, 2].max())
    width, length, _ = np.ptp(shell.positions, axis=0)
    if min(width, length) < _MIN_WIDTH:
        return None
    corners = shell.positions[shell.triangles]
    vectors = area_vectors(corners)
    areas = np.linalg.norm(vectors, axis=1)
    offsets = corners[:, 0] - shell.positions.mean(axis=0)
    outward = vectors * np.sign(np.vecdot(vectors, offsets))[:, None]
    if outward[:, 2].clip(0).sum() < _MIN_ROOF * width * length:
        return None
    faces = np.random.default_rng(0).choice(len(areas), _SAMPLES, p=areas / areas.sum())
    normals = unit(outward[faces])
    distances = np.vecdot(normals, corners[faces, 0])

    def beyond(points: Floats) -> Floats:
        """How far each point is outside the sampled faces' planes."""
        return np.asarray((points @ normals.T - distances).max(axis=1))

    ceiling = float(others[-1].positions[:, 2].max())
    tolerance = _TOLERANCE * min(width, length)
    is_convex = beyond(_some_vertices([shell])).max() < tolerance
    is_above = shell.positions[:, 2].max() > ceiling + tolerance
    is_around = shell.positions[:, 2].min() < ceiling + tolerance
    contents = np.mean(beyond(_some_vertices(others)) < 1e-3 * tolerance)
    if not (is_convex and is_above and is_around and contents >= _MIN_CONTENTS):
        return None
    largest_facet = (normals @ normals.T > 0.9999).mean(axis=1).max()
    depth = min(mesh.positions[:, 2].min() for mesh in others) - shell.positions[:, 2].min()
    is_sky = largest_facet < _MAX_DOME_FACET or depth > _MIN_SKY_DEPTH * min(width, length)
    return Enclosure(shell, bool(is_sky), ceiling)


def _some_vertices(meshes: Sequence[Geometry]) -> Floats:
    counts = np.array([len(mesh.positions) for mesh in meshes])
    ends = np.cumsum(counts)
    chosen = np.random.default_rng(0).integers(ends[-1], size=_SAMPLES)
    owners = np.searchsorted(ends, chosen, side="right")
    rows = chosen - (ends - counts)[owners]
    return np.array([meshes[owner].positions[row] for owner, row in zip(owners, rows, strict=True)])
