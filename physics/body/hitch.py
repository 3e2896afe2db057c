"""A ball hitch or a fifth wheel, as rows of a constraint between two bodies.

Both have three rows that hold a point, and a one-sided stop on the angle between the bodies. A
fifth wheel adds a row that passes roll.
"""

import math

from physics.body.chain import ROLL_ROW, Link, set_row
from physics.body.rigid import RigidBody, angular_response, world_point
from physics.core.fields import Choice, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, Record
from physics.core.roles import DERIVED, READING, SCRATCH, SETTING, Model, Outputs, Scratch
from physics.core.tolerances import RECOVERY_RATE, TINY
from physics.core.vectors import FORWARD, RIGHT, UP, ZERO, Frame, Vec3, cross, dot, norm, normalized

POSITIONS = (-50.0, 50.0)  # m
HITCH_KINDS = ("none", "ball", "fifth_wheel")
FIFTH_WHEEL = HITCH_KINDS.index("fifth_wheel")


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
    link = Part(Link, role=SCRATCH)
    stop_axis = Vector(SCRATCH)
    stop_rate = Number(SCRATCH)  # the fastest that the trailer may fold further
    stop_impulse = Number(SCRATCH)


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
def _articulation_angle(tractor: Frame, trailer: Frame) -> float:
    sine = dot(tractor.forward, trailer.right) - dot(tractor.right, trailer.forward)
    cosine = dot(tractor.forward, trailer.forward) + dot(tractor.right, trailer.right)
    return math.atan2(sine, cosine)


@shared_kernel
def prepare_hitch(
    hitch: Model[Hitch],
    coupler: Model[Coupler],
    outputs: Outputs[Hitch],
    scratch: Scratch[Hitch],
    tractor: RigidBody,
    trailer: RigidBody,
) -> None:
    ball = world_point(tractor.motion, hitch.local_position)
    cup = world_point(trailer.motion, coupler.local_position)
    to_ball, to_cup = ball - tractor.motion.position, cup - trailer.motion.position
    for index, axis in enumerate((RIGHT, FORWARD, UP)):
        row = scratch.link.rows[index]
        set_row(row, axis, cross(to_ball, axis), cross(to_cup, axis), dot(cup - ball, axis))
    # A fifth wheel pitches about the tractor's right and yaws about the trailer's up, so those
    # two stay square, and torque passes about the axis across both.
    towing, towed = tractor.motion.rotation, trailer.motion.rotation
    passes_roll = 1.0 if hitch.kind_index == FIFTH_WHEEL else 0.0
    axis, tilt = cross(towed.up, towing.right) * passes_roll, dot(towed.up, towing.right)
    set_row(scratch.link.rows[ROLL_ROW], ZERO, axis, axis, tilt * passes_roll)
    # The stop is a cone around the tractor's forward, which holds however a wreck has rolled. It
    # never pushes back out, since that would make it a motor.
    across = cross(towing.forward, towed.forward)
    room = math.radians(hitch.max_angle) - math.atan2(
        norm(across), dot(towing.forward, towed.forward)
    )
    scratch.stop_rate = max(room, 0.0) * RECOVERY_RATE
    scratch.stop_axis, scratch.stop_impulse = normalized(across), 0.0
    outputs.angle = math.degrees(_articulation_angle(towing, towed))


@kernel
def relax_stop(scratch: Scratch[Hitch], tractor: RigidBody, trailer: RigidBody) -> float:
    """Returns the change that it made to the rate of folding."""
    axis = scratch.stop_axis
    rate = dot(axis, trailer.motion.angular_velocity - tractor.motion.angular_velocity)
    if rate <= scratch.stop_rate and scratch.stop_impulse == 0.0:
        return 0.0
    towed, towing = angular_response(trailer, axis), angular_response(tractor, axis)
    inverse_inertia = dot(axis, towed + towing) + TINY
    change = min((scratch.stop_rate - rate) / inverse_inertia, -scratch.stop_impulse)
    scratch.stop_impulse += change
    trailer.motion.angular_velocity += towed * change
    tractor.motion.angular_velocity -= towing * change
    return abs(change) * inverse_inertia


@kernel
def hitch_impulse(scratch: Scratch[Hitch]) -> Vec3:
    """On the trailer."""
    rows = scratch.link.rows
    return Vec3(rows[0].impulse, rows[1].impulse, rows[2].impulse)
