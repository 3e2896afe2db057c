"""Stands a vehicle and its trailers at rest on the ground, clear of all that is fixed there.

Bullet would throw a body out of a wall that it starts in, or through the floor.
"""

import math
from collections.abc import Iterable, Iterator

from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import NodePath, PandaNode, TransformState

from physics.core.vectors import UP, Vec3, norm, to_world
from physics.mirror import Mirror, Sight
from physics.runtime.runtime import Runtime
from physics.vehicle import placement
from physics.vehicle.hulls import SPRUNG_DEPTH, envelope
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
    """At `position` if there is room, or else at the nearest place with room, or else above."""
    runtime.look()
    if lead.simulation is None:  # its body has left the world
        return
    mirror, train = runtime.mirror, lead.train
    position = _out_of_solids(runtime.world, lead, position)
    for place in _places(mirror, lead, position):
        _line_up(mirror, train, place, heading)
        if _is_clear(runtime, train) or _lift_clear(runtime, train, SMALL_LIFTS):
            break
    else:
        _line_up(mirror, train, position, heading)
        _lift_clear(runtime, train, GREAT_LIFTS)
    for gear in train:
        gear.bring_to_rest()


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


def _is_fixed(node: BulletRigidBodyNode) -> bool:
    return node.mass == 0 or node.kinematic


def _out_of_solids(world: BulletWorld, gear: RunningGear, position: Vec3) -> Vec3:
    """Raises a place that is inside a solid, whose underside would be taken for the ground."""
    probe = BulletRigidBodyNode("probe")
    probe.add_shape(BulletSphereShape(PROBE_RADIUS))

    def is_solid(node: PandaNode) -> bool:
        if not isinstance(node, BulletRigidBodyNode) or node in (probe, *gear.ignored_bodies):
            return False
        return _is_fixed(node) and node.collision_response and world.filter_test(gear.node, node)

    for lift in (0.0, *GREAT_LIFTS):
        probe.set_transform(TransformState.make_pos(position + UP * (lift + placement.HEADROOM)))
        contacts = world.contact_test(probe).contacts
        if not any(is_solid(contact.node0) or is_solid(contact.node1) for contact in contacts):
            return position + UP * lift
    return position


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
                yield eye + way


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
    return not any(map(_is_fixed, found))


def _lift_clear(runtime: Runtime, train: list[RunningGear], lifts: Iterable[float]) -> bool:
    """Raises a train by the least of `lifts` that frees it, and by what its tires need too."""
    tires = BURIED + SPRUNG_DEPTH * train[0].wheels[0].wheel.radius
    for lift in lifts:
        if _is_clear(runtime, train, lift) and _is_clear(runtime, train, lift + tires):
            for gear in train:
                gear.chassis.set_z(NodePath(), gear.chassis.get_z(NodePath()) + lift + tires)
            return True
    return False
