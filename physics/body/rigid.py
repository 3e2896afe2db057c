"""A rigid body as the substeps move it, by semi-implicit Euler.

v += (F / m + gravity + external acceleration) h        x += v h
ω += (I⁻¹ τ + external angular acceleration) h          the axes turn by ω h
"""

import math
from typing import NamedTuple

from physics.core.fields import Flag, Rotation, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Record, Struct
from physics.core.roles import STATE, Inputs, State
from physics.core.tolerances import MAX_TURN, SKEWING_TURN
from physics.core.vectors import (
    ZERO,
    Frame,
    Vec3,
    cross,
    dot,
    limited,
    normalized,
    scaled,
    to_local,
    to_world,
)
from physics.ground.layout import Body


class Motion(Record):
    """The body as the substeps see it."""

    position = Vector(STATE, "m", "The center of mass.")
    rotation = Rotation(STATE, "The body's right, forward and up, in the world.")
    velocity = Vector(STATE, "m/s", "In the world.")
    angular_velocity = Vector(STATE, "rad/s", "In the world.")
    force = Vector(STATE)  # accumulated for the next substep
    torque = Vector(STATE)
    shift = Vector(STATE).local()  # a move for the next substep, which leaves the velocity as it is
    twist = Vector(STATE).local()  # the same for a turn, as a rotation vector


class BodyInputs(Struct):
    """What the host tells the solver about a body."""

    inverse_mass = Vector()  # along each world axis, so that a host can lock any
    inverse_inertia = Vector()  # about each local axis
    angular_factor = Vector(default=(1, 1, 1))  # 0 locks the turn about that world axis
    is_gyroscopic = Flag(default=True)  # false while the host adds that term itself
    gravity = Vector()
    external_acceleration = Vector()  # from all else that the solver does not model
    external_angular_acceleration = Vector()


class RigidBody(NamedTuple):
    motion: State[Motion]
    inputs: Inputs[BodyInputs]


@kernel
def copy_motion(motion: State[Motion], body: Body) -> None:
    motion.position, motion.rotation = body.position, body.rotation
    motion.velocity, motion.angular_velocity = body.velocity, body.angular_velocity


@kernel
def velocity_at(motion: State[Motion], point: Vec3) -> Vec3:
    return motion.velocity + cross(motion.angular_velocity, point - motion.position)


@kernel
def shift_at(motion: State[Motion], point: Vec3) -> Vec3:
    return motion.shift + cross(motion.twist, point - motion.position)


@kernel
def world_point(motion: State[Motion], local: Vec3) -> Vec3:
    return motion.position + to_world(motion.rotation, local)


@kernel
def add_force(motion: State[Motion], force: Vec3, point: Vec3) -> None:
    motion.force += force
    motion.torque += cross(point - motion.position, force)


@kernel
def angular_response(body: RigidBody, angular_impulse: Vec3) -> Vec3:
    """The change of angular velocity that an angular impulse makes: I⁻¹ L."""
    rotation, inputs = body.motion.rotation, body.inputs
    local = scaled(inputs.inverse_inertia, to_local(rotation, angular_impulse))
    return scaled(inputs.angular_factor, to_world(rotation, local))


@shared_kernel
def point_response(body: RigidBody, impulse: Vec3, point: Vec3) -> Vec3:
    """The change of a point's velocity that an impulse there makes: J / m + I⁻¹ (r × J) × r."""
    lever = point - body.motion.position
    turn = angular_response(body, cross(lever, impulse))
    return scaled(body.inputs.inverse_mass, impulse) + cross(turn, lever)


@shared_kernel
def apply_impulse(body: RigidBody, impulse: Vec3, point: Vec3) -> None:
    motion = body.motion
    motion.velocity += scaled(body.inputs.inverse_mass, impulse)
    motion.angular_velocity += angular_response(body, cross(point - motion.position, impulse))


@shared_kernel
def angular_momentum(rotation: Frame, inverse_inertia: Vec3, spin: Vec3) -> Vec3:
    """I ω, with none about a locked axis."""
    (x, y, z), (a, b, c) = to_local(rotation, spin), inverse_inertia
    return to_world(rotation, Vec3(x / (a or math.inf), y / (b or math.inf), z / (c or math.inf)))


@kernel
def max_inverse_mass(body: RigidBody, point: Vec3) -> float:
    """An upper bound on 1 / effective mass at a point, whatever the direction."""
    lever = to_local(body.motion.rotation, point - body.motion.position)
    squares = scaled(lever, lever)
    arms = Vec3(squares.y + squares.z, squares.x + squares.z, squares.x + squares.y)
    return body.inputs.inverse_mass.z + dot(arms, body.inputs.inverse_inertia)


@kernel
def integrate_velocity(body: RigidBody, step: float) -> None:
    """Spends the accumulated force and torque."""
    motion, inputs = body
    linear = scaled(inputs.inverse_mass, motion.force) + inputs.gravity
    motion.velocity += (linear + inputs.external_acceleration) * step
    angular = angular_response(body, motion.torque) + inputs.external_angular_acceleration
    motion.angular_velocity += angular * step
    motion.force = motion.torque = ZERO


@kernel
def _rotated(axis: Vec3, turn: Vec3) -> Vec3:
    """Rodrigues' formula, to second order in the angle."""
    swing = cross(turn, axis)
    return axis + swing + cross(turn, swing) * 0.5


@kernel
def turned(rotation: Frame, turn: Vec3) -> Frame:
    turn = limited(turn, MAX_TURN)
    right, forward = _rotated(rotation.right, turn), _rotated(rotation.forward, turn)
    return Frame(right, forward, cross(right, forward))


@shared_kernel
def extrapolate(motion: State[Motion], body: Body, time: float) -> None:
    """Gives it a body's motion `time` into the tick, at a constant velocity."""
    copy_motion(motion, body)
    motion.position += body.velocity * time
    motion.rotation = turned(body.rotation, body.angular_velocity * time)


@kernel
def orthonormalized(rotation: Frame) -> Frame:
    forward = normalized(rotation.forward)
    right = normalized(cross(forward, rotation.up))
    return Frame(right, forward, cross(right, forward))


@kernel
def integrate_pose(motion: State[Motion], step: float) -> None:
    motion.position += motion.velocity * step + motion.shift
    turn = motion.angular_velocity * step + motion.twist
    motion.rotation = turned(motion.rotation, turn)
    if dot(turn, turn) > SKEWING_TURN * SKEWING_TURN:
        motion.rotation = orthonormalized(motion.rotation)
    motion.shift = motion.twist = ZERO


@kernel
def swap_pseudo_velocity(motion: State[Motion], step: float) -> None:
    """Puts the rates of `shift` and `twist` in place of the velocities, or back again.

    In between, the code that solves for velocities solves for a move instead: split impulses.
    """
    motion.velocity, motion.shift = motion.shift * (1.0 / step), motion.velocity * step
    spin = motion.angular_velocity
    motion.angular_velocity, motion.twist = motion.twist * (1.0 / step), spin * step
