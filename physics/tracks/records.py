"""The settings and state of a pair of tracks, and of the spans of their belts.

Road wheels are listed from the front, left then right, and spans in the same order. A span is the
belt between two neighbors. The first of a side ends at the idler, and the last at the sprocket.
"""

from typing import Any, NamedTuple

from physics.core.fields import Flag, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, Record
from physics.core.roles import DERIVED, SCRATCH, SETTING, STATE, Outputs, Scratch, State
from physics.ground.result import CastResult
from physics.ground.triangle_cache import TriangleCache
from physics.powertrain.records import FRACTIONS, MAX_WHEELS, TORQUES
from physics.tire.records import Patch, Tire
from physics.wheel.footprint import Contact
from physics.wheel.record import SIDES as SIDES

MAX_SPANS = MAX_WHEELS + SIDES


class TrackControl(Record):
    """How the steering drive shares the engine with the drive."""

    power = Number(
        SETTING, "", "Of the power not kept for the drive, that it takes.", 0.9, FRACTIONS
    )
    drive_reserve = Number(SETTING, "", "Of the power, kept for the drive at most.", 0.5, FRACTIONS)
    idle_raise = Number(SETTING, "", "Of the way to the limiter, at full steer.", 0.35, (0, 0.8))
    idle_return = Number(SETTING, "1/s", "Of that way, after steering.", 0.15, (0.01, 5))
    fade = Number(SETTING, "", "Times pivot_speed: the steering is half as sharp.", 15, (1, 1000))
    braked_steering = Number(
        SETTING, "", "Of the belts' speed, that steering may change at full brake.", 0.5, FRACTIONS
    )
    raised_idle = Number(STATE)  # rad/s


class Tracks(Record):
    """Belts that join the wheels of each side, steered by a difference in their speeds."""

    is_fitted = Flag(DERIVED, "Whether the vehicle has them.")
    idler = Vector(
        SETTING, "m", "The right front end wheel's center.", (1.4, 3.2, 0.95), (-50, 50)
    ).structural()
    sprocket = Vector(
        SETTING, "m", "The right rear one's.", (1.4, -3.2, 0.95), (-50, 50)
    ).structural()
    belt_mass = Number(SETTING, "kg", "Of one belt, as inertia only.", 2000, (0, 1e5), derived=True)
    belt_stiffness = Number(
        SETTING, "N/m", "Against ground that pokes in between wheels.", 4e6, (1, 1e9), derived=True
    )
    pivot_speed = Number(
        SETTING, "m/s", "Each belt's change at full steer.", 1.6, (0.01, 10), derived=True
    )
    steering_torque = Number(
        SETTING, "N·m", "The most that steering moves between sides.", 1e5, TORQUES, derived=True
    )
    control = Part(TrackControl, "How the steering drive shares the engine.")
    local_idler = Vector(DERIVED)  # from the center of mass
    local_sprocket = Vector(DERIVED)
    left_speed = Number(STATE, "m/s", "The left belt.")
    right_speed = Number(STATE, "m/s", "The right belt.")
    left_distance = Number(STATE, "m", "How far the left belt has run.")
    right_distance = Number(STATE, "m", "How far the right belt has run.")


class Span(Record):
    """It grips as the tire of its side's first road wheel does."""

    tire = Part(Tire)
    triangles = Part(TriangleCache, role=STATE).local()
    contact = Part(Contact)
    load = Number(SCRATCH)
    rate = Number(SCRATCH)  # N·s/m, at which that falls as the ground gives way
    fraction = Number(SCRATCH)  # of the way from its rear end to its front, where it is touched
    is_grounded = Flag(SCRATCH)
    patch = Part(Patch, role=SCRATCH)
    cast_result = Part(CastResult, role=SCRATCH)


class Spans(NamedTuple):
    """The spans of one chassis. A wheeled one has none."""

    rows: Any  # the table of rows
    workspace: Any  # its `spans` are the scratch of these spans
    first: int
    size: int


class SpanRows(NamedTuple):
    state: State[Span]
    outputs: Outputs[Span]
    scratch: Scratch[Span]


@kernel
def span_at(spans: Spans, index: int) -> SpanRows:
    row = spans.rows[spans.first + index]
    return SpanRows(row.state, row.outputs, spans.workspace.spans[index])
