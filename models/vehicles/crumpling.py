"""The shape of a dent, and triangles that are divided and pushed in to show it.

A dent is a displacement field, so panels, trim and lamps that meet still meet afterward.
Triangles here are (m, 3, columns) corners, whose first six columns are a position and a normal.
"""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from models.mesh import Flags, Floats, Integers, area_vectors, unit
from physics.core.vectors import Vec3
from physics.visuals.arrays import smooth_ramp

CRUMPLE_ZONE = 3.0  # depths behind the blow that it compresses; under 1.5, faces would cross
FLAT_BOTTOM, WIDEST_RIM = 0.2, 5.0  # of the radius, at the least; grains
WRINKLE_LENGTH = 3.3  # grains from crest to crest
WRINKLING, BUCKLING = 0.35, 0.4  # of the displacement: along the blow, and in any direction
MOST_DIVISIONS = 24
BATCH = 1000  # triangles that are worked on at once, in about a millisecond
WAVES = unit(np.random.default_rng(4).normal(size=(4, 3, 3)))  # three for each of four noises


class Dent(NamedTuple):
    point: Vec3  # on the undamaged surface
    direction: Vec3  # in which it was pushed
    depth: float  # m
    radius: float  # m


def displacements(points: Floats, dents: Sequence[Dent], grain: float) -> Floats:
    """Where dents overlap, they add up to no more than the deepest of them."""
    total, deepest = np.zeros_like(points), np.zeros(len(points))
    for dent in dents:
        behind, aside = _offsets(points, dent)
        flat = max(FLAT_BOTTOM * dent.radius, dent.radius - WIDEST_RIM * grain)
        fraction = smooth_ramp(aside, dent.radius, flat)
        fraction *= smooth_ramp(np.abs(behind), _zone(dent, grain), 0.0)
        total += np.outer(dent.depth * fraction, dent.direction)
        deepest = np.maximum(deepest, dent.depth * (fraction > 0))
    length = np.linalg.norm(total, axis=1, keepdims=True)
    capped = np.minimum(length, deepest[:, None])
    phases = points @ WAVES.reshape(-1, 3).T * (2 * np.pi / (WRINKLE_LENGTH * grain))
    noise = np.sin(phases).reshape(-1, 4, 3).sum(axis=2) / 2
    wrinkles = WRINKLING * noise[:, :1] * unit(total) + BUCKLING * noise[:, 1:]
    return np.asarray(capped * unit(total) + np.minimum(capped, grain) * wrinkles)


def may_be_dented(positions: Floats, dents: Sequence[Dent], grain: float) -> Flags:
    """Which of (m, 3, 3) triangles a dent may reach, judged by the spheres around them."""
    centers = (positions[:, 0] + positions[:, 1] + positions[:, 2]) / 3
    arms = positions - centers[:, None]
    sizes = np.sqrt(np.vecdot(arms, arms).max(axis=1))
    is_near = np.zeros(len(positions), bool)
    for dent in dents:
        behind, aside = _offsets(centers, dent)
        is_near |= (aside < dent.radius + sizes) & (np.abs(behind) < _zone(dent, grain) + sizes)
    return is_near


def batches(count: int) -> list[slice]:
    return [slice(start, start + BATCH) for start in range(0, count, BATCH)]


def divided(
    corners: Floats, dents: Sequence[Dent], grain: float
) -> Generator[None, None, tuple[Floats, Integers]]:
    """Returns pieces with no edge over `grain` in a dent, and the triangle that each came from.

    Longest-edge bisection halves an edge alike in both of its triangles, so no crack opens.
    It yields after each batch.
    """
    sources, pieces, origins = np.arange(len(corners)), [], []
    for _ in range(MOST_DIVISIONS):
        halves: list[Floats] = []
        parents: list[Integers] = []
        for batch in batches(len(corners)):
            is_long, first, second = _halved(corners[batch], dents, grain)
            pieces.append(corners[batch][~is_long])
            origins.append(sources[batch][~is_long])
            halves += first, second
            parents += [sources[batch][is_long]] * 2
            yield
        corners, sources = np.concatenate(halves), np.concatenate(parents)
        if not len(corners):
            break
    return np.concatenate([*pieces, corners]), np.concatenate([*origins, sources])


def pushed_in(corners: Floats, dents: Sequence[Dent], grain: float) -> tuple[Floats, Floats]:
    """The triangles, shaded as facets where they have tilted, and how far each corner moved."""
    before, moved = corners[..., :3], corners.copy()
    shifts = displacements(before.reshape(-1, 3), dents, grain).reshape(before.shape)
    moved[..., :3] += shifts
    tilts = unit(area_vectors(moved[..., :3])) - unit(area_vectors(before))
    moved[..., 3:6] = unit(corners[..., 3:6] + tilts[:, None])
    return moved, np.linalg.norm(shifts, axis=2)


def nearest_on(positions: Floats, point: Floats) -> Floats:
    """The point of (m, 3, 3) triangles that is nearest to `point`."""
    edges = np.roll(positions, -1, axis=1) - positions
    along = np.vecdot(point - positions, edges) / np.maximum(np.vecdot(edges, edges), 1e-12)
    on_edges = (positions + along.clip(0, 1)[..., None] * edges).reshape(-1, 3)
    normals = unit(area_vectors(positions))
    on_planes = point - np.vecdot(point - positions[:, 0], normals)[:, None] * normals
    is_inside = (np.vecdot(np.cross(edges, point - positions), normals[:, None]) > 0).all(axis=1)
    candidates = np.concatenate([on_edges, on_planes[is_inside]])
    return np.asarray(candidates[np.linalg.norm(candidates - point, axis=1).argmin()])


def _halved(corners: Floats, dents: Sequence[Dent], grain: float) -> tuple[Flags, Floats, Floats]:
    """Which triangles are too long, and the two halves of those."""
    positions = corners[..., :3]
    edges = positions[:, (1, 2, 0)] - positions
    squares = np.vecdot(edges, edges)
    is_long = squares.max(axis=1) > grain**2
    is_long[is_long] = may_be_dented(positions[is_long], dents, grain)
    order = (squares[is_long].argmax(axis=1)[:, None] + np.arange(3)) % 3
    first = corners[np.flatnonzero(is_long)[:, None], order]
    second = first.copy()
    first[:, 1] = second[:, 0] = (first[:, 0] + first[:, 1]) / 2
    return is_long, first, second


def _offsets(points: Floats, dent: Dent) -> tuple[Floats, Floats]:
    """How far each is behind the blow, and to one side of its line."""
    offsets = points - np.array(dent.point)
    behind = offsets @ np.array(dent.direction)
    return behind, np.sqrt(np.maximum(np.vecdot(offsets, offsets) - behind * behind, 0))


def _zone(dent: Dent, grain: float) -> float:
    return CRUMPLE_ZONE * dent.depth + grain
