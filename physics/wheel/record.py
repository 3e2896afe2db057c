"""`WheelRecord`: a wheel's public fields, and those that only the solver uses."""

from typing import Any, NamedTuple

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.indices import unsigned_index
from physics.core.kernel import kernel
from physics.core.records import Part, Record, Struct
from physics.core.roles import (
    DERIVED,
    READING,
    SCRATCH,
    STATE,
    Controls,
    Model,
    Outputs,
    Scratch,
    State,
)
from physics.core.units import ANGULAR_VELOCITY_TO_RPM
from physics.ground.result import CastResult, ContactCache
from physics.tire.records import Patch, Tire
from physics.wheel.fields import WheelFields
from physics.wheel.readings import SLIP_THRESHOLD

__all__ = [
    "ANGULAR_VELOCITY_TO_RPM",
    "SIDES",
    "SLIP_THRESHOLD",
    "WheelRecord",
    "Wheels",
    "wheel_at",
]

SIDES = 2  # a track's road wheels are listed from the front, left then right
NOT_ALIGNED = 1e6  # in place of an angle, so that the next substep works out the alignment


class Strut(Record):
    """The line that the hub slides on. Lengths run from its top down to the hub."""

    mount = Vector(DERIVED)  # the top of the travel, on the steering axis, in the chassis frame
    up = Vector(DERIVED, default=(0, 0, 1))
    steering_axis = Vector(DERIVED, default=(0, 0, 1))  # it slides with the hub
    offset = Vector(DERIVED)  # from that axis to the hub of a straight wheel
    side = Number(DERIVED, default=1)  # -1 on the left
    mass = Number(DERIVED)  # kg of unsprung mass, no more than the wheel carries
    inertia = Number(DERIVED)  # kg; the same, within what the body's inertia has room for
    tire_stiffness = Number(DERIVED)  # along the strut
    tire_damping = Number(DERIVED)
    rim_depth = Number(DERIVED)  # the deflection at which the rim hits; 0 on a rigid tire
    compliance = Number(DERIVED)  # degrees of compliance steer per N
    flat_tilt = Number(DERIVED)  # the sine of the greatest lean at which the tread lies flat
    is_seated = Flag(STATE)  # if not, the next substep stands the tire on the ground as deflected
    was_on_soil = Flag(STATE)  # at its last contact
    free_length = Number(STATE, default=3)  # where the hub's speed takes it in a substep
    reach = Number(STATE, default=3)  # the farthest that it goes to stay on its rim
    speed = Number(STATE, within=(-1e5, 1e5))  # of extension
    acceleration = Number(STATE)  # of the body, up the strut, in the last substep
    flattening = Number(STATE)  # m by which a tilted tire's shoulder gives way
    longitudinal_ratio = Number(STATE)  # friction per load, smoothed
    lateral_ratio = Number(STATE)
    length = Number(SCRATCH)  # negative while a rim forces the hub past the top
    deflection = Number(SCRATCH)  # of the tire, at that length
    clearance = Number(READING)  # under a tire in the air; infinite if the cast found no ground
    is_on_rim = Flag(SCRATCH)
    ground_speed = Number(SCRATCH)  # the rate of extension that keeps the deflection as it is
    body_velocity = Vector(SCRATCH)  # at the hub, in the last substep
    rebound_rate = Number(SCRATCH)  # of the damper, in this tick
    resistance = Number(SCRATCH)  # N·s/m against a change of the hub's speed in this substep
    tire_rate = Number(SCRATCH)  # the same, of the tire
    slant = Number(SCRATCH)  # the tire's push up the strut, per load


class Alignment(Struct):
    """The wheel's pose in the chassis frame, and the angles that it was worked out for."""

    top = Vector()  # the hub at the top of the travel
    axle = Vector(default=(1, 0, 0))
    steer = Number(default=NOT_ALIGNED).local()  # degrees
    lean = Number()
    axle_tilt = Number()  # of a solid axle, top to the right


class Coupling(Struct):
    """What an anti-roll bar, a roll center or a belt adds to one strut in a substep."""

    force = Number()  # N, down the strut
    stiffness = Number()
    damping = Number()
    other_velocity = Number()  # of the hub at the bar's other end
    link_force = Number()  # N, that bypasses the spring through the roll center
    roll = Number()  # rad of the body on the axle, top to the left
    link_speed = Number()  # m/s by which the links scrub the tire sideways


class Sinking(Struct):
    """A wheel's place in soil."""

    depth = Number(within=(0, 10))  # m along the strut, from the untouched surface to its floor
    speed = Number(within=(-1e3, 1e3))  # at which the load drives that floor down
    longitudinal_drag = Number()  # N, along the patch's forward and side
    lateral_drag = Number()


class WheelRecord(WheelFields):
    inertia = Number(DERIVED)
    reaction_inertia = Number(DERIVED)  # the part of it that the chassis feels
    swivel_inertia = Number(DERIVED)
    max_brake_torque = Number(DERIVED)  # at full pedal
    max_handbrake_torque = Number(DERIVED)
    drive_share = Number(DERIVED)  # of the gearbox's torque
    partner = Integer(DERIVED)  # from a left wheel's index to its right one's, if they are coupled
    per_track = Number(DERIVED)  # 1 / the distance to that wheel
    is_driven = Flag(DERIVED)
    has_solid_axle = Flag(DERIVED)

    brake_demand = Number(SCRATCH)  # N·m, from the pedal and the aids
    allowed_slip = Number(SCRATCH)  # that stability control asks of ABS, if more than its own
    service_torque = Number(STATE, within=(0, 1e9))  # N·m, that the pressure has built so far
    swivel_rate = Number(STATE, within=(-1e5, 1e5))  # rad/s, positive to the right
    handbrake_demand = Number(READING)
    drive_torque = Number(STATE)  # N·m, from the powertrain
    drag_impulse = Number(STATE)  # the warm start of the brakes
    assist_impulse = Number(STATE)  # the warm start of ABS or TCS

    strut = Part(Strut)
    alignment = Part(Alignment, role=STATE)
    sinking = Part(Sinking, role=STATE)
    tire = Part(Tire)
    patch = Part(Patch, role=READING)
    coupling = Part(Coupling, role=SCRATCH)
    contact_cache = Part(ContactCache, role=STATE).local()
    cast_result = Part(CastResult, role=SCRATCH)


class Wheels(NamedTuple):
    """The wheels of one chassis."""

    models: Any  # the table of models
    rows: Any  # the table of rows
    workspace: Any  # its `wheels` are the scratch of these wheels
    first: int
    size: int


class WheelRows(NamedTuple):
    model: Model[WheelRecord]
    controls: Controls[WheelRecord]
    state: State[WheelRecord]
    outputs: Outputs[WheelRecord]
    scratch: Scratch[WheelRecord]


@kernel
def wheel_at(wheels: Wheels, index: int) -> WheelRows:
    row = wheels.rows[unsigned_index(wheels.first + index)]
    model = wheels.models[unsigned_index(row.model)]
    scratch = wheels.workspace.wheels[unsigned_index(index)]
    return WheelRows(model, row.controls, row.state, row.outputs, scratch)
