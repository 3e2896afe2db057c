"""Finds the round things in a model, and fits a center, axis, radius and width to each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from models.importing.vehicle.pieces import Pieces
from models.mesh import Floats, area_vectors, unit

ROUND_ENOUGH = 0.85  # narrowest over widest; a hexagon has 0.87 and a square 0.71

_MOST_FITTED = 256  # pieces, broadest first; wheels are among the broadest of any vehicle
_MOST_TRIANGLES = 200_000  # of one piece; a random sample this large fixes its axis to 0.2°
_MOST_OUTLINE_POINTS = 6000  # a tire's outline is plain to see in this many of its vertices
_LEAST_SYMMETRY = 0.55  # between the two spreads across an axis, which are equal in a wheel
_TREAD = 0.7  # of the radius; beyond it lie tire and rim, and no axle or caliper
_NARROWEST_TIRE = 0.1  # of the radius
_COAXIAL = math.cos(math.radians(10))
_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True, eq=False)
class Disc:
    """The cylinder around something round, and the pieces that its rim is part of."""

    center: Floats
    axis: Floats
    radius: float
    width: float
    pieces: tuple[int, ...] = ()

    @property
    def tire_width(self) -> float:
        """Its width as a wheel, which a flat cutout must have too."""
        return max(self.width, _NARROWEST_TIRE * self.radius)

    def locate(self, points: Floats) -> tuple[Floats, Floats]:
        """How far points are along the axis from the center, and how far from the axis."""
        offsets = points - self.center
        along = offsets @ self.axis
        squared = np.einsum("...i,...i", offsets, offsets) - along**2
        return along, np.sqrt(np.maximum(squared, 0.0))

    def spanning(self, start: float, end: float) -> "Disc":
        """The same circle between two places along its axis."""
        center = self.center + self.axis * (start + end) / 2
        return replace(self, center=center, width=float(end - start))

    def bottom(self, up: Floats) -> float:
        """The height of the lowest point of its middle circle."""
        return float(
            self.center @ up - self.radius * math.sqrt(max(1 - float(self.axis @ up) ** 2, 0))
        )


def find_discs(pieces: Pieces) -> list[Disc]:
    """Each round thing once: a tire stands for its rim, its brake disc and its twin."""
    breadths = np.sort(pieces.highs - pieces.lows, axis=1)[:, 1]
    broadest = np.argsort(-np.minimum(breadths, np.sqrt(pieces.areas)))[:_MOST_FITTED]
    return merge_coaxial(
        disc for piece in broadest.tolist() for disc in fit_discs(pieces, piece, ROUND_ENOUGH)
    )


def fit_discs(pieces: Pieces, piece: int, least_roundness: float) -> list[Disc]:
    """The discs in one piece: none, one, or two wheels that an axle joins."""
    triangles = pieces.triangles(piece)
    if len(triangles) > _MOST_TRIANGLES:
        triangles = np.random.default_rng(0).choice(triangles, _MOST_TRIANGLES, replace=False)
    corners = pieces.surface.points[pieces.surface.triangles[triangles]]
    disc, roundness = _fit(corners, least_roundness)
    if disc is None or roundness < 0.9 * least_roundness:
        return []
    tread = corners[disc.locate(corners)[1].min(axis=1) > _TREAD * disc.radius]
    # Whatever else is welded on pulls the first fit aside, so the tread gets one of its own.
    refitted, refitted_roundness = _fit(tread, least_roundness)
    if refitted is not None and refitted_roundness >= roundness - 1e-3:
        disc, roundness = refitted, refitted_roundness
    if roundness < least_roundness:
        return []
    disc = replace(disc, pieces=(piece,))
    if refitted is None:
        return [disc]
    along = disc.locate(tread)[0]
    order = np.argsort(along.min(axis=1))
    starts, ends = along.min(axis=1)[order], np.maximum.accumulate(along.max(axis=1)[order])
    gaps = np.flatnonzero(starts[1:] - ends[:-1] > 0.25 * disc.radius)
    spans = zip(starts[np.append(0, gaps + 1)], ends[np.append(gaps, -1)], strict=True)
    return [disc.spanning(start, end) for start, end in spans]


def merge_coaxial(discs: Iterable[Disc]) -> list[Disc]:
    """Drops each disc that lies in a larger one, and joins twin tires into one wide wheel."""
    kept: list[Disc] = []
    discs = sorted(discs, key=lambda disc: -disc.radius)
    for disc in discs:
        for index, outer in enumerate(kept):
            if abs(disc.axis @ outer.axis) < _COAXIAL:
                continue
            along, aside = map(float, outer.locate(disc.center))
            gap = abs(along) - (outer.width + disc.width) / 2
            if aside > min(0.15 * outer.radius, 0.5 * disc.radius):
                continue
            if disc.radius < 0.9 * outer.radius:
                if gap < 0.3 * outer.radius:
                    break
            elif gap < 0.5 * min(disc.width, outer.width) + 0.05 * outer.radius:
                start = min(-outer.width / 2, along - disc.width / 2)
                end = max(outer.width / 2, along + disc.width / 2)
                pieces = tuple({*outer.pieces, *disc.pieces})
                kept[index] = replace(outer.spanning(start, end), pieces=pieces)
                break
        else:
            kept.append(disc)
    # A disc that has grown may now reach others, as a carcass reaches the ribs of its tread.
    return kept if len(kept) == len(discs) else merge_coaxial(kept)


def plane_across(axis: Floats) -> Floats:
    """Two unit vectors, as rows, at right angles to `axis` and to each other."""
    first = unit(np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))]))
    return np.array([first, np.cross(axis, first)])


def _fit(corners: Floats, least_roundness: float) -> tuple[Disc | None, float]:
    """The cylinder about the axis from which triangles look roundest, and how round they look."""
    points = corners.reshape(-1, 3)
    stride = len(points) // _MOST_OUTLINE_POINTS | 1
    outlines = [
        (*_outline(points[::stride], axis), axis)
        for axis in _symmetry_axes(corners, _LEAST_SYMMETRY * least_roundness)
    ]
    if not outlines:
        return None, 0.0
    roundness, center, axis = max(outlines, key=lambda outline: outline[0])
    disc = Disc(center, axis, 0.0, 0.0)
    along, aside = disc.locate(points)
    return replace(disc, radius=float(aside.max())).spanning(along.min(), along.max()), roundness


def _symmetry_axes(corners: Floats, least_symmetry: float) -> list[Floats]:
    """Directions about which the area is spread evenly.

    A body of revolution has two equal principal moments. At one ratio of width to radius the
    third is equal too and says nothing, so the moments of its normals are consulted as well.
    """
    vectors = area_vectors(corners)
    areas = np.linalg.norm(vectors, axis=1)
    if not areas.sum() > 0:
        return []
    weights = areas / areas.sum()
    offsets = corners - weights @ corners.mean(axis=1)
    # A triangle's second moment is its area / 12 times (Σ v vᵀ + (Σ v)(Σ v)ᵀ) over its corners.
    terms = np.concatenate([offsets, offsets.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
    spread = terms.T * np.repeat(weights, 4) @ terms
    spreads, axes = np.linalg.eigh(spread)
    if (
        min(spreads[1] / spreads[2], 1) < least_symmetry
        and spreads[0] < least_symmetry * spreads[1]
    ):
        return []
    if spreads[0] > 0.8 * spreads[2]:
        axes = np.hstack([axes, np.linalg.eigh(vectors.T @ unit(vectors))[1]])
    return list(axes.T)


def _outline(points: Floats, axis: Floats) -> tuple[float, Floats]:
    """How round points look along `axis`, and a point on the axis through their middle.

    A circle at c reaches r + c·d in each direction d, so c is the first harmonic of the reach.
    """
    plane = plane_across(axis)
    reach = (points @ plane.T @ _DIRECTIONS).max(axis=0)
    middle = 2 * _DIRECTIONS @ reach / len(reach)
    radii = reach - middle @ _DIRECTIONS
    return (float(radii.min() / radii.max()) if radii.max() > 0 else 0.0), middle @ plane
