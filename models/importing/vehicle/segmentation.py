"""Segments a model into wheels and body, and leaves out collision proxies and scenery."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np

from models.importing.gltf.scene import Part, Scene
from models.importing.limits import check_limit
from models.importing.naming import finest_detail, is_for_collision, is_shadow
from models.importing.vehicle.components import Components, Samples, SceneMesh
from models.importing.vehicle.cylinders import (
    Cylinder,
    find_cylinders,
    fit_cylinders,
    merge_coaxial,
)
from models.importing.vehicle.fused_wheels import find_fused_cylinders
from models.importing.vehicle.wheel_layout import WheelLayout, find_layout
from models.importing.vehicle.wheel_parts import Wheel, assemble_wheels
from models.mesh import Flags, Integers, area_vectors
from physics.chassis.parts import MAX_WHEELS
from physics.core.errors import InputError, nearest

_BODY_SAMPLES = 4000  # triangles that stand for the body when a hull is looked for
_AREA_SAMPLES = 30_000  # points spread over the body; a tail lamp gets about a hundred
_UPRIGHT = 0.99  # the cosine between two directions that are both up
_MAX_LISTED = 40  # parts in a message
_MAX_HELPER_TRIANGLES = 300  # a collision hull or a shadow has few


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A model's wheels and body, in its file's axes and units."""

    mesh: SceneMesh
    component_of_point: Integers
    layout: WheelLayout
    wheels: list[Wheel]
    body: Flags  # for each triangle; helpers and scenery are in neither the body nor a wheel
    body_samples: Samples
    other_cylinders: list[Cylinder]  # spare wheels, steering wheels, lamps


def segment_vehicle(scene: Scene, names: Sequence[str] = ()) -> Segmentation:
    """Segments a model. If there are `names`, the parts so named are the wheels."""
    mesh = SceneMesh(_visible_parts(scene.parts))
    components, layout, others = _find_layout(mesh, names)
    check_limit(len(layout.wheels), MAX_WHEELS, "wheels")
    wheels, body = assemble_wheels(layout.wheels, components)
    layout = replace(layout, wheels=[wheel.cylinder for wheel in wheels])
    body &= ~_is_scenery(components, layout)[components.of_triangle]
    body &= ~_is_hull(mesh, body)[mesh.part_of_triangle]
    samples = mesh.sample(body, _AREA_SAMPLES)
    return Segmentation(mesh, components.of_point, layout, wheels, body, samples, others)


def _visible_parts(parts: list[Part]) -> list[Part]:
    parts = finest_detail(parts)
    triangles = sum(len(part.geometry.triangles) for part in parts)
    shadows = {part for part in parts if is_shadow(part)}
    if sum(len(part.geometry.triangles) for part in shadows) > 0.25 * triangles:
        shadows.clear()
    return [part for part in parts if part not in shadows and not is_for_collision(part)] or parts


def _find_layout(
    mesh: SceneMesh, names: Sequence[str]
) -> tuple[Components, WheelLayout, list[Cylinder]]:
    """Tries each welding, then fused wheels. Also returns the cylinders that are not wheels."""
    for components in mesh.weldings():
        cylinders = _named_cylinders(components, names) if names else find_cylinders(components)
        if layout := find_layout(cylinders, components, all_are_wheels=bool(names)):
            return (
                components,
                layout,
                [cylinder for cylinder in cylinders if cylinder not in layout.wheels],
            )
    for up, cylinders in () if names else find_fused_cylinders(components):
        if (layout := find_layout(cylinders, components)) and layout.up @ up > _UPRIGHT:
            return components, layout, []
    raise InputError(_no_wheels_message(mesh.parts, names))


def _named_cylinders(components: Components, names: Sequence[str]) -> list[Cylinder]:
    """A bounding cylinder for each component of the named parts, whether it is round or not."""
    parts = components.mesh.parts
    labels = [
        {name.casefold() for name in (*(n.name for n in part.node.lineage()), part.material.name)}
        for part in parts
    ]
    is_named = np.zeros(len(parts), bool)
    for name in map(str.casefold, names):
        matches = [name in own or any(fnmatchcase(n, name) for n in own) for own in labels]
        if not any(matches):
            offer = nearest(name, set().union(*labels) - {""})
            raise InputError(f"no part is named {name!r}. {offer} Its parts are {_listed(parts)}")
        is_named |= matches
    named = np.unique(components.of_triangle[is_named[components.mesh.part_of_triangle]])
    cylinders: list[Cylinder] = []
    for component in named[np.argsort(-components.sizes[named])]:
        centroid = components.centroids[component]
        if len(cylinders) > 2 * MAX_WHEELS or any(
            np.linalg.norm(centroid - cylinder.center)
            < np.hypot(cylinder.radius, cylinder.width / 2)
            for cylinder in cylinders
        ):
            continue
        cylinders += fit_cylinders(components, int(component), min_roundness=0.0)
    cylinders = merge_coaxial(cylinders)
    return [cylinder for cylinder in cylinders if cylinder.radius > 0.25 * cylinders[0].radius]


def _is_scenery(components: Components, layout: WheelLayout) -> Flags:
    """Which components are a floor, a plinth, a painted shadow, a backdrop or something far off."""
    radius = max(wheel.radius for wheel in layout.wheels)
    tops = np.full(components.count, -np.inf)
    np.maximum.at(tops, components.of_point, components.mesh.points @ layout.up)
    span = layout.span
    is_far = np.linalg.norm(components.centroids - layout.hubs.mean(axis=0), axis=1) > 3 * span
    return np.asarray(
        (tops < layout.ground + 0.12 * radius) | (components.sizes > 5 * span) | is_far
    )


def _is_hull(mesh: SceneMesh, body: Flags) -> Flags:
    """Which parts are unnamed collision shapes: a few plain faces that hide the real body."""
    counts = np.bincount(mesh.part_of_triangle[body], minlength=len(mesh.parts))
    is_hull = np.zeros(len(counts), bool)
    samples = np.flatnonzero(body)[:: counts.sum() // _BODY_SAMPLES + 1]
    simple = np.flatnonzero((counts >= 4) & (counts <= _MAX_HELPER_TRIANGLES))
    areas = np.bincount(mesh.part_of_triangle, mesh.areas)
    for index in simple[np.argsort(-areas[simple])[:4]]:
        others = samples[mesh.part_of_triangle[samples] != index]
        if mesh.parts[index].material.texture or counts.sum() < 2 * counts[index]:
            continue
        hull = mesh.points[mesh.part_of_point == index]
        rest = mesh.points[mesh.triangles[others]].reshape(-1, 3)
        margin = 0.02 * np.ptp(hull, axis=0).max()
        inside = ((rest > hull.min(axis=0) - margin) & (rest < hull.max(axis=0) + margin)).all(1)
        fills = (np.ptp(rest, axis=0) > 0.75 * np.ptp(hull, axis=0)).all() if len(rest) else False
        # Lamps and trim around a plain body fill it too, but they have little area.
        is_covered = areas[counts > 0].sum() - areas[index] > 0.6 * areas[index]
        is_hull[index] = fills and is_covered and inside.mean() > 0.95 and _is_convex(mesh, index)
    return is_hull


def _is_convex(mesh: SceneMesh, part: int) -> bool:
    corners = mesh.points[mesh.triangles[mesh.part_of_triangle == part]]
    normals = area_vectors(corners)
    heights = corners.reshape(-1, 3) @ normals.T - (corners[:, 0] * normals).sum(axis=1)
    return bool((np.minimum(heights.max(0), -heights.min(0)) <= 0.01 * np.ptp(heights, 0)).all())


def _no_wheels_message(parts: list[Part], names: Sequence[str]) -> str:
    if names:
        return (
            f"the parts named {', '.join(map(repr, names))} are not wheels on two or more axles. "
            "Name every wheel, and nothing else"
        )
    return (
        f"no wheels were found on two or more axles. Its parts are {_listed(parts)}. Name the "
        "wheels with `import --wheel NAME`, once for each or with a pattern, as in "
        f"--wheel {parts[-1].node.name!r} or --wheel 'tire*'"
    )


def _listed(parts: list[Part]) -> str:
    labels = list(dict.fromkeys(part.node.name for part in parts))
    more = f" and {len(labels) - _MAX_LISTED} more" if len(labels) > _MAX_LISTED else ""
    return ", ".join(map(repr, labels[:_MAX_LISTED])) + more
