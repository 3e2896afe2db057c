"""Everything that one wheel stores: its settings, controls, readings and the solver's state."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from physics.core.fields import Choice, Curve, Flag, Integer, Mask, Number, OtherTerm, Vector
from physics.core.kernel import kernel
from physics.core.records import CONTROL, READING, SETTING, Part, Record
from physics.core.vectors import TINY
from physics.ground.probe import Probe
from physics.wheel.parts import (
    FORCES,
    BumpStop,
    Damper,
    FrictionPreset,
    Spring,
    StabilityControl,
    Wheel,
)
from physics.wheel.state import Contact, Grip, Patch, Shaft

ANGULAR_VELOCITY_TO_RPM = 60 / math.tau
SLIP_THRESHOLD = 0.4
"""The normalized slip above which a tire skids. Peak grip is at this slip."""
MAX_SPIN = 1e4  # rad/s; no real wheel survives it, and an unloaded motor must stop somewhere
RAY = 1  # the place of "ray" among the cast modes
NOT_OVERRIDDEN = -1.0
BEARING_SHARE = 0.02  # of the rolling resistance at static load; it stops a wheel in the air


def _override(
    slot: str,
    unit: str,
    help: str,
    usual: Callable[[Any], float],
    low: float,
    high: float,
) -> OtherTerm:
    def read(wheel: "WheelRecord") -> float:
        value: float = getattr(wheel, slot)
        return usual(wheel) if value == NOT_OVERRIDDEN else value

    def write(wheel: "WheelRecord", value: float) -> None:
        setattr(wheel.raw, slot, value)

    return OtherTerm(CONTROL, unit, f"{help} Lasts one tick.", read, write, (low, high))


def _normalized(slip: float, peak: float) -> float:
    return max(-1.0, min(1.0, SLIP_THRESHOLD * slip / peak))


def _slip_angle(wheel: "WheelRecord") -> float:
    return math.atan(wheel.patch.lateral_sliding / wheel.patch.reference_speed)


def _scrub(wheel: "WheelRecord") -> float:
    slip = math.hypot(wheel.normalized_longitudinal_slip, wheel.normalized_lateral_slip)
    return max(0.0, min(1.0, (slip - SLIP_THRESHOLD) / (1 - SLIP_THRESHOLD)))


def _aligning_moment(wheel: "WheelRecord") -> float:
    """The side force acts behind the steering axis, by less as the patch starts to slide."""
    adhesion = max(0.0, 1 - abs(_slip_angle(wheel)) / wheel.grip.lateral_peak)
    trail = wheel.friction.pneumatic_trail * adhesion + math.sin(math.radians(wheel.caster))
    return -wheel.lateral_force * trail * wheel.wheel.radius


class WheelRecord(Record):
    """One wheel's row. What each substep touches comes first, so that it shares cache lines."""

    motor_torque = Number(
        CONTROL,
        "N·m",
        "Positive drives forward. An engine's torque reads on top of it.",
        0,
        (-1e7, 1e7),
    )
    brake_torque = Number(CONTROL, "N·m", "Opposes spin.", 0, (0, 1e7))
    handbrake_torque = Number(CONTROL, "N·m", "Opposes spin, and bypasses ABS.", 0, (0, 1e7))
    steer_angle = Number(CONTROL, "°", "Positive turns right.", 0, (-360, 360))
    angular_velocity = Number(CONTROL, "rad/s", "Positive rolls forward.", 0, (-MAX_SPIN, MAX_SPIN))
    angular_position = Number(CONTROL, "°", "How far the wheel has spun.", 0, (-1e9, 1e9))
    damage = Number(CONTROL, "", "From 0, sound, to 1, ruined.", 0, (0, 1))
    runtime_extra_downforce = Number(
        CONTROL, "N", "Load that only the tire's grip feels. Lasts one tick.", 0, (-1e8, 1e8)
    )
    runtime_spring_rate = _override(
        "next_spring_rate", "N/m", "Replaces the spring's rate.", lambda w: w.spring.rate, 0, 1e9
    )
    runtime_damper_rate = _override(
        "next_damper_rate", "N·s/m", "Replaces both rates.", lambda w: w.damper.bump_rate, 0, 1e8
    )
    runtime_suspension_travel = _override(
        "next_travel", "m", "Replaces the travel.", lambda w: w.spring.max_length, 0.005, 3
    )
    next_spring_rate = Number(default=NOT_OVERRIDDEN)
    next_damper_rate = Number(default=NOT_OVERRIDDEN)
    next_travel = Number(default=NOT_OVERRIDDEN)

    is_grounded = Flag(READING, "Whether the tread touches the ground.")
    is_static_friction = Flag(READING, "Whether the tire holds the body at rest.")
    abs_active = Flag(READING, "Whether ABS is easing the brake.")
    tcs_active = Flag(READING, "Whether TCS is taking torque.")
    is_driven = Flag()  # by a vehicle's powertrain, which then reports through motor_torque
    is_near_moving_ground = Flag()
    is_overridden = Flag()
    use_contact_modification = Flag(
        SETTING, "Lets the tire swallow sharp edges, as rubber does.", True
    )
    use_camber_curve = Flag(SETTING, "Takes camber from camber_curve.")
    cast_mode = Choice(SETTING, "The whole tire, or one ray down the strut.", ("cylinder", "ray"))
    cast_mode_index: int
    load = Number(READING, "N", "The ground's push along the contact normal.")
    longitudinal_force = Number(READING, "N", "Friction, positive forward.")
    lateral_force = Number(READING, "N", "Friction, positive to the right.")
    longitudinal_speed = Number(READING, "m/s", "Of the contact over the ground, forward.")
    lateral_speed = Number(READING, "m/s", "Of the contact over the ground, to the right.")
    impact_force = Number(READING, "N", "The tick's greatest load or blow, on any side.")
    axle_load_transfer = Number(READING, "N", "From the anti-roll bar and the roll center.")
    abs_counter_torque = Number(READING, "N·m", "Brake torque that ABS has released.")
    tcs_counter_torque = Number(READING, "N·m", "Drive torque that TCS has taken.")
    effective_spring_rate = Number(READING, "N/m", "Force over deflection, with the force curve.")
    last_runtime_spring_rate = Number(READING, "N/m", "The rate used in the last tick.")
    last_runtime_damper_rate = Number(READING, "N·s/m", "The bump rate used in the last tick.")
    last_runtime_suspension_travel = Number(READING, "m", "The travel used in the last tick.", 0.25)
    own_torque = Number()  # what the user has set motor_torque to
    reported_torque = Number()  # that, and the powertrain's
    rebound_rate_in_use = Number()
    wheel_world_position = Vector(READING, "m", "The hub.")
    wheel_right = Vector(READING, "", "Along the axle, in the world.", (1, 0, 0))
    up = Vector(READING, "", "Along the strut, in the world.", (0, 0, 1))
    friction_force = Vector(READING, "N", "On the vehicle, in the world.")
    current_camber = Number(READING, "°", "With the curve, a solid axle's tilt and damage.")

    mount = Vector()  # the top of the travel, on the steering axis, in the chassis frame
    local_top = Vector()  # the same, out at the hub
    local_up = Vector(default=(0, 0, 1))
    local_right = Vector(default=(1, 0, 0))
    side = Number(default=1)  # -1 on the left
    aligned_steer = Number(default=math.inf)  # the angles that local_right was made for
    aligned_lean = Number()
    axle_tilt = Number()  # degrees, top to the right
    inertia = Number()
    reaction_inertia = Number()
    free_length = Number(default=3)  # where the hub gets to in a substep with no ground
    reach = Number(default=3)  # the farthest ground that it stays in touch with
    ground_length = Number()  # where the ground puts it; negative with the tire squashed
    coupled_force = Number()  # N, down the strut, from a bar or a track
    coupled_stiffness = Number()
    coupled_damping = Number()
    coupled_velocity = Number()  # of the hub at the bar's other end
    link_force = Number()  # N, that bypasses the spring through the roll center
    link_speed = Number()  # m/s by which the links scrub the tire sideways
    partner = Integer()  # rows from a left wheel to the right one that it is paired with
    has_solid_axle = Flag()
    patch = Part(Patch)
    shaft = Part(Shaft)
    grip = Part(Grip)
    contact = Part(Contact, "The contact that carries most.")
    second_contact = Part(Contact, "The other one in a V or against a step, if its share is not 0.")

    camber = Number(SETTING, "°", "Negative tilts the top inward.", 0, (-45, 45))
    toe = Number(SETTING, "°", "Positive points the front inward.", 0, (-20, 20))
    caster = Number(SETTING, "°", "Tilts the top of strut and steering axis back.", 0, (-45, 45))
    load_rating = Number(
        SETTING, "N", "Twice the load of nominal grip. Follows the mass.", 7358, (0.01, 1e8), True
    )
    rolling_resistance_torque = Number(
        SETTING,
        "N·m",
        "Opposes spin. This is at static load; it follows the load.",
        15,
        (0, 1e6),
        derived=True,
    )
    max_suspension_force_scale = Number(
        SETTING, "", "Caps the strut at this many times spring and stop. 0 is no cap.", 3, (0, 100)
    )
    force_app_point_distance = Number(
        SETTING, "m", "Applies friction this far above the ground, for less roll.", 0, (0, 2)
    )
    arb_stiffness = Number(
        SETTING, "N·m/rad", "Anti-roll bar to the paired wheel. 0 on either disables it.", 0, FORCES
    )
    arb_damping = Number(SETTING, "N·m·s/rad", "Damping of that bar.", 0, (0, 1e7))
    roll_center_height = Number(
        SETTING, "m", "Side force below this height does not roll the body.", 0, (0, 1)
    )
    other_body_force_scale = Number(SETTING, "", "Share of its force that ground gets.", 1, (0, 1))
    layer_mask = Mask("Collision bits of the bodies that carry the wheel.")
    upper_layer_mask = Mask("Those that stop its upper half. Follows layer_mask.", derived=True)
    damage_threshold = Number(
        SETTING, "", "Blows over this many load ratings do damage. 0 is never.", 0, (0, 1000)
    )
    damage_camber_drift = Number(SETTING, "°", "Camber lost at full damage.", 5, (0, 20))
    damage_rolling_resistance_multiplier = Number(SETTING, "", "At full damage.", 3, (1, 20))
    damage_grip_reduction = Number(SETTING, "", "Share of grip lost at full damage.", 0.4, (0, 1))
    wheel = Part(Wheel, "Rim and tire.")
    stability_control = Part(StabilityControl, "ABS and traction control.")
    bump_stop = Part(BumpStop, "The ends of the travel.")
    damper = Part(Damper, "The damper.")
    friction = Part(FrictionPreset, "The tire's grip.")
    spring = Part(Spring, "The spring and its travel.")

    position = Vector(
        SETTING, "m", "The top of the travel, in the chassis frame.", within=(-100, 100)
    )
    camber_curve = Curve(
        ("", "°"), "Camber over compression.", ((0, 0), (1, -2)), (0, 1), (-45, 45)
    )
    damage_max_wobble_angle = Number(SETTING, "°", "Drawn wobble at full damage.", 6, (0, 90))
    ground_penetration = Number(SETTING, "m", "Draws the tire sunk into the ground.", 0, (0, 0.2))
    disable_suspension_movement = Flag(SETTING, "Draws the wheel at its resting place.")
    static_load = Number(READING, "N", "Its share of the weight, at rest on the level.")
    probe = Part(Probe)

    rpm = OtherTerm(READING, "rpm", "Spin.", lambda w: w.angular_velocity * ANGULAR_VELOCITY_TO_RPM)
    slip_ratio = OtherTerm(
        READING,
        "",
        "Positive when driving, -1 when locked.",
        lambda w: w.patch.longitudinal_sliding / w.patch.reference_speed,
    )
    slip_angle = OtherTerm(
        READING,
        "°",
        "Positive when it pushes to the right.",
        lambda w: math.degrees(_slip_angle(w)),
    )
    normalized_longitudinal_slip = OtherTerm(
        READING,
        "",
        "From -1 to 1, with peak grip at 0.4.",
        lambda w: _normalized(w.slip_ratio, w.grip.longitudinal_peak),
    )
    normalized_lateral_slip = OtherTerm(
        READING,
        "",
        "From -1 to 1, with peak grip at 0.4.",
        lambda w: _normalized(_slip_angle(w), w.grip.lateral_peak),
    )
    sliding_speed = OtherTerm(
        READING,
        "m/s",
        "Of the tread over the ground.",
        lambda w: math.hypot(w.patch.longitudinal_sliding, w.patch.lateral_sliding),
    )
    tire_scrub = OtherTerm(READING, "", "From 0, gripping, to 1, fully sliding.", _scrub)
    counter_torque = OtherTerm(
        READING,
        "N·m",
        "The torque that the ground takes.",
        lambda w: w.longitudinal_force * w.patch.radius,
    )
    aligning_moment = OtherTerm(
        READING, "N·m", "About the steering axis, positive to the right.", _aligning_moment
    )
    damage_grip_multiplier = OtherTerm(
        READING, "", "The share of grip left.", lambda w: 1 - w.damage * w.damage_grip_reduction
    )
    effective_rolling_resistance_torque = OtherTerm(
        READING, "N·m", "With the load, damage and the surface.", lambda w: rolling_resistance(w)
    )


Wheels = Sequence[WheelRecord]


@kernel
def rolling_resistance(wheel: WheelRecord) -> float:
    """The torque against spin: the tire's hysteresis, the bearing's friction and soft ground."""
    load_ratio = wheel.load / (wheel.static_load + TINY)
    loading = BEARING_SHARE + (1.0 - BEARING_SHARE) * load_ratio
    wear = 1.0 + wheel.damage * (wheel.damage_rolling_resistance_multiplier - 1.0)
    sinkage = wheel.grip.rolling_resistance * wheel.load * wheel.wheel.radius
    return wheel.rolling_resistance_torque * loading * wear + sinkage
