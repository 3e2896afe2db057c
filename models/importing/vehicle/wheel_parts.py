"""Sorts the components near a wheel into rotating, non-rotating and body."""

from dataclasses import dataclass, field, replace

import numpy as np

from models.importing.labels import label_components
from models.importing.vehicle.components import Components
from models.importing.vehicle.cylinders import Cylinder, perpendicular_basis
from models.mesh import Flags, Floats, Integers

# Lengths here are in wheel radii.
_HUB_PROTRUSION = 0.35  # how far a hub, a cap or a caliper stands out beside its tire
_MAX_ECCENTRICITY = 0.04  # from the axis to the centroid of what turns about it
_MAX_TREAD_RADIUS = 1.8  # a tire made of separate blocks may reach this far around its rim
_MIN_CALIPER_SIZE = 0.25
_CALIPER_RING = (0.15, 0.8)  # it grips the brake disc, between the hub and the tire
_MIN_TREAD_BLOCKS = 8
_BRAKE_WORDS = {"caliper", "calipers", "calliper", "callipers"}


@dataclass(frozen=True, eq=False)
class Wheel:
    """A fitted wheel, and the indices of its triangles."""

    cylinder: Cylinder
    rotating: Integers = field(default_factory=lambda: np.empty(0, np.intp))
    non_rotating: Integers = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def triangles(self) -> Integers:
        return np.concatenate([self.rotating, self.non_rotating])

    def only(self, chosen: Flags) -> "Wheel":
        """The wheel without the triangles that are not chosen."""
        return Wheel(
            self.cylinder, *(own[chosen[own]] for own in (self.rotating, self.non_rotating))
        )


def assemble_wheels(tires: list[Cylinder], components: Components) -> tuple[list[Wheel], Flags]:
    """The wheels, and which triangles are left for the body."""
    in_a_wheel = np.zeros(components.count, bool)
    for tire in tires:
        axial, radial = tire.coordinates(components.centroids)
        in_a_wheel |= (np.abs(axial) < _half_width(tire)) & (radial < tire.radius)
    has_own_node = ~np.isin(components.nodes, components.nodes[~in_a_wheel])
    free = np.ones(len(components.of_triangle), bool)
    wheels = []
    distances = [np.linalg.norm(components.centroids - tire.center, axis=1) for tire in tires]
    nearest_tire = np.argmin(distances, axis=0)
    for index, tire in enumerate(tires):
        wheel = _assemble_wheel(tire, components, has_own_node, is_nearest=nearest_tire == index)
        # Where two wheels are close, what lies between them goes to the first.
        wheels.append(wheel.only(free))
        free[wheel.triangles] = False
    return wheels, free


def _half_width(tire: Cylinder) -> float:
    return tire.width / 2 + _HUB_PROTRUSION * tire.radius


def _assemble_wheel(
    tire: Cylinder, components: Components, has_own_node: Flags, is_nearest: Flags
) -> Wheel:
    near, outer_radii = _components_around(tire, components, is_nearest)
    offsets = (
        (components.centroids[near] - tire.center) @ perpendicular_basis(tire.axis).T / tire.radius
    )
    radial = np.linalg.norm(offsets, axis=1)
    copies = _rotational_copies(offsets, components.areas[near])
    is_tread = copies >= _MIN_TREAD_BLOCKS
    scale = max(1.0, outer_radii[is_tread].max(initial=0.0))
    inside = outer_radii < 1.03 * scale
    balanced = (radial < _MAX_ECCENTRICITY) | (copies > 1)

    is_named = components.mesh.hinted(_BRAKE_WORDS)[components.parts[near]]
    in_ring = (radial > _CALIPER_RING[0] * scale) & (radial < _CALIPER_RING[1] * scale)
    is_large = components.sizes[near] > _MIN_CALIPER_SIZE * scale * tire.radius
    is_caliper = inside & ((~balanced & in_ring & is_large) | is_named)
    is_caliper |= inside & ~balanced & _within(components, near, near[is_caliper])
    # Other off-center parts spin if they are in the wheel's node (a valve) or flat on its sidewall
    # (lettering). The rest, such as a rim brake, belong to the body.
    spins = (
        inside & ~is_caliper & (balanced | has_own_node[near] | _is_decal(tire, components, near))
    )

    def triangles(chosen: Flags) -> list[Integers]:
        return [
            np.empty(0, np.intp),
            *(components.triangles(component) for component in near[chosen]),
        ]

    rotating = triangles(spins) + [
        _tire_triangles(tire, components, component) for component in tire.components
    ]
    cylinder = replace(tire, radius=tire.radius * scale)
    return Wheel(cylinder, np.concatenate(rotating), np.concatenate(triangles(is_caliper)))


def _components_around(
    tire: Cylinder, components: Components, is_nearest: Flags
) -> tuple[Integers, Floats]:
    """The other components near a tire, and the outer radius of each, in tire radii."""
    half_width = _half_width(tire)
    farthest = _MAX_TREAD_RADIUS * tire.radius
    axial, radial = tire.coordinates(components.centroids)
    likely = (np.abs(axial) < half_width) & (radial < farthest)
    # Tread blocks between two close wheels belong to the nearer one.
    likely &= is_nearest | (radial < tire.radius)
    likely &= components.sizes < 4 * np.hypot(farthest, half_width)
    likely[list(tire.components)] = False
    chosen = likely[components.of_point]
    axial, radial = tire.coordinates(components.mesh.points[chosen])
    outer_radii = np.zeros(components.count)
    np.maximum.at(
        outer_radii, components.of_point[chosen], np.where(abs(axial) < half_width, radial, np.inf)
    )
    near = np.flatnonzero(likely & (outer_radii < farthest))
    return near, outer_radii[near] / tire.radius


def _rotational_copies(offsets: Floats, areas: Floats) -> Integers:
    """How many equal components are evenly spaced around the axis, as spokes are; else 1."""
    distances = np.linalg.norm(offsets, axis=1)
    groups = np.zeros(len(areas), np.intp)
    for measure, tolerance in ((distances, 0.02), (np.log(areas + 1e-300), 0.1)):
        order = np.lexsort((measure, groups))
        alike = (np.diff(groups[order]) == 0) & (np.diff(measure[order]) < tolerance)
        groups = label_components(
            len(areas), np.column_stack([order[:-1], order[1:]])[alike]
        ).astype(int)
    counts = np.bincount(groups)
    imbalance = np.hypot(*(np.bincount(groups, offset) for offset in offsets.T))
    is_even = imbalance < 0.15 * np.bincount(groups, distances)
    return np.where(is_even, counts, 1)[groups]


def _within(components: Components, near: Integers, hosts: Integers) -> Flags:
    """Which components sit on one of the largest `hosts`, as a caliper's bolts and badge do."""
    hosts = hosts[np.argsort(-components.sizes[hosts])[:8]]
    margins = 0.1 * components.sizes[hosts, None]
    centroids = components.centroids[near, None]
    lows, highs = components.lows[hosts] - margins, components.highs[hosts] + margins
    inside = (centroids > lows) & (centroids < highs)
    return np.asarray(np.any(inside.all(axis=2), axis=1))


def _is_decal(tire: Cylinder, components: Components, near: Integers) -> Flags:
    """Which components lie flat on a sidewall."""
    thickness = (components.highs[near] - components.lows[near]) @ np.abs(tire.axis)
    axial = np.abs(tire.coordinates(components.centroids[near])[0])
    is_at_side = np.abs(axial - tire.width / 2) < 0.04 * tire.radius
    return np.asarray((thickness < 0.02 * tire.radius) & is_at_side)


def _tire_triangles(tire: Cylinder, components: Components, component: int) -> Integers:
    """The triangles of a component that lie in this tire. The rest may be an axle or a body."""
    axial, radial = tire.coordinates(components.corners(component))
    beside = np.abs(axial) - tire.width / 2
    inside = (beside < _HUB_PROTRUSION * tire.radius) & (radial < 1.03 * tire.radius)
    if not inside.all():
        inside &= (beside < 0.05 * tire.radius) | (radial < 0.5 * tire.radius)
    return components.triangles(component)[inside.all(axis=1)]
