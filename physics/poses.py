"""Where a vehicle is, in its preset's frame, and putting it somewhere else."""

from __future__ import annotations

from typing import TYPE_CHECKING

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import LMatrix3, LQuaternion, NodePath

from physics import placement
from physics.core.records import READING, STATE
from physics.core.vectors import ZERO, Frame, Vec3, to_world

if TYPE_CHECKING:
    from physics.vehicle import Vehicle

BURIED = 0.05  # m of overlap
LIFT_STEP, LIFT_STEPS = 0.1, 50  # m, and so at most 5 m


def pose_of(vehicle: Vehicle) -> placement.Pose:
    """The preset's origin and axes, in the world."""
    matrix = vehicle.body.get_net_transform().get_mat()
    right, forward, up, center = (Vec3(*matrix.get_row3(row)) for row in range(4))
    frame = Frame(right, forward, up)
    return center - to_world(frame, vehicle.blueprint.body.center_of_mass), frame


def _in_world(vehicle: Vehicle, point: Vec3) -> Vec3:
    origin, frame = pose_of(vehicle)
    return origin + to_world(frame, point)


def hitch_point(vehicle: Vehicle) -> Vec3:
    return _in_world(vehicle, vehicle.blueprint.machine.hitch.position)


def coupler_point(vehicle: Vehicle) -> Vec3:
    return _in_world(vehicle, vehicle.blueprint.machine.coupler.position)


def move(vehicle: Vehicle, origin: Vec3, frame: Frame) -> None:
    rotation = LQuaternion()
    rotation.set_from_matrix(LMatrix3(*frame.right, *frame.forward, *frame.up))
    center = origin + to_world(frame, vehicle.blueprint.body.center_of_mass)
    vehicle.body.set_pos_quat(NodePath(), center, rotation)


def stand_train(lead: Vehicle, position: Vec3, heading: float) -> None:
    """Puts a vehicle at rest on the ground, with its trailers in line behind it."""
    roster, mirror = lead.simulation._roster, lead.simulation._mirror
    for vehicle in lead.train:
        tractor, blueprint = vehicle.tractor, vehicle.blueprint
        feet = [Vec3(hub.x, hub.y, 0.0) for hub in blueprint.hubs]
        coupler = blueprint.machine.coupler.position
        if tractor:
            position = hitch_point(tractor) - to_world(pose_of(tractor)[1], coupler)
        origin, frame = placement.stand(mirror, feet, position, heading, lead.group.team)
        if tractor:
            origin, frame = placement.hang(origin, frame, feet, coupler, hitch_point(tractor))
        elif blueprint.machine.has_rider:
            frame = placement.frame_upright(frame)
        move(vehicle, origin, frame)
    _lift_clear(lead.train)
    for vehicle in lead.train:
        _bring_to_rest(vehicle)
        roster.forget_motion(vehicle.group)
        roster.drop_caches(vehicle.group)


def _is_buried(vehicle: Vehicle) -> bool:
    contacts = vehicle.simulation.world.contact_test(vehicle.body.node(), True).get_contacts()
    return any(
        isinstance(node, BulletRigidBodyNode) and node.mass == 0 and node.collision_response
        for contact in contacts
        if contact.manifold_point.distance < -BURIED
        for node in (contact.node0, contact.node1)
    )


def _lift_clear(train: list[Vehicle]) -> None:
    """Raises a train out of any fixed ground, such as a trench's walls. Bullet would throw
    them out, or through the floor. If there is no room above either, it stays where it was put."""
    starts = [vehicle.body.get_z(NodePath()) for vehicle in train]

    def is_clear_at(lift: float) -> bool:
        for vehicle, start in zip(train, starts, strict=True):
            vehicle.body.set_z(NodePath(), start + lift)
        return not any(map(_is_buried, train))

    if any(map(_is_buried, train)):
        wheel_room = BURIED + train[0].blueprint.bounds[0].z  # the wheels hang below the body
        for step in range(1, LIFT_STEPS + 1):
            if is_clear_at(step * LIFT_STEP) and is_clear_at(step * LIFT_STEP + wheel_room):
                return
        is_clear_at(0.0)


def _bring_to_rest(vehicle: Vehicle) -> None:
    """Every reading and all state go back to the blueprint's. Settings and controls stay."""
    group, blueprint, node = vehicle.group, vehicle.blueprint, vehicle.body.node()
    node.set_linear_velocity(ZERO)
    node.set_angular_velocity(ZERO)
    node.clear_forces()
    if group.has_history or group.is_asleep:
        for wheel, model in zip(group.wheels, blueprint.wheels, strict=True):
            wheel.copy_roles(model, READING, STATE)
            wheel.angular_velocity = wheel.motor_torque = 0.0
        group.machine.copy_roles(blueprint.machine, READING, STATE)
        group.report(is_static_friction=False, support_count=0)
        group._changed()
        group.refresh()
