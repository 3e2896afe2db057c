"""Stands a vehicle and its trailers on the ground, clear of all that is fixed or heavy there.

Bullet would throw a body out of a wall that it starts in, or through the floor.
"""

from collections.abc import Mapping
from functools import partial

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath

from physics.bullet.mirror import Mirror, QueryFilter
from physics.bullet.neighbors import HEAVY_PROP
from physics.bullet.runtime import Runtime
from physics.core.vectors import UP, Vec3
from physics.vehicle.assembly import VehicleAssembly
from physics.vehicle.hulls import envelope, reach_of
from physics.vehicle.joints import carrying, is_fixed, joined_bodies
from physics.vehicle.placement import feet_of, stand_lead, stand_trailer
from physics.vehicle.room import BURIED, DISTANCES, Newcomer, find_room


def stand_train(
    runtime: Runtime, lead: VehicleAssembly, position: Vec3, heading: float, speed: float
) -> None:
    """At `position` if there is room, or else nearby, or else on another floor, or else above."""
    runtime.sync_near(position, _length_of(lead))
    if lead.host is None:  # its body has left the world
        return
    joined = joined_bodies(runtime.world, [unit.node for unit in lead.train])
    with carrying(joined), runtime.mirror.in_collision_group(joined, lead.chassis.collision_group):
        _find_room(runtime, lead, position, heading)
    velocity = lead.pose[1].forward * speed
    for unit in lead.train:
        unit.restart(velocity, speed)
    restart_joined(runtime, joined)


def _length_of(lead: VehicleAssembly) -> float:
    """How far any hull or wheel of a train can be from its lead's origin, in m."""
    return sum(2 * reach_of(unit.blueprint) for unit in lead.train) - reach_of(lead.blueprint)


def _find_room(runtime: Runtime, lead: VehicleAssembly, position: Vec3, heading: float) -> None:
    newcomer = Newcomer(
        lead.blueprint,
        _filter_of(lead),
        partial(runtime.world.filter_test, lead.node),
        partial(_line_up, runtime.mirror, lead.train, heading),
        partial(_is_clear, runtime, lead.train),
        partial(runtime.sync_near, position, DISTANCES[-1] + _length_of(lead)),
    )
    if lift := find_room(runtime.world, runtime.mirror, newcomer, position):
        for unit in lead.train:
            unit.path.set_z(NodePath(), unit.path.get_z(NodePath()) + lift)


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
            runtime.mirror.note_move(node)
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


def _filter_of(unit: VehicleAssembly) -> QueryFilter:
    return QueryFilter(unit.chassis.collision_group, unit.wheels[0].layer_mask, unit.ignored)


def _line_up(mirror: Mirror, train: list[VehicleAssembly], heading: float, position: Vec3) -> None:
    for unit in train:
        search, machine = mirror.search(_filter_of(unit)), unit.blueprint.machine
        feet, coupler = feet_of(unit.blueprint, unit.has_legs), machine.coupler.position
        if tractor := unit.tractor:
            hitch = tractor.blueprint.machine.hitch.position
            unit.move(*stand_trailer(search, feet, coupler, tractor.pose, hitch, heading))
        else:
            unit.move(*stand_lead(search, feet, position, heading, machine.rider.is_fitted))


def _is_clear(runtime: Runtime, train: list[VehicleAssembly], lift: float) -> bool:
    """Other vehicles do not count. They may yet be moved, and if not, the two are tangled."""

    def is_in_the_way(other: BulletRigidBodyNode) -> bool:
        is_heavy = other.mass >= HEAVY_PROP * train[0].node.mass
        return is_fixed(other) or (is_heavy and other not in runtime.registry.by_node)

    found = (other for unit in train for other in overlapping(runtime, unit, BURIED, lift))
    return not any(map(is_in_the_way, found))
