"""Finds a model's wheels from its geometry, and tells its body from helpers and scenery."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np

from models.importing.gltf.scene import Part, Scene
from models.importing.limits import check_limit
from models.importing.naming import finest_detail, is_for_collision, is_shadow
from models.importing.vehicle.discs import Disc, find_discs, fit_discs, merge_coaxial
from models.importing.vehicle.fused import find_fused_discs
from models.importing.vehicle.pieces import Pieces, Samples, Surface
from models.importing.vehicle.stance import Stance, find_stance
from models.importing.vehicle.wheel_parts import Wheel, gather_wheels
from models.mesh import Flags, Integers, area_vectors
from physics.chassis.parts import MAX_WHEELS
from physics.core.errors import InputError, nearest

_BODY_SAMPLES = 4000  # triangles that stand for the body when a hull is looked for
_AREA_SAMPLES = 30_000  # points spread over the body; a tail lamp gets about a hundred
_UPRIGHT = 0.99  # the cosine between two directions that are both up
_MOST_LISTED = 40  # parts in a message
_MOST_HELPER_TRIANGLES = 300  # a collision hull or a shadow has few


@dataclass(frozen=True, eq=False)
class Anatomy:
    """A model taken apart, still in its file's axes and units."""

    surface: Surface
    piece_of_point: Integers
    stance: Stance
    wheels: list[Wheel]
    body: Flags  # for each triangle; helpers and scenery are in neither the body nor a wheel
    body_samples: Samples
    other_discs: list[Disc]  # spare wheels, steering wheels, lamps


def find_wheels(scene: Scene, names: Sequence[str] = ()) -> Anatomy:
    """Takes a model apart. If there are `names`, the parts so named are the wheels."""
    surface = Surface(_without_helpers(scene.parts))
    pieces, stance, others = _stand(surface, names)
    check_limit(len(stance.wheels), MAX_WHEELS, "wheels")
    wheels, body = gather_wheels(stance.wheels, pieces)
    stance = replace(stance, wheels=[wheel.disc for wheel in wheels])
    body &= ~_is_scenery(pieces, stance)[pieces.of_triangle]
    body &= ~_is_hull(surface, body)[surface.part_of_triangle]
    samples = surface.sample(body, _AREA_SAMPLES)
    return Anatomy(surface, pieces.of_point, stance, wheels, body, samples, others)


def _without_helpers(parts: list[Part]) -> list[Part]:
    parts = finest_detail(parts)
    triangles = sum(len(part.geometry.triangles) for part in parts)
    shadows = {part for part in parts if is_shadow(part)}
    if sum(len(part.geometry.triangles) for part in shadows) > 0.25 * triangles:
        shadows.clear()
    return [part for part in parts if part not in shadows and not is_for_collision(part)] or parts


def _stand(surface: Surface, names: Sequence[str]) -> tuple[Pieces, Stance, list[Disc]]:
    """Tries each way to see the model, plainest first. Also gives the discs that are not wheels."""
    for pieces in surface.splits():
        discs = _named_discs(pieces, names) if names else find_discs(pieces)
        if stance := find_stance(discs, pieces, all_are_wheels=bool(names)):
            return pieces, stance, [disc for disc in discs if disc not in stance.wheels]
    for up, discs in () if names else find_fused_discs(pieces):
        if (stance := find_stance(discs, pieces)) and stance.up @ up > _UPRIGHT:
            return pieces, stance, []
    raise InputError(_no_wheels_message(surface.parts, names))


def _named_discs(pieces: Pieces, names: Sequence[str]) -> list[Disc]:
    """A disc around each lump of the named parts, whether it is round or not."""
    parts = pieces.surface.parts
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
    named = np.unique(pieces.of_triangle[is_named[pieces.surface.part_of_triangle]])
    discs: list[Disc] = []
    for piece in named[np.argsort(-pieces.sizes[named])]:
        centroid = pieces.centroids[piece]
        if len(discs) > 2 * MAX_WHEELS or any(
            np.linalg.norm(centroid - disc.center) < np.hypot(disc.radius, disc.width / 2)
            for disc in discs
        ):
            continue
        discs += fit_discs(pieces, int(piece), least_roundness=0.0)
    discs = merge_coaxial(discs)
    return [disc for disc in discs if disc.radius > 0.25 * discs[0].radius]


def _is_scenery(pieces: Pieces, stance: Stance) -> Flags:
    """Which pieces are a floor, a plinth, a painted shadow, a backdrop or something far off."""
    radius = max(wheel.radius for wheel in stance.wheels)
    tops = np.full(pieces.count, -np.inf)
    np.maximum.at(tops, pieces.of_point, pieces.surface.points @ stance.up)
    span = stance.span
    is_far = np.linalg.norm(pieces.centroids - stance.hubs.mean(axis=0), axis=1) > 3 * span
    return np.asarray((tops < stance.ground + 0.12 * radius) | (pieces.sizes > 5 * span) | is_far)


def _is_hull(surface: Surface, body: Flags) -> Flags:
    """Which parts are unnamed collision shapes: a few plain faces that hide the real body."""
    counts = np.bincount(surface.part_of_triangle[body], minlength=len(surface.parts))
    is_hull = np.zeros(len(counts), bool)
    samples = np.flatnonzero(body)[:: counts.sum() // _BODY_SAMPLES + 1]
    simple = np.flatnonzero((counts >= 4) & (counts <= _MOST_HELPER_TRIANGLES))
    areas = np.bincount(surface.part_of_triangle, surface.areas)
    for index in simple[np.argsort(-areas[simple])[:4]]:
        others = samples[surface.part_of_triangle[samples] != index]
        if surface.parts[index].material.texture or counts.sum() < 2 * counts[index]:
            continue
        hull = surface.points[surface.part_of_point == index]
        rest = surface.points[surface.triangles[others]].reshape(-1, 3)
        margin = 0.02 * np.ptp(hull, axis=0).max()
        inside = ((rest > hull.min(axis=0) - margin) & (rest < hull.max(axis=0) + margin)).all(1)
        fills = (np.ptp(rest, axis=0) > 0.75 * np.ptp(hull, axis=0)).all() if len(rest) else False
        # Lamps and trim around a plain body fill it too, but they have little area.
        is_covered = areas[counts > 0].sum() - areas[index] > 0.6 * areas[index]
        is_hull[index] = (
            fills and is_covered and inside.mean() > 0.95 and _is_convex(surface, index)
        )
    return is_hull


def _is_convex(surface: Surface, part: int) -> bool:
    corners = surface.points[surface.triangles[surface.part_of_triangle == part]]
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
    more = f" and {len(labels) - _MOST_LISTED} more" if len(labels) > _MOST_LISTED else ""
    return ", ".join(map(repr, labels[:_MOST_LISTED])) + more
