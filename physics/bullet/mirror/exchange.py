"""The buffers that carry motion from Bullet into the ground, and velocities and impulses back."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.body.rigid import orthonormalized
from physics.core.fields import Flag, Integer, Number, Rotation, Vector
from physics.core.kernel import entry, kernel
from physics.core.records import Struct
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Frame, Vec3, cross, dot, norm
from physics.ground.bounds import LIST_END, list_changing, update_colliders
from physics.ground.layout import Body, Ground, load_vector, store_vector

POSITION, Y_AXIS, Z_AXIS, VELOCITY, SPIN = range(5)
CORRECTION, SPIN_CORRECTION, FORCE, TORQUE, BODY_VECTORS = range(5, 10)
"""The places of a body's vectors in `Exchange.vectors`, and their count. The corrections are added
to a chassis's velocities after Bullet's step."""

TELEPORT_SPEED = 300.0
"""m/s. A kinematic body that would be faster was teleported, and gets no velocity."""

TELEPORT_ANGLE = 0.5 * math.pi
"""rad. A kinematic body that turns by more in one tick was teleported too."""


class BodyLink(Struct):
    """What the host keeps for each body, in a table whose rows match the ground's bodies."""

    is_driven = Flag()  # an awake chassis, whose velocity is written back on every tick
    has_new_velocity = Flag()  # its velocity was set in this tick, although it is not driven
    has_new_pose = Flag()
    has_impulse = Flag()
    must_wake = Flag()
    impulse = Vector()
    angular_impulse = Vector()
    late_impulse = Vector()  # for after Bullet's step
    late_angular_impulse = Vector()
    late_energy = Number()  # those two, times the change of velocity that they make
    late_target = Number()  # and times the velocity that the body is meant to end with
    sharers = Integer()  # the chassis that have pushed it in this tick
    end_position = Vector()  # where a kinematic body is when the tick ends
    end_rotation = Rotation()


class Exchange(NamedTuple):
    links: Any  # rows of BodyLink
    vectors: NDArray[np.float32]  # as read from Bullet; the solve overwrites the velocities
    quaternions: NDArray[np.float32]  # of bodies that are not dynamic, and of new poses
    has_writes: NDArray[np.bool_]  # one flag: some link has a new velocity, pose or impulse


@kernel
def receive(exchange: Exchange, ground: Ground, dt: float) -> None:
    """Starts a tick with the motion that was read from Bullet. A `dt` of 0 starts no tick."""
    list_changing(ground)
    index = ground.status[0].first_moving
    while index != LIST_END:
        _receive_body(exchange, ground.bodies[index], index, dt)
        index = ground.bodies[index].next_moving
    update_colliders(ground, dt)


@entry
def refresh(exchange: Exchange, ground: Ground) -> None:
    """Brings the ground up to date between ticks."""
    receive(exchange, ground, 0.0)


@kernel
def _receive_body(exchange: Exchange, body: Body, index: int, dt: float) -> None:
    position = _load(exchange, index, POSITION)
    if body.is_dynamic:
        forward, up = _load(exchange, index, Y_AXIS), _load(exchange, index, Z_AXIS)
        body.position, body.rotation = position, orthonormalized(Frame(ZERO, forward, up))
        body.velocity = _load(exchange, index, VELOCITY)
        body.angular_velocity = _load(exchange, index, SPIN)
        if body.collision_group == 0:
            body.force, body.torque = _load(exchange, index, FORCE), _load(exchange, index, TORQUE)
        return
    real = np.float64(exchange.quaternions[4 * index])
    rotation = rotation_of(real, load_vector(exchange.quaternions, 4 * index + 1))
    if body.is_kinematic and dt > 0.0:
        _move_kinematic(body, exchange.links[index], position, rotation, dt)
    else:
        body.position, body.rotation = position, rotation


@kernel
def rotation_of(real: float, axis: Vec3) -> Frame:
    """The matrix of a quaternion (w, v) of any length: I + 2 (w [v] + [v]²) / (w² + v · v).

    [v] is the matrix of the cross product with v.
    """
    twice = axis * (2.0 / (real * real + dot(axis, axis)))
    diagonal = 1.0 - dot(twice, axis)
    turn = twice * real
    return Frame(
        twice * axis.x + Vec3(diagonal, turn.z, -turn.y),
        twice * axis.y + Vec3(-turn.z, diagonal, turn.x),
        twice * axis.z + Vec3(turn.y, -turn.x, diagonal),
    )


@kernel
def _move_kinematic(body: Body, link: BodyLink, position: Vec3, rotation: Frame, dt: float) -> None:
    """Starts a kinematic body at its last pose, with the velocity that reaches the new one.

    Over the axes of two frames that differ by an angle θ about the unit vector u,

        Σ old × new = 2 sin θ · u        Σ old · new = 1 + 2 cos θ
    """
    old = link.end_rotation
    sine = cross(old.right, rotation.right) + cross(old.forward, rotation.forward)
    sine += cross(old.up, rotation.up)
    trace = dot(old.right, rotation.right) + dot(old.forward, rotation.forward)
    angle = math.atan2(norm(sine), trace + dot(old.up, rotation.up) - 1.0)
    body.position, body.rotation = link.end_position, old
    velocity = (position - body.position) * (1.0 / dt)
    body.acceleration, body.velocity = (velocity - body.velocity) * (1.0 / dt), velocity
    body.angular_velocity = sine * (angle / (dt * norm(sine) + TINY))
    link.end_position, link.end_rotation = position, rotation
    if norm(body.velocity) > TELEPORT_SPEED or angle > TELEPORT_ANGLE:
        body.position, body.rotation = position, rotation
        body.velocity = body.angular_velocity = body.acceleration = ZERO


@kernel
def _load(exchange: Exchange, index: int, number: int) -> Vec3:
    return load_vector(exchange.vectors, 3 * (BODY_VECTORS * index + number))


@kernel
def _store(exchange: Exchange, index: int, number: int, vector: Vec3) -> None:
    store_vector(exchange.vectors, 3 * (BODY_VECTORS * index + number), vector)


@kernel
def velocity_of(exchange: Exchange, index: int) -> Vec3:
    """As it was read, or as it was set since."""
    return _load(exchange, index, VELOCITY)


@kernel
def set_correction(exchange: Exchange, index: int, linear: Vec3, angular: Vec3) -> None:
    _store(exchange, index, CORRECTION, linear)
    _store(exchange, index, SPIN_CORRECTION, angular)


@kernel
def set_velocity(exchange: Exchange, index: int, linear: Vec3, angular: Vec3) -> None:
    """Sets the velocity that a chassis is handed back to Bullet with."""
    link = exchange.links[index]
    _store(exchange, index, VELOCITY, linear)
    _store(exchange, index, SPIN, angular)
    if not link.is_driven:
        link.has_new_velocity = exchange.has_writes[0] = True


@kernel
def set_pose(exchange: Exchange, index: int, position: Vec3, rotation: Frame) -> None:
    """Sets the pose that a chassis is handed back to Bullet with."""
    real, imaginary = quaternion_of(rotation)
    exchange.quaternions[4 * index] = real
    _store(exchange, index, POSITION, position)
    for axis in range(3):
        exchange.quaternions[4 * index + 1 + axis] = imaginary[axis]
    exchange.links[index].has_new_pose = exchange.has_writes[0] = True


@kernel
def quaternion_of(rotation: Frame) -> tuple[float, Vec3]:
    """Shepperd's method: each branch gives the quaternion times one of its largest components."""
    x, y, z = rotation
    if z.z >= 0.0 and x.x >= -y.y:
        real, axis = 1.0 + x.x + y.y + z.z, Vec3(y.z - z.y, z.x - x.z, x.y - y.x)
    elif z.z >= 0.0:
        real, axis = x.y - y.x, Vec3(z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z)
    elif x.x >= y.y:
        real, axis = y.z - z.y, Vec3(1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z)
    else:
        real, axis = z.x - x.z, Vec3(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y)
    scale = 1.0 / math.sqrt(real * real + dot(axis, axis))
    return real * scale, axis * scale


@kernel
def add_impulse(exchange: Exchange, index: int, linear: Vec3, angular: Vec3, wakes: bool) -> None:
    """Queues an impulse at a dynamic body's center. Not thread-safe."""
    link = exchange.links[index]
    link.must_wake |= wakes
    link.impulse += linear
    link.angular_impulse += angular
    link.has_impulse = exchange.has_writes[0] = True
