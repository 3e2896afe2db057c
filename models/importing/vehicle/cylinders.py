"""Fits a cylinder (center, axis, radius and width) to each round component of a model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from models.convex import hull_depth
from models.importing.vehicle.components import Components
from models.mesh import Floats, area_vectors, unit
from physics.core.vectors import FORWARD, RIGHT, UP, Vec3

MIN_ROUNDNESS = 0.85  # narrowest over widest; a hexagon has 0.87 and a square 0.71

_MAX_FITTED = 256  # components, broadest first; wheels are among the broadest of any vehicle
_MAX_TRIANGLES = 200_000  # of one component; a random sample this large fixes its axis to 0.2°
_MAX_OUTLINE_POINTS = 6000  # a tire's outline is well defined by this many of its vertices
_MIN_SYMMETRY = 0.55  # between the two moments across an axis, which are equal in a wheel
_TREAD = 0.7  # of the radius; beyond it lie tire and rim, and no axle or caliper
_MIN_TIRE_WIDTH = 0.1  # of the radius
_SPHERICITY = 0.74  # inradius over circumradius; an icosahedron has 0.79, a cylinder 0.71 at most
_COAXIAL = math.cos(math.radians(10))
_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True, eq=False)
class Cylinder:
    """A bounding cylinder, and the components that form its tread."""

    center: Floats
    axis: Floats
    radius: float
    width: float
    components: tuple[int, ...] = ()  # none for a wheel that the model does not show

    @property
    def tire_width(self) -> float:
        """The width, with a lower bound so that a flat disc is a usable wheel."""
        return max(self.width, _MIN_TIRE_WIDTH * self.radius)

    def coordinates(self, points: Floats) -> tuple[Floats, Floats]:
        """The cylindrical coordinates of points: (axial, radial)."""
        offsets = points - self.center
        axial = offsets @ self.axis
        squared = np.einsum("...i,...i", offsets, offsets) - axial**2
        return axial, np.sqrt(np.maximum(squared, 0.0))

    def between(self, start: float, end: float) -> "Cylinder":
        """The cylinder with its ends at these axial coordinates."""
        center = self.center + self.axis * (start + end) / 2
        return replace(self, center=center, width=float(end - start))

    def bottom(self, up: Floats) -> float:
        """The height of the lowest point of the circle at mid-width."""
        return float(
            self.center @ up - self.radius * math.sqrt(max(1 - float(self.axis @ up) ** 2, 0))
        )


def find_cylinders(components: Components, with_spheres: bool = False) -> list[Cylinder]:
    """The cylinders of a model, largest first. A tire's includes its rim and any twin tire."""
    breadths = np.sort(components.highs - components.lows, axis=1)[:, 1]
    broadest = np.argsort(-np.minimum(breadths, np.sqrt(components.areas)))[:_MAX_FITTED]
    return merge_coaxial(
        cylinder
        for component in broadest.tolist()
        if with_spheres or not is_sphere(components.points(component))
        for cylinder in fit_cylinders(components, component, MIN_ROUNDNESS)
    )


def is_sphere(points: Floats) -> bool:
    """Whether points have a spherical convex hull, which is round about every axis."""
    points = points[:: len(points) // _MAX_OUTLINE_POINTS | 1]
    low, high = points.min(axis=0), points.max(axis=0)
    offsets = points - (low + high) / 2
    least_inradius = _SPHERICITY * np.linalg.norm(offsets, axis=1).max()
    if (high - low).min() <= 2 * least_inradius:
        return False
    return bool(hull_depth(offsets) > least_inradius)


def fit_cylinders(components: Components, component: int, min_roundness: float) -> list[Cylinder]:
    """The cylinders in one component: none, one, or two wheels that an axle joins."""
    triangles = components.triangles(component)
    if len(triangles) > _MAX_TRIANGLES:
        triangles = np.random.default_rng(0).choice(triangles, _MAX_TRIANGLES, replace=False)
    corners = components.mesh.points[components.mesh.triangles[triangles]]
    cylinder, roundness = _fit(corners, min_roundness)
    if cylinder is None or roundness < 0.9 * min_roundness:
        return []
    tread = corners[cylinder.coordinates(corners)[1].min(axis=1) > _TREAD * cylinder.radius]
    # Other geometry in the component biases the first fit, so the tread alone is fitted again.
    refitted, refitted_roundness = _fit(tread, min_roundness)
    if refitted is not None and refitted_roundness >= roundness - 1e-3:
        cylinder, roundness = refitted, refitted_roundness
    if roundness < min_roundness:
        return []
    cylinder = replace(cylinder, components=(component,))
    if refitted is None:
        return [cylinder]
    axial = cylinder.coordinates(tread)[0]
    order = np.argsort(axial.min(axis=1))
    starts, ends = axial.min(axis=1)[order], np.maximum.accumulate(axial.max(axis=1)[order])
    gaps = np.flatnonzero(starts[1:] - ends[:-1] > 0.25 * cylinder.radius)
    spans = zip(starts[np.append(0, gaps + 1)], ends[np.append(gaps, -1)], strict=True)
    return [cylinder.between(start, end) for start, end in spans]


def merge_coaxial(cylinders: Iterable[Cylinder]) -> list[Cylinder]:
    """Drops each cylinder that lies in a larger one, and joins twin tires into one wide wheel."""
    kept: list[Cylinder] = []
    cylinders = sorted(cylinders, key=lambda cylinder: -cylinder.radius)
    for cylinder in cylinders:
        for index, outer in enumerate(kept):
            if abs(cylinder.axis @ outer.axis) < _COAXIAL:
                continue
            axial, radial = map(float, outer.coordinates(cylinder.center))
            gap = abs(axial) - (outer.width + cylinder.width) / 2
            if radial > min(0.15 * outer.radius, 0.5 * cylinder.radius):
                continue
            if cylinder.radius < 0.9 * outer.radius:
                if gap < 0.3 * outer.radius:
                    break
            elif gap < 0.5 * min(cylinder.width, outer.width) + 0.05 * outer.radius:
                start = min(-outer.width / 2, axial - cylinder.width / 2)
                end = max(outer.width / 2, axial + cylinder.width / 2)
                components = tuple({*outer.components, *cylinder.components})
                kept[index] = replace(outer.between(start, end), components=components)
                break
        else:
            kept.append(cylinder)
    # Merging widens a cylinder, which may then touch others, such as the ribs of its tread.
    return kept if len(kept) == len(cylinders) else merge_coaxial(kept)


def perpendicular_basis(axis: Floats) -> Floats:
    """Two unit vectors, as rows, at right angles to `axis` and to each other."""
    along = Vec3(*axis.tolist())
    first = along.cross((RIGHT, FORWARD, UP)[np.argmin(np.abs(axis))]).normalized()
    return np.array([first, along.cross(first)])


def _fit(corners: Floats, min_roundness: float) -> tuple[Cylinder | None, float]:
    """The bounding cylinder about the axis with the roundest silhouette, and that roundness."""
    points = corners.reshape(-1, 3)
    stride = len(points) // _MAX_OUTLINE_POINTS | 1
    outlines = [
        (*_silhouette(points[::stride], axis), axis)
        for axis in _symmetry_axes(corners, _MIN_SYMMETRY * min_roundness)
    ]
    if not outlines:
        return None, 0.0
    roundness, center, axis = max(outlines, key=lambda outline: outline[0])
    cylinder = Cylinder(center, axis, 0.0, 0.0)
    axial, radial = cylinder.coordinates(points)
    cylinder = replace(cylinder, radius=float(radial.max()))
    return cylinder.between(axial.min(), axial.max()), roundness


def _symmetry_axes(corners: Floats, min_symmetry: float) -> list[Floats]:
    """Candidate axes of revolution, by principal component analysis of the surface.

    A body of revolution has two equal principal moments. At one ratio of width to radius all three
    are equal and the axes are arbitrary, so the principal axes of the normals are added.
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
    moments, axes = np.linalg.eigh(spread)
    if min(moments[1] / moments[2], 1) < min_symmetry and moments[0] < min_symmetry * moments[1]:
        return []
    if moments[0] > 0.8 * moments[2]:
        axes = np.hstack([axes, np.linalg.eigh(vectors.T @ unit(vectors))[1]])
    return list(axes.T)


def _silhouette(points: Floats, axis: Floats) -> tuple[float, Floats]:
    """The roundness of the silhouette along `axis`, and its center.

    The support function of a circle at c is h(d) = r + c·d, so c is the first Fourier harmonic of
    h. Roundness is the least over the greatest value of h(d) - c·d.
    """
    plane = perpendicular_basis(axis)
    support = (_DIRECTIONS.T @ (plane @ points.T)).max(axis=1)
    middle = 2 * _DIRECTIONS @ support / len(support)
    radii = support - middle @ _DIRECTIONS
    return (float(radii.min() / radii.max()) if radii.max() > 0 else 0.0), middle @ plane
