"""Where a vehicle is, in its preset's frame, and putting it somewhere else."""

from __future__ import annotations

from typing import TYPE_CHECKING

from panda3d.core import LMatrix3, LQuaternion, NodePath

from physics import placement
from physics.core.records import READING, STATE
from physics.core.vectors import ZERO, Frame, Vec3, to_world

if TYPE_CHECKING:
    from physics.vehicle import Vehicle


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
        _bring_to_rest(vehicle)
        roster.forget_motion(vehicle.group)
        roster.drop_caches(vehicle.group)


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
