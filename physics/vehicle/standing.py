"""Stands a vehicle and its trailers on the ground, clear of all that is fixed there.

Bullet would throw a body out of a wall that it starts in, or through the floor.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import NodePath, PandaNode, TransformState

from physics.bullet.mirror import Mirror, QueryFilter
from physics.bullet.runtime import Runtime
from physics.core.vectors import UP, Vec3, norm, to_world
from physics.vehicle import placement
from physics.vehicle.assembly import VehicleAssembly
from physics.vehicle.floors import starting_points
from physics.vehicle.hulls import SPRUNG_DEPTH, envelope
from physics.vehicle.joints import carrying, is_fixed, joined_bodies
from physics.vehicle.placement import Foot

BURIED = 0.05  # m of overlap
SUNK = 0.05  # m by which a wheel may start inside a bump
LEG_POINTS = (-0.5, -0.3, -0.1, 0.1, 0.3, 0.5)  # of its width; a trailer's legs collide as one box
SMALL_LIFTS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # m, from which a vehicle lands as it stands
GREAT_LIFTS = tuple(1.25**power for power in range(1, 20))  # m, up to 70
DISTANCES = (0.5, 1, 2, 3, 4.5, 6, 8, 11, 15)  # m, of the other places that are tried
DIRECTIONS = 8
PROBE_RADIUS = 0.01  # m
LEDGE = 3.0  # m that such a place may lie below the one asked for


def stand_train(
    runtime: Runtime, lead: VehicleAssembly, position: Vec3, heading: float, speed: float
) -> None:
    """At `position` if there is room, or else nearby, or else on another floor, or else above."""
    runtime.sync()
    if lead.host is None:  # its body has left the world
        return
    joined = joined_bodies(runtime.world, [unit.node for unit in lead.train])
    with carrying(joined), runtime.mirror.in_collision_group(joined, lead.chassis.collision_group):
        _find_room(runtime, lead, position, heading)
    velocity = lead.pose[1].forward * speed
    for unit in lead.train:
        unit.restart(velocity, speed)
    restart_joined(runtime, joined)


def _find_room(runtime: Runtime, lead: VehicleAssembly, position: Vec3, heading: float) -> None:
    mirror, train, height = runtime.mirror, lead.train, lead.blueprint.bounds[1].z
    is_solid = partial(_is_in_solid, runtime.world, lead)
    best, *others = starting_points(mirror, _filter_of(lead), position, height, is_solid)
    for place in chain(_places(mirror, lead, best), others):
        _line_up(mirror, train, place, heading)
        if _is_clear(runtime, train) or _lift_clear(runtime, train, SMALL_LIFTS):
            return
    _line_up(mirror, train, best, heading)
    _lift_clear(runtime, train, GREAT_LIFTS)


def restart_joined(
    runtime: Runtime, root_of: Mapping[BulletRigidBodyNode, BulletRigidBodyNode]
) -> None:
    """Gives each body that came along its root's motion, and starts any wheels on it afresh."""
    for node, root in root_of.items():
        path = NodePath.any_path(node)
        lever = path.get_pos(NodePath()) - NodePath.any_path(root).get_pos(NodePath())
        velocity = Vec3(*root.linear_velocity + root.angular_velocity.cross(lever))
        if assembly := runtime.registry.by_node.get(node):
            assembly.restart(velocity, velocity.dot(Vec3(*path.get_quat(NodePath()).get_forward())))
            runtime.sleep.wake(assembly)
        node.set_linear_velocity(velocity)
        node.set_angular_velocity(root.angular_velocity)
        node.clear_forces()


def overlapping(
    runtime: Runtime, unit: VehicleAssembly, depth: float, lift: float = 0.0
) -> list[BulletRigidBodyNode]:
    """Asks the mirror, as Panda3D's `contact_test` gives every contact the last one's depth."""
    origin, frame = unit.pose
    hulls, query_filter = (
        envelope(unit.blueprint),
        QueryFilter(unit.chassis.collision_group, ignored=unit.ignored),
    )
    found = runtime.mirror.overlapping(hulls, origin + UP * lift, frame, depth, query_filter)
    if (
        found and runtime.mirror.has_body_list_changed()
    ):  # a substep callback may have taken some away
        present = set(runtime.world.get_rigid_bodies())
        found = [other for other in found if {other, unit.node} <= present]
    return [other for other in found if runtime.world.filter_test(unit.node, other)]


def _is_in_solid(world: BulletWorld, unit: VehicleAssembly, point: Vec3) -> bool:
    """Whether a point is inside a fixed body that the chassis collides with."""
    probe = BulletRigidBodyNode("probe")
    probe.add_shape(BulletSphereShape(PROBE_RADIUS))
    probe.set_transform(TransformState.make_pos(point))

    def is_solid(node: PandaNode) -> bool:
        if not isinstance(node, BulletRigidBodyNode) or node in (probe, *unit.ignored):
            return False
        return is_fixed(node) and node.collision_response and world.filter_test(unit.node, node)

    contacts = world.contact_test(probe).contacts
    return any(is_solid(contact.node0) or is_solid(contact.node1) for contact in contacts)


def _filter_of(unit: VehicleAssembly) -> QueryFilter:
    return QueryFilter(unit.chassis.collision_group, unit.wheels[0].layer_mask, unit.ignored)


def _places(mirror: Mirror, lead: VehicleAssembly, position: Vec3) -> Iterator[Vec3]:
    """`position`, and then places around it, each in view of it and over ground."""
    yield position
    query_filter, ground = (
        _filter_of(lead),
        placement.ground_under(mirror, _filter_of(lead), position),
    )
    eye = (ground[0] if ground else position) + UP * lead.blueprint.bounds[1].z
    for distance in DISTANCES:
        for turn in range(DIRECTIONS):
            angle = math.tau * turn / DIRECTIONS
            way = Vec3(math.cos(angle), math.sin(angle), 0.0) * distance
            is_in_view = mirror.ray(eye, way, norm(way), query_filter) is None
            if is_in_view and mirror.ray(
                eye + way, -UP, lead.blueprint.bounds[1].z + LEDGE, query_filter
            ):
                yield eye + way - UP * placement.HEADROOM  # so the search starts at the eye


def _feet_of(unit: VehicleAssembly) -> list[Foot]:
    feet = [Foot(Vec3(hub.x, hub.y, 0.0), SUNK) for hub in unit.blueprint.hubs]
    if unit.has_legs:
        coupler = unit.blueprint.machine.coupler
        feet += (Foot(Vec3(x * coupler.legs_width, coupler.legs_y, 0.0), 0.0) for x in LEG_POINTS)
    return feet


def _line_up(mirror: Mirror, train: list[VehicleAssembly], position: Vec3, heading: float) -> None:
    for unit in train:
        query_filter, feet, coupler = (
            _filter_of(unit),
            _feet_of(unit),
            unit.blueprint.machine.coupler.position,
        )
        if tractor := unit.tractor:
            behind = tractor.hitch_point - to_world(tractor.pose[1], coupler)
            pose = placement.stand_trailer(mirror, query_filter, feet, behind, heading, coupler.z)
            unit.move(*placement.hang(*pose, feet, coupler, tractor.hitch_point))
        else:
            origin, frame = placement.stand(mirror, query_filter, feet, position, heading)
            unit.move(
                origin,
                placement.frame_upright(frame) if unit.blueprint.machine.rider.is_fitted else frame,
            )


def _is_clear(runtime: Runtime, train: list[VehicleAssembly], lift: float = 0.0) -> bool:
    found = (other for unit in train for other in overlapping(runtime, unit, BURIED, lift))
    return not any(map(is_fixed, found))


def _lift_clear(runtime: Runtime, train: list[VehicleAssembly], lifts: Iterable[float]) -> bool:
    """Raises a train by the least of `lifts` that frees it, and by what its tires need too."""
    tires = BURIED + SPRUNG_DEPTH * train[0].wheels[0].wheel.radius
    for lift in lifts:
        if _is_clear(runtime, train, lift) and _is_clear(runtime, train, lift + tires):
            for unit in train:
                unit.path.set_z(NodePath(), unit.path.get_z(NodePath()) + lift + tires)
            return True
    return False
