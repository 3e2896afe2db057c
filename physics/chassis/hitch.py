"""A ball hitch or a fifth wheel, as impulses between two private bodies.

Bullet has a ball joint at the same place, which holds in a crash and takes out any gap.
"""

import math

from physics.chassis.body import push, spin_from, velocity_at, velocity_from
from physics.chassis.parts import FIFTH_WHEEL
from physics.chassis.record import BodyState, Chassis
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import FORWARD, RIGHT, TINY, UP, Frame, Vec3, clamp, cross, dot, to_world

ITERATIONS = 3
ALIGNING_RATE = 20.0  # 1/s at which an angle past its limit is undone
MAX_ALIGNING_SPEED = 0.2  # rad/s; faster would throw a rig that a crash has bent


@kernel
def _solve(columns: Frame, wanted: Vec3) -> Vec3:
    """Cramer's rule."""
    a, b, c = columns
    parts = Vec3(dot(wanted, cross(b, c)), dot(wanted, cross(c, a)), dot(wanted, cross(a, b)))
    volume = dot(a, cross(b, c))
    return parts * (1.0 / volume if volume > 0.0 else 0.0)


@shared_kernel
def _twist(tractor: BodyState, trailer: BodyState, axis: Vec3, impulse: float) -> None:
    trailer.angular_velocity += spin_from(trailer, axis * impulse)
    tractor.angular_velocity -= spin_from(tractor, axis * impulse)


@shared_kernel
def _impulse_to_turn(tractor: BodyState, trailer: BodyState, axis: Vec3, rate: float) -> float:
    """The angular impulse after which the trailer turns at `rate` against the tractor."""
    mobility = dot(axis, spin_from(trailer, axis) + spin_from(tractor, axis))
    now = dot(axis, trailer.angular_velocity - tractor.angular_velocity)
    return (rate - now) / (mobility + TINY)


@kernel
def solve_hitch(front: Chassis, rear: Chassis, step: float) -> None:
    hitch, tractor, trailer = front.machine.hitch, front.state, rear.state
    ball = tractor.position + to_world(tractor.rotation, hitch.local_position)
    cup = trailer.position + to_world(trailer.rotation, rear.machine.coupler.local_position)
    mobility = Frame(
        velocity_from(tractor, RIGHT, ball) + velocity_from(trailer, RIGHT, cup),
        velocity_from(tractor, FORWARD, ball) + velocity_from(trailer, FORWARD, cup),
        velocity_from(tractor, UP, ball) + velocity_from(trailer, UP, cup),
    )
    towing, towed = tractor.rotation, trailer.rotation
    sine = dot(towing.forward, towed.right) - dot(towing.right, towed.forward)
    angle = math.atan2(sine, dot(towing.forward, towed.forward) + dot(towing.right, towed.right))
    hitch.angle = math.degrees(angle)
    fold_axis = trailer.rotation.up * math.copysign(1.0, angle)
    room = math.radians(hitch.max_angle) - abs(angle)
    fold_rate = max(room * ALIGNING_RATE, -MAX_ALIGNING_SPEED)
    # A fifth wheel pitches about the tractor's right and yaws about the trailer's up, so those
    # two stay square, and torque passes about the axis across both.
    roll_axis = cross(trailer.rotation.up, tractor.rotation.right)
    tilt = dot(trailer.rotation.up, tractor.rotation.right)
    roll_rate = clamp(-tilt * ALIGNING_RATE, -MAX_ALIGNING_SPEED, MAX_ALIGNING_SPEED)
    _twist(tractor, trailer, roll_axis, hitch.roll_impulse)
    total, folding = Vec3(0.0, 0.0, 0.0), 0.0
    for _ in range(ITERATIONS):
        impulse = _solve(mobility, velocity_at(tractor, ball) - velocity_at(trailer, cup))
        push(trailer, impulse, cup)
        push(tractor, -impulse, ball)
        total += impulse
        if hitch.kind_index == FIFTH_WHEEL:
            change = _impulse_to_turn(tractor, trailer, roll_axis, roll_rate)
            _twist(tractor, trailer, roll_axis, change)
            hitch.roll_impulse += change
        change = min(_impulse_to_turn(tractor, trailer, fold_axis, fold_rate), -folding)
        _twist(tractor, trailer, fold_axis, change)
        folding += change
    hitch.force = total * (1.0 / step)
