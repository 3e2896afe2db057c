"""Couples the substeps to Bullet's own step, which comes after them.

Bullet adds gravity, joints, contacts and users' forces to a body after our
substeps. We predict them from the last tick, give that prediction to the substeps as an external
acceleration, and subtract it again before writing the velocity back. Without it, tires would give
way a little to those forces in every tick, and a parked car would creep.

The pose is ours, in 64 bits. Bullet would move its 32-bit copy by the final velocity, and not along
the substeps' path. So it is given a correction to the velocity that lands the copy on our pose,
which is taken back after its step. A copy that is further off is put in place instead.

What Bullet adds to the velocity beyond the prediction also moves the body, and the next substep
makes that move. Any other change of Bullet's pose is the user's, and is adopted.
"""

import math
from typing import NamedTuple

from physics.body.ground_bodies import MAX_GROUND_BODIES
from physics.body.gyroscopic import spin_change
from physics.body.rigid import RigidBody, copy_motion, turned
from physics.bullet.neighbors import Neighbors
from physics.bullet.pushes import Push
from physics.core.fields import Flag, Integer, Integer32, Number, Rotation, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, PartList, Record
from physics.core.roles import INPUT, STATE, State
from physics.core.vectors import (
    ZERO,
    Frame,
    Vec3,
    cross,
    dot,
    limited,
    norm,
    to_local,
    to_world,
)
from physics.ground.layout import Body

MAX_JERK = 100.0
"""m/s³ and rad/s³ of the prediction. It learns a lasting load quickly, but hardly an impact."""

IMPACT_SPEED = 0.1
"""m/s. A body that Bullet has changed by more in a tick, beyond the prediction, was struck."""

ROUNDING, RELATIVE_ROUNDING = 5e-6, 2.4e-7
"""m or rad, and of the distance from the origin, that a step in 32 bits may be off by."""

MAX_CORRECTION = 0.15
"""m/s and rad/s. Bullet's contacts would take a greater one for a blow."""

FAST_TURN = 0.2
"""rad in a tick. Bullet's turn of a faster body is hard to foresee, so it is adopted."""

CAME_TO_REST, WOKE, BROKE_FREE, STRUCK, NEW_NEIGHBORS, MAY_COLLIDE = 1, 2, 4, 8, 16, 32
"""Bits of `Coupling.events`, which Python acts on after the solve."""


class Coupling(Record):
    """What the host keeps for each chassis, in a table whose rows match the chassis's."""

    body = Integer(INPUT)  # among the bodies of the ground
    events = Integer(INPUT)
    is_stepped_by_python = Flag(INPUT)
    is_listened_to = Flag(INPUT)  # for collisions
    is_read = Flag(INPUT)  # already in this tick, for a pile

    has_history = Flag(STATE)  # whether the last tick gave Bullet a velocity
    neighbors = Part(Neighbors, role=STATE).local().kept()
    reach_min = Vector(STATE).local()  # the world box that hull and wheels could last reach
    reach_max = Vector(STATE).local()
    must_wake = Flag(STATE).local()
    may_sleep = Flag(STATE).local()  # it has been at rest long enough for Bullet to decide
    is_pinned = Flag(STATE).local().kept()  # between fixed ground and a body that Bullet moves
    push_count = Integer32(STATE).local()
    rest_time = Number(STATE).local()
    acceleration = Vector(STATE)  # predicted, beyond gravity
    angular_acceleration = Vector(STATE)
    written_velocity = Vector(STATE)  # what Bullet was given at the end of the last tick
    written_angular_velocity = Vector(STATE)
    step_position = Vector(STATE)  # where Bullet's last step started, plus its correction
    step_rotation = Rotation(STATE)
    pile_acceleration = Vector(STATE).local()  # predicted, from the vehicles that it leans on
    pile_angular_acceleration = Vector(STATE).local()
    pushes = PartList(Push, MAX_GROUND_BODIES, STATE).local()


@kernel
def _turn_between(a: Frame, b: Frame) -> tuple[Vec3, float]:
    """For a small turn from `a` to `b`, its vector. And for any, a distance near its angle."""
    turn = cross(a.right, b.right) + cross(a.forward, b.forward) + cross(a.up, b.up)
    right, forward = a.right - b.right, a.forward - b.forward
    return turn * 0.5, math.sqrt(dot(right, right) + dot(forward, forward))


@kernel
def displacement(coupling: State[Coupling], body: Body, dt: float) -> float:
    """How far a body is from where Bullet's last step should have left it."""
    return norm(coupling.step_position + body.velocity * dt - body.position)


@kernel
def read_body(coupling: State[Coupling], rigid: RigidBody, body: Body, dt: float) -> bool:
    """Gives the solver a body's motion and its inputs. Returns whether the body was struck."""
    motion, inputs = rigid
    position, rotation = motion.position, motion.rotation
    surprise = body.velocity - motion.velocity
    spin_surprise = body.angular_velocity - motion.angular_velocity
    was_fast = norm(motion.angular_velocity) * dt > FAST_TURN
    copy_motion(motion, body)
    inputs.is_gyroscopic = norm(body.angular_velocity) * dt <= FAST_TURN
    if coupling.has_history and body.is_dynamic:
        if displacement(coupling, body, dt) <= ROUNDING + RELATIVE_ROUNDING * norm(body.position):
            motion.position, motion.shift = position, surprise * dt
        turn = body.angular_velocity * dt
        miss = _turn_between(turned(coupling.step_rotation, turn), body.rotation)[1]
        if not was_fast and miss <= ROUNDING + min(norm(turn), FAST_TURN) ** 3:
            motion.rotation, motion.twist = rotation, spin_surprise * dt
    if coupling.has_history:
        linear = (body.velocity - coupling.written_velocity) * (1.0 / dt) - inputs.gravity
        angular = (body.angular_velocity - coupling.written_angular_velocity) * (1.0 / dt)
        coupling.acceleration = approach(coupling.acceleration, linear, dt)
        coupling.angular_acceleration = approach(coupling.angular_acceleration, angular, dt)
    inputs.external_acceleration = coupling.acceleration
    inputs.external_angular_acceleration = coupling.angular_acceleration
    return coupling.has_history and norm(surprise) > IMPACT_SPEED


@kernel
def approach(estimate: Vec3, observed: Vec3, dt: float) -> Vec3:
    return estimate + limited((observed - estimate) * 0.5, MAX_JERK * dt)


class Handover(NamedTuple):
    """What Bullet is given for a chassis."""

    velocity: Vec3  # before its step
    angular_velocity: Vec3
    needs_pose: bool  # `step_position` and `step_rotation`, before its step too
    correction: Vec3  # to the velocities, after it
    spin_correction: Vec3


@kernel
def _where_free(a: Vec3, freedom: Vec3) -> Vec3:
    return Vec3(a.x if freedom.x else 0.0, a.y if freedom.y else 0.0, a.z if freedom.z else 0.0)


@kernel
def _gyroscopic_step(spin: Vec3, rigid: RigidBody, rotation: Frame, dt: float) -> Vec3:
    """What Bullet's step adds to a spin. The substeps have done so, and it cannot be turned off."""
    change = spin_change(rigid.inputs.inverse_inertia, to_local(rotation, spin), dt, 1.0)
    return to_world(rotation, change) if rigid.inputs.is_gyroscopic else ZERO


@kernel
def prepare_step(
    coupling: State[Coupling], rigid: RigidBody, body: Body, can_correct: bool, dt: float
) -> Handover:
    """Takes out what Bullet is about to add, so that it counts once, and aims at our pose."""
    motion, inputs = rigid
    linear = inputs.gravity + coupling.acceleration
    coupling.written_velocity = motion.velocity - linear * dt
    angular = coupling.angular_acceleration
    coupling.written_angular_velocity = motion.angular_velocity - angular * dt
    coupling.has_history = True
    position = motion.position - motion.velocity * dt
    rotation = turned(motion.rotation, motion.angular_velocity * -dt)
    if norm(motion.angular_velocity) * dt > FAST_TURN:
        rotation = body.rotation
    shift, (turn, angle) = position - body.position, _turn_between(body.rotation, rotation)
    most = MAX_CORRECTION * dt
    needs_pose = norm(shift) > most + 0.5 * RELATIVE_ROUNDING * norm(position) or angle > most
    if needs_pose or not can_correct:
        shift = turn = ZERO
    # Bullet's copy must not stray along a locked axis.
    shift = _where_free(limited(shift, most), inputs.inverse_mass)
    turn = to_local(motion.rotation, _where_free(turn, inputs.angular_factor))
    turn = to_world(motion.rotation, _where_free(turn, inputs.inverse_inertia))
    coupling.step_position = position if needs_pose else body.position + shift
    coupling.step_rotation = rotation if needs_pose else turned(body.rotation, turn)
    velocity, start = shift * (1.0 / dt), rotation if needs_pose else body.rotation
    spin = coupling.written_angular_velocity + turn * (1.0 / dt)
    spin -= _gyroscopic_step(spin, rigid, start, dt)
    excess = spin + _gyroscopic_step(spin, rigid, start, dt) - coupling.written_angular_velocity
    excess = excess if can_correct else ZERO
    return Handover(coupling.written_velocity + velocity, spin, needs_pose, -velocity, -excess)
