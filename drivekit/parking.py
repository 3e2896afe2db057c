"""Stands a vehicle at or near a place, clear of other vehicles and of the scenery."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from panda3d.core import Point3, Vec3

from physics import Vehicle

GAP = 1.5  # m between parking places
COLUMNS, ROWS = 5, 4  # places tried to each side, and ahead and behind
OVERLAP = 0.03  # m; Bullet's margins make shapes touch by less than this
HITCHING = 3.0  # m from a coupler, within which a tractor is backing up to it
LIGHT_PROP = 0.05  # of the vehicle's mass: a prop this light is no obstacle
MAX_HEIGHT_STEP = 3.0  # m that a place may lie above or below the one asked for


def ahead_of(heading: float) -> Vec3:
    return Vec3(-math.sin(math.radians(heading)), math.cos(math.radians(heading)), 0)


def ground_point(vehicle: Vehicle) -> tuple[float, float, float]:
    """Under the preset's origin if it stood level here, at the height of the center of mass."""
    center = vehicle.blueprint.body.center_of_mass
    forward = vehicle.body.get_quat().get_forward()
    x, y, z = vehicle.body.get_pos()
    return x - forward.x * center.y, y - forward.y * center.y, z


def park(vehicle: Vehicle, position: Sequence[float] | Point3, heading: float) -> bool:
    """Resets it at the nearest free place. With none, it stands at `position`: returns false."""
    asked = Point3(position[0], position[1], position[2])
    level = None
    for place in _places(vehicle, asked, heading):
        vehicle.reset(place, heading)
        height = vehicle.body.get_z()
        level = height if level is None else level
        if abs(height - level) < MAX_HEIGHT_STEP and stands_free(vehicle):
            return True
    vehicle.reset(asked, heading)
    return False


def stands_free(vehicle: Vehicle) -> bool:
    """Whether it is on the ground, and clear of other vehicles and of the scenery."""
    return not (_meets_a_vehicle(vehicle) or _is_obstructed(vehicle)) and _has_ground(vehicle)


def _places(vehicle: Vehicle, center: Point3, heading: float) -> Iterator[Point3]:
    sizes = [high - low for low, high in (part.blueprint.bounds for part in vehicle.train)]
    width, length = max(size.x for size in sizes) + GAP, sum(size.y for size in sizes) + GAP
    ahead = ahead_of(heading)
    right = ahead.cross(Vec3.up())
    grid = product(range(COLUMNS, -COLUMNS - 1, -1), range(ROWS, -ROWS - 1, -1))

    def rank(cell: tuple[int, int]) -> tuple[bool, float]:
        """The lane itself comes last: a vehicle there would block the way or the view."""
        column, row = cell
        return column == 0 and row != 0, round(math.hypot(column * width, row * length), 2)

    for column, row in sorted(grid, key=rank):
        yield center + right * (column * width) + ahead * (row * length)


def _has_ground(vehicle: Vehicle) -> bool:
    """A ray from inside the body meets only what is outside it."""
    depth = vehicle.blueprint.body.center_of_mass.z + MAX_HEIGHT_STEP
    return vehicle.simulation.cast_ray(vehicle.body.get_pos(), Vec3.down(), depth) is not None


def _meets_a_vehicle(vehicle: Vehicle) -> bool:
    """Compares footprints, so it also finds a vehicle that a reset has stood this one on."""
    train, here = vehicle.train, vehicle.body.get_pos()
    others = [g.vehicle for g in vehicle.simulation.groups if g.vehicle and g.vehicle not in train]
    others.sort(key=lambda other: (other.body.get_pos() - here).length())  # to find one sooner
    pairs = product(others, train)
    return any(_is_over(part, other) and not _is_hitching(part, other) for other, part in pairs)


def _is_hitching(tractor: Vehicle, trailer: Vehicle) -> bool:
    """A tractor about to hitch may overlap its trailer: the fifth wheel is under its nose."""
    return tractor.can_tow(trailer) and tractor.hitch_gap(trailer) < HITCHING


def _is_over(one: Vehicle, other: Vehicle) -> bool:
    """Whether their footprints overlap: no side of either separates them."""
    heights = one.blueprint.bounds[1].z + other.blueprint.bounds[1].z
    if abs(one.body.get_z() - other.body.get_z()) > heights:  # as on a bridge
        return False
    footprints = footprint(one), footprint(other)
    for part in (one, other):
        ahead = ahead_of(part.heading)
        for axis in (ahead, ahead.cross(Vec3.up())):
            first, second = ([axis.dot(corner) for corner in own] for own in footprints)
            if max(first) < min(second) or max(second) < min(first):
                return False
    return True


def footprint(vehicle: Vehicle) -> list[Point3]:
    """The corners of the rectangle around its shapes and hubs, ignoring pitch and roll."""
    blueprint, ahead = vehicle.blueprint, ahead_of(vehicle.heading)
    origin = vehicle.body.get_mat().xform_point(Point3(*(blueprint.body.center_of_mass * -1.0)))
    xs, ys, _ = zip(*blueprint.bounds, *blueprint.hubs, strict=True)
    corners = product((min(xs), max(xs)), (min(ys), max(ys)))
    return [Point3(origin + ahead.cross(Vec3.up()) * x + ahead * y) for x, y in corners]


def _is_obstructed(vehicle: Vehicle) -> bool:
    light = LIGHT_PROP * vehicle.body.node().mass
    met = (body for part in vehicle.train for body in part.overlapping(OVERLAP))
    return any(body.kinematic or not 0 < body.mass < light for body in met)
