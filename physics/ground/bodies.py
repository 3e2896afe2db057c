"""Bodies through a tick: their motion comes in from Bullet, and velocities and impulses go back."""

import math

import numpy as np

from physics.core.kernel import entry, kernel
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Frame, Vec3, cross, dot, norm, to_world, unsigned
from physics.ground.bvh import mark_changed, refit
from physics.ground.layout import BODY_VECTORS, Body, Collider, Ground, load_vector

STILL_SPEED = 1e-3
"""m/s and rad/s. A slower body disturbs nobody."""

STILL_SHIFT = 1e-5
"""m. A body that Bullet has nudged by less in a tick disturbs nobody."""

TELEPORT_SPEED = 300.0
"""m/s. A kinematic body that would be faster was put in a new place, not moved there."""

TELEPORT_ANGLE = 0.5 * math.pi
"""rad. So was one that has turned by more at once."""


@kernel
def update(ground: Ground, dt: float) -> None:
    """Starts a tick. With a `dt` of 0 it shows the world as it is now, and uses nothing up."""
    status = ground.status[0]
    tick = status.tick + 1
    if dt > 0.0:
        status.tick = tick
    for index in range(status.body_count):
        if ground.bodies[index].is_polled:
            _receive(ground, index, dt)
    for index in range(status.collider_count):
        collider = ground.colliders[index]
        is_settling = collider.changed_tick >= tick - 1
        if collider.is_stale or is_settling or ground.bodies[collider.body].is_polled:
            _update_aabb(ground, collider, dt, tick)


@entry
def refresh(ground: Ground) -> None:
    """Brings the ground up to date between ticks."""
    update(ground, 0.0)


@kernel
def _receive(ground: Ground, index: int, dt: float) -> None:
    body, place = ground.bodies[index], 3 * BODY_VECTORS * index
    position, real = load_vector(ground.vectors, place), np.float64(ground.quaternions[4 * index])
    rotation = rotation_of(real, load_vector(ground.quaternions, 4 * index + 1))
    if body.is_kinematic and dt > 0.0:
        _move_kinematic(body, position, rotation, dt)
    else:
        body.position, body.rotation = position, rotation
    if body.is_dynamic:
        body.velocity = load_vector(ground.vectors, place + 3)
        body.angular_velocity = load_vector(ground.vectors, place + 6)


@kernel
def rotation_of(real: float, axis: Vec3) -> Frame:
    twice = axis * (2.0 / (real * real + dot(axis, axis)))
    diagonal = 1.0 - dot(twice, axis)
    turn = twice * real
    return Frame(
        twice * axis.x + Vec3(diagonal, turn.z, -turn.y),
        twice * axis.y + Vec3(-turn.z, diagonal, turn.x),
        twice * axis.z + Vec3(turn.y, -turn.x, diagonal),
    )


@kernel
def _move_kinematic(body: Body, position: Vec3, rotation: Frame, dt: float) -> None:
    """Starts a kinematic body where the last tick left it, moving toward its new pose."""
    old = body.end_rotation
    # Between two frames, Σ old × new is 2 sin(angle) along the axis, and Σ old · new is 1 + 2 cos.
    sine = cross(old.right, rotation.right) + cross(old.forward, rotation.forward)
    sine += cross(old.up, rotation.up)
    cast_ray = dot(old.right, rotation.right) + dot(old.forward, rotation.forward)
    angle = math.atan2(norm(sine), cast_ray + dot(old.up, rotation.up) - 1.0)
    body.position, body.rotation = body.end_position, old
    body.velocity = (position - body.position) * (1.0 / dt)
    body.angular_velocity = sine * (angle / (dt * norm(sine) + TINY))
    body.end_position, body.end_rotation = position, rotation
    if norm(body.velocity) > TELEPORT_SPEED or angle > TELEPORT_ANGLE:
        body.position, body.rotation = position, rotation
        body.velocity = body.angular_velocity = ZERO


@kernel
def _update_aabb(ground: Ground, collider: Collider, dt: float, tick: int) -> None:
    """Moves a piece's box with its body, and notes whether that may wake anyone."""
    if collider.changed_tick != tick:
        collider.previous_min, collider.previous_max = collider.aabb_min, collider.aabb_max
    has_changed = collider.is_stale
    if collider.is_present:
        body = ground.bodies[collider.body]
        center = body.position + to_world(body.rotation, collider.center)
        speed, spin = norm(body.velocity), norm(body.angular_velocity)
        sweep = (speed + spin * (norm(collider.center) + norm(collider.half))) * dt
        if not sweep < math.inf:  # one body that has blown up must not spoil the boxes above it
            sweep = 0.0
        half = to_world(unsigned(body.rotation), collider.half) + Vec3(sweep, sweep, sweep)
        shift = center - half - collider.aabb_min
        has_changed |= max(speed, spin) > STILL_SPEED or dot(shift, shift) > STILL_SHIFT**2
        collider.aabb_min, collider.aabb_max = center - half, center + half
    collider.is_stale = False
    refit(ground, collider)
    if has_changed:
        mark_changed(ground, collider, tick)


@kernel
def set_velocity(ground: Ground, index: int, linear: Vec3, angular: Vec3) -> None:
    """Sets the velocity that a watched body is handed back with. Threads may share the ground."""
    place = 3 * BODY_VECTORS * index
    for axis in range(3):
        ground.vectors[place + 3 + axis] = linear[axis]
        ground.vectors[place + 6 + axis] = angular[axis]
    if not ground.bodies[index].is_driven:
        ground.bodies[index].has_new_velocity = ground.status[0].has_pushes = True


@kernel
def add_impulse(ground: Ground, index: int, linear: Vec3, angular: Vec3) -> None:
    """Pushes a dynamic body at its center, and wakes it. One thread at a time."""
    body = ground.bodies[index]
    body.impulse += linear
    body.angular_impulse += angular
    body.has_impulse = ground.status[0].has_pushes = True
