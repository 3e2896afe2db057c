"""A ball hitch or a fifth wheel, solved by sequential impulses between two bodies.

Both are a point constraint, whose 3×3 effective mass is inverted exactly, and a one-sided stop on
the angle between the bodies. A fifth wheel adds a constraint that passes roll.
"""

import math

from physics.body.rigid import (
    RigidBody,
    angular_response,
    apply_impulse,
    point_response,
    velocity_at,
    world_point,
)
from physics.core.fields import Choice, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Record
from physics.core.roles import DERIVED, READING, SETTING, STATE, Model, Outputs, State
from physics.core.tolerances import (
    HITCH_ITERATIONS,
    MAX_ANGULAR_RECOVERY_SPEED,
    RECOVERY_RATE,
    TINY,
)
from physics.core.vectors import FORWARD, RIGHT, UP, ZERO, Frame, Vec3, clamp, cross, dot

POSITIONS = (-50.0, 50.0)  # m
NO_HITCH, BALL, FIFTH_WHEEL = range(3)
HITCH_KINDS = ("none", "ball", "fifth_wheel")


class Hitch(Record):
    """Where a trailer hooks on."""

    kind = Choice(SETTING, "A fifth wheel passes roll; a ball does not.", HITCH_KINDS).structural()
    kind_index: int
    position = Vector(SETTING, "m", "From the preset's origin.", within=POSITIONS).structural()
    carried_mass = Number(
        SETTING, "kg", "What it bears at the design ride height.", 0, (0, 1e5)
    ).structural()
    max_angle = Number(SETTING, "°", "Where the trailer folds against a stop.", 100, (10, 170))
    force = Vector(READING, "N", "On the trailer, in the world.")
    angle = Number(READING, "°", "Positive when the tractor points right of the trailer.")
    local_position = Vector(DERIVED)  # from the center of mass
    roll_impulse = Number(STATE)  # the warm start


class Coupler(Record):
    """Where a trailer hooks onto its tractor."""

    kind = Choice(SETTING, "Must match the hitch.", HITCH_KINDS).structural()
    position = Vector(SETTING, "m", "From the preset's origin.", within=POSITIONS).structural()
    legs_y = Number(
        SETTING, "m", "Where the legs stand while it is unhitched.", 0, POSITIONS, True
    ).structural()
    legs_width = Number(SETTING, "m", "Across the legs.", 0.2, (0.02, 10)).structural()
    local_position = Vector(DERIVED)


@kernel
def _solve_linear(columns: Frame, wanted: Vec3) -> Vec3:
    """Cramer's rule."""
    a, b, c = columns
    parts = Vec3(dot(wanted, cross(b, c)), dot(wanted, cross(c, a)), dot(wanted, cross(a, b)))
    determinant = dot(a, cross(b, c))
    return parts * (1.0 / determinant if determinant > 0.0 else 0.0)


@shared_kernel
def _twist(tractor: RigidBody, trailer: RigidBody, axis: Vec3, impulse: float) -> None:
    trailer.motion.angular_velocity += angular_response(trailer, axis * impulse)
    tractor.motion.angular_velocity -= angular_response(tractor, axis * impulse)


@shared_kernel
def _impulse_to_turn(tractor: RigidBody, trailer: RigidBody, axis: Vec3, rate: float) -> float:
    """The angular impulse after which the trailer turns at `rate` relative to the tractor."""
    inverse_inertia = dot(axis, angular_response(trailer, axis) + angular_response(tractor, axis))
    now = dot(axis, trailer.motion.angular_velocity - tractor.motion.angular_velocity)
    return (rate - now) / (inverse_inertia + TINY)


@kernel
def _articulation_angle(tractor: Frame, trailer: Frame) -> float:
    sine = dot(tractor.forward, trailer.right) - dot(tractor.right, trailer.forward)
    cosine = dot(tractor.forward, trailer.forward) + dot(tractor.right, trailer.right)
    return math.atan2(sine, cosine)


@shared_kernel
def solve_hitch(
    hitch: Model[Hitch],
    coupler: Model[Coupler],
    state: State[Hitch],
    outputs: Outputs[Hitch],
    tractor: RigidBody,
    trailer: RigidBody,
    step: float,
) -> None:
    ball = world_point(tractor.motion, hitch.local_position)
    cup = world_point(trailer.motion, coupler.local_position)
    inverse_mass = Frame(
        point_response(tractor, RIGHT, ball) + point_response(trailer, RIGHT, cup),
        point_response(tractor, FORWARD, ball) + point_response(trailer, FORWARD, cup),
        point_response(tractor, UP, ball) + point_response(trailer, UP, cup),
    )
    towing, towed = tractor.motion.rotation, trailer.motion.rotation
    angle = _articulation_angle(towing, towed)
    stop_axis, room = (
        towed.up * math.copysign(1.0, angle),
        math.radians(hitch.max_angle) - abs(angle),
    )
    stop_rate = max(room * RECOVERY_RATE, -MAX_ANGULAR_RECOVERY_SPEED)
    # A fifth wheel pitches about the tractor's right and yaws about the trailer's up, so those
    # two stay square, and torque passes about the axis across both.
    roll_axis, tilt = cross(towed.up, towing.right), dot(towed.up, towing.right)
    roll_rate = clamp(
        -tilt * RECOVERY_RATE, -MAX_ANGULAR_RECOVERY_SPEED, MAX_ANGULAR_RECOVERY_SPEED
    )
    _twist(tractor, trailer, roll_axis, state.roll_impulse)
    total, stop_impulse = ZERO, 0.0
    for _ in range(HITCH_ITERATIONS):
        error = velocity_at(tractor.motion, ball) - velocity_at(trailer.motion, cup)
        impulse = _solve_linear(inverse_mass, error)
        apply_impulse(trailer, impulse, cup)
        apply_impulse(tractor, -impulse, ball)
        total += impulse
        if hitch.kind_index == FIFTH_WHEEL:
            change = _impulse_to_turn(tractor, trailer, roll_axis, roll_rate)
            _twist(tractor, trailer, roll_axis, change)
            state.roll_impulse += change
        change = min(_impulse_to_turn(tractor, trailer, stop_axis, stop_rate), -stop_impulse)
        _twist(tractor, trailer, stop_axis, change)
        stop_impulse += change
    outputs.angle, outputs.force = math.degrees(angle), total * (1.0 / step)
