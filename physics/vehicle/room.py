"""Finds room for a train of vehicles, clear of all that is fixed."""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import PandaNode, TransformState

from physics.blueprint import Blueprint
from physics.bullet.mirror import Mirror, QueryFilter
from physics.core.vectors import UP, Vec3, norm
from physics.vehicle.floors import starting_points
from physics.vehicle.hulls import SPRUNG_DEPTH
from physics.vehicle.joints import is_fixed
from physics.vehicle.placement import HEADROOM, ground_under

BURIED = 0.05  # m of overlap
SMALL_LIFTS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # m, from which a vehicle lands as it stands
GREAT_LIFTS = tuple(1.25**power for power in range(1, 20))  # m, up to 70
DISTANCES = (0.5, 1, 2, 3, 4.5, 6, 8, 11, 15)  # m, of the other places that are tried
DIRECTIONS = 8
PROBE_RADIUS = 0.01  # m
LEDGE = 3.0  # m that such a place may lie below the one asked for


class Newcomer(NamedTuple):
    """A train that needs room, as its host handles it."""

    blueprint: Blueprint  # its lead's
    query_filter: QueryFilter
    collides_with: Callable[[BulletRigidBodyNode], bool]
    line_up: Callable[[Vec3], object]  # stands it at a place
    is_clear: Callable[[float], bool]  # whether it would be, if it were raised by so much
    look_around: Callable[[], object] = lambda: None  # before places other than the first are tried


def find_room(world: BulletWorld, mirror: Mirror, train: Newcomer, position: Vec3) -> float:
    """Lines it up at `position` if there is room, or else nearby, or else on another floor.

    Returns how far it must then be raised.
    """
    height = train.blueprint.bounds[1].z
    best, *others = starting_points(
        mirror, train.query_filter, position, height, lambda at: _is_in_solid(world, train, at)
    )
    for place in chain([best], _places_around(mirror, train, best, height), others):
        train.line_up(place)
        if train.is_clear(0.0):
            return 0.0
        if lift := _least_lift(train, SMALL_LIFTS):
            return lift
    train.line_up(best)
    return _least_lift(train, GREAT_LIFTS)


def _least_lift(train: Newcomer, lifts: tuple[float, ...]) -> float:
    """The least of `lifts` that frees a train, with what its tires need too. 0 if none does."""
    tires = BURIED + SPRUNG_DEPTH * train.blueprint.wheels[0].wheel.radius
    return next((x + tires for x in lifts if train.is_clear(x) and train.is_clear(x + tires)), 0.0)


def _is_in_solid(world: BulletWorld, train: Newcomer, point: Vec3) -> bool:
    """Whether a point is inside a fixed body that the chassis collides with."""
    probe = BulletRigidBodyNode("probe")
    probe.add_shape(BulletSphereShape(PROBE_RADIUS))
    probe.set_transform(TransformState.make_pos(point))

    def is_solid(node: PandaNode) -> bool:
        if not isinstance(node, BulletRigidBodyNode) or node == probe:
            return False
        is_firm = is_fixed(node) and node.collision_response
        return is_firm and node not in train.query_filter.ignored and train.collides_with(node)

    contacts = world.contact_test(probe).contacts
    return any(is_solid(contact.node0) or is_solid(contact.node1) for contact in contacts)


def _places_around(
    mirror: Mirror, train: Newcomer, position: Vec3, height: float
) -> Iterator[Vec3]:
    """Places around `position`, each in view of it and over ground."""
    train.look_around()
    query_filter = train.query_filter
    eye = ground_under(mirror.search(query_filter), position)[0] + UP * height
    for distance in DISTANCES:
        for turn in range(DIRECTIONS):
            angle = math.tau * turn / DIRECTIONS
            way = Vec3(math.cos(angle), math.sin(angle), 0.0) * distance
            is_in_view = mirror.ray(eye, way, norm(way), query_filter) is None
            if is_in_view and mirror.ray(eye + way, -UP, height + LEDGE, query_filter):
                yield eye + way - UP * HEADROOM  # so the search starts at the eye
