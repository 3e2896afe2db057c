"""Finds what a file holds besides the vehicle: collision proxies, shadows and scenery."""

from itertools import product

import numpy as np

from models.importing.gltf.materials import Material
from models.importing.gltf.scene import Part
from models.importing.naming import finest_detail, is_collision_proxy, is_shadow
from models.importing.vehicle.components import Components, SceneMesh
from models.importing.vehicle.cylinders import is_sphere
from models.importing.vehicle.wheel_layout import WheelLayout
from models.mesh import Flags, Floats, area_vectors, unit

_PAINT_WORDS = {"paint", "carpaint", "bodywork"}  # a part that is so called is meant to be seen
_MAX_SHELL_TRIANGLES = 500
_MAX_SHELLS = 4  # parts that are tested, largest first
_RAY_ORIGINS = 300  # points on the body; they give the hidden fraction to within 3%
_VIEWS = unit(np.array([v for v in product((-1.0, 0, 1), (-1, 0, 1), (0, 1)) if any(v)]) + 0.01)
_SHELL_MARGIN = 1.04  # a shell is grown by this, because a body may touch or graze it
_MIN_HIDDEN = 0.7  # of the body's area
_MIN_FILL = 0.6  # the body's extents over the shell's


def visible_parts(parts: list[Part]) -> list[Part]:
    """The parts that are not marked as collision proxies, shadows or coarse levels of detail."""
    parts = finest_detail(parts)
    triangles = sum(len(part.geometry.triangles) for part in parts)
    shadows = {part for part in parts if is_shadow(part)}
    if sum(len(part.geometry.triangles) for part in shadows) > 0.25 * triangles:
        shadows.clear()
    return [part for part in parts if part not in shadows and not is_collision_proxy(part)] or parts


def find_scenery(components: Components, layout: WheelLayout) -> Flags:
    """Which components are a floor, a plinth, a painted shadow, a backdrop or something far off."""
    radius, span = max(wheel.radius for wheel in layout.wheels), layout.span
    tops = components.bounds(components.mesh.points @ layout.up[:, None])[1][:, 0]
    is_far = np.linalg.norm(components.centroids - layout.hubs.mean(axis=0), axis=1) > 3 * span
    is_flat = tops < layout.ground + 0.12 * radius
    return np.asarray(is_flat | is_far | (components.sizes > 5 * span))


def find_unmarked_proxies(mesh: SceneMesh, body: Flags, layout: WheelLayout) -> Flags:
    """Which parts are collision shapes, though neither their names nor their extras say so."""
    is_proxy = _bare_spheres(mesh, body)
    body = body & ~is_proxy[mesh.part_of_triangle]
    counts = np.bincount(mesh.part_of_triangle[body], minlength=len(mesh.parts))
    areas = np.bincount(mesh.part_of_triangle, mesh.areas * body)
    is_plain = np.array([part.material.texture is None for part in mesh.parts])
    is_plain &= ~mesh.hinted(_PAINT_WORDS)
    simple = np.flatnonzero(is_plain & (counts >= 4) & (counts <= _MAX_SHELL_TRIANGLES))
    for part in simple[np.argsort(-areas[simple])[:_MAX_SHELLS]]:
        # Lamps and trim on a plain body have little area. The more detail the rest has, the less
        # area it needs, as a kart's open frame has little.
        detail = (counts.sum() - counts[part]) / counts[part]
        if detail >= 1 and areas.sum() - areas[part] > max(0.6 / detail**0.5, 0.25) * areas[part]:
            own = mesh.part_of_triangle == part
            rest = mesh.sample(body & ~own, _RAY_ORIGINS).points
            shell = mesh.points[mesh.triangles[own]]
            if _hides(shell @ layout.axes.T, rest @ layout.axes.T):
                # A shell is no part of what the next one hides, or a body would go with its copy.
                is_proxy[part], body = True, body & ~own
                counts[part], areas[part] = 0, 0.0
    return is_proxy


def _bare_spheres(mesh: SceneMesh, body: Flags) -> Flags:
    """Which parts are spheres with no material, in a model whose other parts mostly have one."""
    is_bare = np.array([_has_no_material(part) for part in mesh.parts])
    is_bare &= [part.geometry.colors is None for part in mesh.parts]
    spheres = np.zeros(len(is_bare), bool)
    starts = np.searchsorted(mesh.part_of_point, np.arange(len(is_bare) + 1))
    for part in np.flatnonzero(is_bare) if not is_bare.all() else ():
        spheres[part] = is_sphere(mesh.points[starts[part] : starts[part + 1]])
    areas = np.bincount(mesh.part_of_triangle, mesh.areas * body)
    return spheres & bool(areas[~is_bare].sum() > areas[is_bare & ~spheres].sum())


def _has_no_material(part: Part) -> bool:
    return vars(part.material) == vars(Material())


def _hides(shell: Floats, points: Floats) -> bool:
    """Whether points fill a shell, and most are hidden by it from all sides and from above.

    A real body does not hide its seats like that, because it has windows.
    """
    low, high = shell.min(axis=(0, 1)), shell.max(axis=(0, 1))
    if (np.ptp(points, axis=0) < _MIN_FILL * (high - low)).any():
        return False
    middle = (low + high) / 2
    shell = middle + _SHELL_MARGIN * (shell - middle)
    is_hidden = np.all([_is_hit(shell, points, view) for view in _VIEWS], axis=0)
    return bool(is_hidden.mean() > _MIN_HIDDEN)


def _is_hit(corners: Floats, origins: Floats, direction: Floats) -> Flags:
    """Whether the ray from each origin hits any triangle, by the Möller-Trumbore test."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = 2 * area_vectors(corners)
    determinants = -normals @ direction
    with np.errstate(divide="ignore", invalid="ignore"):  # a parallel ray gives NaN, and misses
        u, v, distance = (
            (origins @ axes.T - (corners[:, 0] * axes).sum(axis=1)) / determinants
            for axes in (np.cross(direction, second), np.cross(first, direction), normals)
        )
        return np.asarray(((u >= 0) & (v >= 0) & (u + v <= 1) & (distance > 0)).any(axis=1))
