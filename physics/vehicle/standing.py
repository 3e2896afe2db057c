"""Stands a vehicle and its trailers at rest on the ground, clear of all that is fixed there.

Bullet would throw a body out of a wall that it starts in, or through the floor.
"""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import LVector3, NodePath, PandaNode, TransformState

from physics.core.vectors import UP, Vec3, norm, to_world
from physics.mirror import Mirror, Sight
from physics.runtime.runtime import Runtime
from physics.vehicle import placement
from physics.vehicle.floors import starting_points
from physics.vehicle.hulls import SPRUNG_DEPTH, envelope
from physics.vehicle.joints import carrying, is_fixed, joined_bodies
from physics.vehicle.placement import Foot
from physics.vehicle.running_gear import RunningGear

BURIED = 0.05  # m of overlap
SUNK = 0.05  # m by which a wheel may start inside a bump
LEG_POINTS = (-0.5, -0.3, -0.1, 0.1, 0.3, 0.5)  # of its width; a trailer's legs collide as one box
SMALL_LIFTS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # m, from which a vehicle lands as it stands
GREAT_LIFTS = tuple(1.25**power for power in range(1, 20))  # m, up to 70
DISTANCES = (0.5, 1, 2, 3, 4.5, 6, 8, 11, 15)  # m, of the other places that are tried
DIRECTIONS = 8
PROBE_RADIUS = 0.01  # m
LEDGE = 3.0  # m that such a place may lie below the one asked for


def stand_train(runtime: Runtime, lead: RunningGear, position: Vec3, heading: float) -> None:
    """At `position` if there is room, or else nearby, or else on another floor, or else above."""
    runtime.look()
    if lead.simulation is None:  # its body has left the world
        return
    joined = joined_bodies(runtime.world, [gear.node for gear in lead.train])
    with carrying(joined), runtime.mirror.in_team(joined, lead.team):
        _find_room(runtime, lead, position, heading)
    for gear in lead.train:
        gear.bring_to_rest()
    for node in joined:
        _stop(runtime, node)


def _find_room(runtime: Runtime, lead: RunningGear, position: Vec3, heading: float) -> None:
    mirror, train, height = runtime.mirror, lead.train, lead.blueprint.bounds[1].z
    is_solid = partial(_is_in_solid, runtime.world, lead)
    best, *others = starting_points(mirror, _sight_of(lead), position, height, is_solid)
    for place in chain(_places(mirror, lead, best), others):
        _line_up(mirror, train, place, heading)
        if _is_clear(runtime, train) or _lift_clear(runtime, train, SMALL_LIFTS):
            return
    _line_up(mirror, train, best, heading)
    _lift_clear(runtime, train, GREAT_LIFTS)


def _stop(runtime: Runtime, node: BulletRigidBodyNode) -> None:
    """Brings a body that came along to rest, with any wheels that it has."""
    node.linear_velocity = node.angular_velocity = LVector3.zero()
    node.clear_forces()
    group = runtime.roster.by_node.get(node)
    if isinstance(group, RunningGear):
        group.bring_to_rest()
    elif group:
        for wheel in group.wheels:
            wheel.angular_velocity = 0.0
        group.forget_motion()
        group.forget_ground()
        runtime.sleep.stir(group)


def overlapping(
    runtime: Runtime, gear: RunningGear, depth: float, lift: float = 0.0
) -> list[BulletRigidBodyNode]:
    """Asks the mirror, as Panda3D's `contact_test` gives every contact the last one's depth."""
    origin, frame = gear.pose
    hulls, sight = envelope(gear.blueprint), Sight(gear.team, ignored=gear.ignored_bodies)
    found = runtime.mirror.overlapping(hulls, origin + UP * lift, frame, depth, sight)
    if found and runtime.mirror.has_newcomers():  # a substep callback may have taken some away
        present = set(runtime.world.get_rigid_bodies())
        found = [other for other in found if {other, gear.node} <= present]
    return [other for other in found if runtime.world.filter_test(gear.node, other)]


def _is_in_solid(world: BulletWorld, gear: RunningGear, point: Vec3) -> bool:
    """Whether a point is inside a fixed body that the chassis collides with."""
    probe = BulletRigidBodyNode("probe")
    probe.add_shape(BulletSphereShape(PROBE_RADIUS))
    probe.set_transform(TransformState.make_pos(point))

    def is_solid(node: PandaNode) -> bool:
        if not isinstance(node, BulletRigidBodyNode) or node in (probe, *gear.ignored_bodies):
            return False
        return is_fixed(node) and node.collision_response and world.filter_test(gear.node, node)

    contacts = world.contact_test(probe).contacts
    return any(is_solid(contact.node0) or is_solid(contact.node1) for contact in contacts)


def _sight_of(gear: RunningGear) -> Sight:
    return Sight(gear.team, gear.wheels[0].layer_mask, gear.ignored_bodies)


def _places(mirror: Mirror, lead: RunningGear, position: Vec3) -> Iterator[Vec3]:
    """`position`, and then places around it, each in view of it and over ground."""
    yield position
    sight, ground = _sight_of(lead), placement.ground_under(mirror, _sight_of(lead), position)
    eye = (ground[0] if ground else position) + UP * lead.blueprint.bounds[1].z
    for distance in DISTANCES:
        for turn in range(DIRECTIONS):
            angle = math.tau * turn / DIRECTIONS
            way = Vec3(math.cos(angle), math.sin(angle), 0.0) * distance
            is_in_view = mirror.ray(eye, way, norm(way), sight) is None
            if is_in_view and mirror.ray(eye + way, -UP, lead.blueprint.bounds[1].z + LEDGE, sight):
                yield eye + way - UP * placement.HEADROOM  # so the search starts at the eye


def _feet_of(gear: RunningGear) -> list[Foot]:
    feet = [Foot(Vec3(hub.x, hub.y, 0.0), SUNK) for hub in gear.blueprint.hubs]
    if gear.has_legs:
        coupler = gear.machine.coupler
        feet += (Foot(Vec3(x * coupler.legs_width, coupler.legs_y, 0.0), 0.0) for x in LEG_POINTS)
    return feet


def _line_up(mirror: Mirror, train: list[RunningGear], position: Vec3, heading: float) -> None:
    for gear in train:
        sight, feet, coupler = _sight_of(gear), _feet_of(gear), gear.machine.coupler.position
        if tractor := gear.towed_by:
            behind = tractor.hitch_point - to_world(tractor.pose[1], coupler)
            pose = placement.stand_trailer(mirror, sight, feet, behind, heading, coupler.z)
            gear.move(*placement.hang(*pose, feet, coupler, tractor.hitch_point))
        else:
            origin, frame = placement.stand(mirror, sight, feet, position, heading)
            gear.move(origin, placement.frame_upright(frame) if gear.machine.has_rider else frame)


def _is_clear(runtime: Runtime, train: list[RunningGear], lift: float = 0.0) -> bool:
    found = (other for gear in train for other in overlapping(runtime, gear, BURIED, lift))
    return not any(map(is_fixed, found))


def _lift_clear(runtime: Runtime, train: list[RunningGear], lifts: Iterable[float]) -> bool:
    """Raises a train by the least of `lifts` that frees it, and by what its tires need too."""
    tires = BURIED + SPRUNG_DEPTH * train[0].wheels[0].wheel.radius
    for lift in lifts:
        if _is_clear(runtime, train, lift) and _is_clear(runtime, train, lift + tires):
            for gear in train:
                gear.chassis.set_z(NodePath(), gear.chassis.get_z(NodePath()) + lift + tires)
            return True
    return False
