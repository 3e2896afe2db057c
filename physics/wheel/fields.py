"""A wheel's public fields: the settings, controls and readings that the reference lists."""

from collections.abc import Callable
from typing import Any

import numpy as np

from physics.core.descriptor import Range
from physics.core.fields import Choice, Computed, Curve, Flag, Mask, Number, Vector
from physics.core.records import Part, Record
from physics.core.roles import CONTROL, DERIVED, READING, SETTING, STATE
from physics.core.tolerances import MAX_SPIN
from physics.core.units import ANGULAR_VELOCITY_TO_RPM
from physics.core.vectors import Vec3, cross
from physics.tire.records import FrictionPreset
from physics.wheel import readings
from physics.wheel.footprint import Contact
from physics.wheel.parts import FORCES, BumpStop, Damper, Spring, StabilityControl, Wheel
from physics.wheel.readings import Pair

RAY = 1  # the index of "ray" among the cast modes
NOT_OVERRIDDEN = -1.0
TORQUES = (0, 1e7)  # N·m


def _override(
    name: str, unit: str, help: str, usual: Callable[[Any], Any], within: Range
) -> Number:
    def read(wheel: Any) -> Any:
        return np.where(getattr(wheel, name) == NOT_OVERRIDDEN, usual(wheel), getattr(wheel, name))

    return Number(CONTROL, unit, f"{help} Lasts one tick.", NOT_OVERRIDDEN, within).reads_as(read)


class WheelFields(Record):
    """A formula's `w` is the whole `WheelRecord`."""

    motor_torque = Number(
        CONTROL,
        "N·m",
        "Positive drives forward. It adds to an engine's torque, and reads as their sum.",
        0,
        (-1e7, 1e7),
    ).reads_as(lambda w: w.motor_torque + w.drive_torque)
    brake_torque = Number(
        CONTROL, "N·m", "Opposes spin. It adds to the pedal's, and reads as their sum.", 0, TORQUES
    ).reads_as(lambda w: w.brake_torque + w.service_torque)
    handbrake_torque = Number(
        CONTROL, "N·m", "The same for the handbrake, which bypasses ABS.", 0, TORQUES
    ).reads_as(lambda w: w.handbrake_torque + w.handbrake_demand)
    steer_angle = Number(STATE, "°", "Positive turns right.", 0, (-360, 360)).settable()
    angular_velocity = Number(
        STATE, "rad/s", "Positive rolls forward.", 0, (-MAX_SPIN, MAX_SPIN)
    ).settable()
    angular_position = (
        Number(STATE, "°", "How far the wheel has spun.", 0, (-1e9, 1e9)).settable().kept()
    )
    damage = Number(STATE, "", "From 0, sound, to 1, ruined.", 0, (0, 1)).settable().kept()
    runtime_extra_downforce = Number(
        CONTROL, "N", "Load that only the tire's grip feels. Lasts one tick.", 0, (-1e8, 1e8)
    )
    runtime_spring_rate = _override(
        "runtime_spring_rate",
        "N/m",
        "Replaces the spring's rate.",
        lambda w: w.spring.rate,
        (0, 1e9),
    )
    runtime_damper_rate = _override(
        "runtime_damper_rate",
        "N·s/m",
        "Replaces both rates.",
        lambda w: w.damper.bump_rate,
        (0, 1e8),
    )
    runtime_suspension_travel = _override(
        "runtime_suspension_travel",
        "m",
        "Replaces the travel.",
        lambda w: w.spring.max_length,
        (0.005, 3),
    )

    use_contact_modification = Flag(
        SETTING, "Limits how fast a sharp edge drives the dampers.", True
    )
    use_camber_curve = Flag(SETTING, "Takes camber from camber_curve.")
    cast_mode = Choice(SETTING, "The whole tire, or one ray down the strut.", ("cylinder", "ray"))
    cast_mode_index: int
    camber = Number(SETTING, "°", "Negative tilts the top inward.", 0, (-45, 45))
    toe = Number(SETTING, "°", "Positive points the front inward.", 0, (-20, 20))
    caster = Number(SETTING, "°", "Tilts the top of strut and steering axis back.", 0, (-45, 45))
    kingpin_inclination = Number(
        SETTING, "°", "Tilts the top of the steering axis inward.", 0, (-45, 45)
    )
    caster_offset = Number(SETTING, "m", "Moves the wheel back from its steering axis.", 0, (-1, 1))
    swivels = Flag(SETTING, "Turns freely on its steering axis. Give it a caster_offset.")
    swivel_damping = Number(
        SETTING, "N·m·s/rad", "Of a wheel that swivels, against shimmy.", 0, (0, 1e9), True
    )
    compliance_steer = Number(
        SETTING, "°/g", "Steers out of the turn, per static load of side force.", 0, (-10, 10), True
    )
    roll_steer = Number(
        SETTING, "°/°", "Steers out of the turn as the body rolls on the axle.", 0, (-1, 1), True
    )
    unsprung_mass = Number(
        SETTING, "kg", "The part of the body's mass that moves with the hub.", 0, (0, 1e5), True
    )
    tire_stiffness = Number(
        SETTING, "N/m", "The tire's vertical rate. 0 is a rigid tire.", 0, (0, 1e10), True
    )
    tire_damping = Number(SETTING, "N·s/m", "The tire's vertical damping.", 0, (0, 1e8), True)
    max_tire_deflection = Number(
        SETTING, "m", "How far the tire gives before the rim hits.", 0.08, (0, 5), derived=True
    )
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

    is_grounded = Flag(STATE, "Whether the tread touches the ground.")
    is_static_friction = Flag(STATE, "Whether the tire holds the body at rest.")
    abs_active = Flag(READING, "Whether ABS is easing the brake.")
    tcs_active = Flag(READING, "Whether TCS is taking torque.")
    load = Number(STATE, "N", "The ground's push along the contact normal.")
    tire_deflection = Number(STATE, "m", "How far the tire is pressed in, along the strut.")
    sinkage = Computed(
        float, "m", "The tire's depth below the untouched surface.", readings.sinkage
    )
    soil_resistance = Computed(
        float,
        "N",
        "The drag of compacting and bulldozing soil, and of climbing out of it.",
        lambda w: np.hypot(w.sinking.longitudinal_drag, w.sinking.lateral_drag),
    )
    longitudinal_force = Computed(
        float, "N", "Friction, positive forward.", lambda w: w.tire.longitudinal_force
    )
    lateral_force = Computed(
        float, "N", "Friction, positive to the right.", lambda w: w.tire.lateral_force
    )
    longitudinal_speed = Computed(
        float,
        "m/s",
        "Of the contact over the ground, forward.",
        lambda w: w.tire.longitudinal_speed,
    )
    lateral_speed = Computed(
        float,
        "m/s",
        "Of the contact over the ground, to the right.",
        lambda w: w.tire.lateral_speed,
    )
    impact_force = Number(READING, "N", "The tick's greatest load or impact, on any side.")
    axle_load_transfer = Number(READING, "N", "From the anti-roll bar and the roll center.")
    abs_counter_torque = Number(READING, "N·m", "Brake torque that ABS has released.")
    tcs_counter_torque = Number(READING, "N·m", "Drive torque that TCS has taken.")
    effective_spring_rate = Number(READING, "N/m", "Force over deflection, with the force curve.")
    last_runtime_spring_rate = Number(READING, "N/m", "The rate used in the last tick.")
    last_runtime_damper_rate = Number(READING, "N·s/m", "The bump rate used in the last tick.")
    last_runtime_suspension_travel = Number(READING, "m", "The travel used in the last tick.", 0.25)
    wheel_world_position = Vector(READING, "m", "The hub.")
    wheel_right = Vector(READING, "", "Along the axle, in the world.", (1, 0, 0))
    up = Vector(READING, "", "Along the strut, in the world.", (0, 0, 1))
    friction_force = Vector(READING, "N", "On the vehicle, in the world.")
    current_camber = Number(READING, "°", "With the curve, a solid axle's tilt and damage.")
    steer_deflection = Number(
        STATE, "°", "Compliance and roll steer, on top of steer_angle.", 0, (-45, 45)
    )
    aligning_moment = Number(
        READING, "N·m", "Of the ground's forces about the steering axis, positive to the right."
    )
    scrub_radius = Number(DERIVED, "m", "How far outside its steering axis the tire stands.")
    caster_trail = Number(DERIVED, "m", "How far behind its steering axis the tire stands.")
    static_load = Number(DERIVED, "N", "Its share of the weight, at rest on the level.")
    contact = Part(Contact, "The contact that carries most.")
    second_contact = Part(Contact, "The other one in a V or against a step, if its share is not 0.")

    rpm = Computed(float, "rpm", "Spin.", lambda w: w.angular_velocity * ANGULAR_VELOCITY_TO_RPM)
    slip_ratio = Computed(float, "", "Positive when driving, -1 when locked.", readings.slip_ratio)
    slip_angle = Computed(
        float, "°", "Positive when it pushes to the right.", readings.slip_angle_in_degrees
    )
    normalized_longitudinal_slip = Computed(
        float, "", "From -1 to 1, with peak grip at 0.4.", readings.normalized_longitudinal_slip
    )
    normalized_lateral_slip = Computed(
        float, "", "From -1 to 1, with peak grip at 0.4.", readings.normalized_lateral_slip
    )
    sliding_speed = Computed(float, "m/s", "Of the tread over the ground.", readings.sliding_speed)
    tire_scrub = Computed(float, "", "From 0, gripping, to 1, fully sliding.", readings.scrub)
    aligning_torque = Computed(
        float,
        "N·m",
        "The tire's own, about the contact normal, positive to the right.",
        lambda w: -w.tire.aligning_torque,
    )
    counter_torque = Computed(
        float,
        "N·m",
        "The torque that the ground takes.",
        lambda w: w.longitudinal_force * w.patch.radius,
    )
    damage_grip_multiplier = Computed(
        float, "", "The share of grip left.", lambda w: readings.grip_multiplier(w, w.damage)
    )
    effective_rolling_resistance_torque = Computed(
        float,
        "N·m",
        "With the load, damage and the surface.",
        lambda w: readings.rolling_resistance(w, w.damage, w.tire.grip, w.load),
    )

    is_skidding_longitudinally = Computed(
        bool,
        "",
        "Whether the slip ratio is past peak grip.",
        lambda w: readings.is_past_peak(w.normalized_longitudinal_slip),
    )
    is_skidding_laterally = Computed(
        bool,
        "",
        "Whether the slip angle is past peak grip.",
        lambda w: readings.is_past_peak(w.normalized_lateral_slip),
    )
    friction_slip = Computed(
        Pair, "", "The pair of slip_ratio and slip_angle.", lambda w: (w.slip_ratio, w.slip_angle)
    )
    abs_friction_slip = Computed(
        Pair, "", "The same, without signs.", lambda w: tuple(map(abs, w.friction_slip))
    )
    normalized_slip = Computed(
        Pair,
        "",
        "The pair of normalized slips.",
        lambda w: (w.normalized_longitudinal_slip, w.normalized_lateral_slip),
    )
    friction_speed = Computed(
        Pair, "m/s", "The pair of speeds.", lambda w: (w.longitudinal_speed, w.lateral_speed)
    )
    abs_friction_speed = Computed(
        Pair, "m/s", "The same, without signs.", lambda w: tuple(map(abs, w.friction_speed))
    )
    friction_force_magnitude = Computed(
        Pair, "N", "The pair of forces.", lambda w: (w.longitudinal_force, w.lateral_force)
    )
    peak_grip = Computed(
        Pair,
        "g",
        "The pair of greatest forces per load, at static load on this ground.",
        lambda w: (w.tire.grip.longitudinal.peak, w.tire.grip.lateral.peak),
    )
    peak_slip = Computed(
        Pair, "", "The slip_ratio and slip_angle of those peaks.", readings.peak_slip
    )
    slip_stiffness = Computed(
        Pair, "", "The pair of slopes at no slip: N per ratio, and N/°.", readings.slip_stiffness
    )
    suspension_force = Computed(
        Vec3, "N", "The load, in the world.", lambda w: w.patch.normal * w.load
    )
    force_point = Computed(
        Vec3,
        "m",
        "Where friction acts on the body.",
        lambda w: w.patch.point + w.patch.normal * w.force_app_point_distance,
    )
    hit_rigidbody_force = Computed(Vec3, "N", "On the body underneath.", readings.force_on_ground)
    hit_rigidbody_force_position = Computed(Vec3, "m", "Where that acts.", lambda w: w.patch.point)
    world_position = Computed(
        Vec3,
        "m",
        "The top of the travel, in the world.",
        lambda w: w.wheel_world_position + w.up * w.spring.length,
    )
    tread_position = Computed(
        Vec3,
        "m",
        "The bottom of the tire, in the world.",
        lambda w: w.wheel_world_position - w.wheel_up * w.wheel.radius,
    )
    wheel_local_position = Computed(
        Vec3,
        "m",
        "The hub, in the chassis frame.",
        lambda w: w.alignment.top - w.strut.up * w.spring.length,
    )
    wheel_forward = Computed(Vec3, "", "Where it rolls, in the world.", readings.forward)
    wheel_up = Computed(
        Vec3, "", "Square to that and the axle.", lambda w: cross(w.wheel_right, w.wheel_forward)
    )
