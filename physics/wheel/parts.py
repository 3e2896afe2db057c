"""The parts of a wheel that users build it from: rim, spring, damper, stops, friction, assists."""

import math
from typing import Any

from physics.core.fields import Curve, Flag, Number, OtherTerm
from physics.core.records import READING, SETTING, Part, Record
from physics.wheel.pacejka import magic_formula

FORCES = (0.0, 1e8)  # N
DAMPER_RATES = (0.0, 1e8)  # N·s/m


class Wheel(Record):
    """The size and weight of rim and tire."""

    radius = Number(SETTING, "m", "From the hub to the tread.", 0.33, (0.01, 5))
    width = Number(SETTING, "m", "Between the sidewalls.", 0.22, (0.005, 5))
    mass = Number(
        SETTING, "kg", "Gives the inertia m r² / 2; adds no weight.", 22, (1e-3, 1e4), derived=True
    )
    crown_radius = Number(SETTING, "m", "Rounds the tread, as on a motorcycle.", 0, (0, 2.5))
    rim_offset = Number(SETTING, "m", "Moves the wheel outward from its steering axis.", 0, (-1, 1))


def _set_rate(spring: "Spring", rate: float) -> None:
    spring.max_force = rate * spring.max_length


class Spring(Record):
    """Pushes with `max_force * force_curve(compression) + preload`."""

    max_force = Number(SETTING, "N", "Force at full compression.", 8750, (1e-4, 3e9), derived=True)
    max_length = Number(SETTING, "m", "Suspension travel.", 0.25, (0.005, 3))
    rate = OtherTerm(
        SETTING,
        "N/m",
        "Stiffness: another way to state max_force.",
        lambda spring: spring.max_force / spring.max_length,
        _set_rate,
        (0.1, 1e9),
    )
    target_position = Number(
        SETTING,
        "",
        "Compression at rest. Sets max_force or, if that is given too, a preload.",
        0.4,
        (0.02, 0.85),
        derived=True,
    )
    anchor = Number(
        SETTING, "", "Compression at which the hub is at the wheel's position.", 1, (0, 1)
    )
    length = Number(READING, "m", "From the top of the travel down to the hub.", 0.25)
    compression = OtherTerm(
        READING,
        "",
        "0 at full droop, 1 at the top of the travel.",
        lambda spring: 1 - spring.length / spring.max_length,
    )
    velocity = Number(READING, "m/s", "Rate of extension.")
    force = Number(READING, "N", "Spring and bump stops together.")
    preload = Number(READING, "N", "Force added to reach target_position.")
    force_curve = Curve(
        ("", ""), "Share of max_force over compression.", ((0, 0), (1, 1)), (0, 1), (0, 4)
    )


class Damper(Record):
    """Resists the suspension's movement."""

    bump_rate = Number(SETTING, "N·s/m", "While compressing.", 2500, DAMPER_RATES, derived=True)
    rebound_rate = Number(SETTING, "N·s/m", "While extending.", 3300, DAMPER_RATES, derived=True)
    force = Number(READING, "N", "Positive while compressing.")


class BumpStop(Record):
    """Rubber at each end of the travel, whose force grows with the square of its squeeze."""

    compression_range = Number(SETTING, "", "Share of travel at the top.", 0.15, (0.01, 0.5))
    compression_force = Number(
        SETTING, "N", "Force at full compression.", 35000, FORCES, derived=True
    )
    extension_range = Number(SETTING, "", "Share of travel at the bottom.", 0.1, (0.01, 0.5))
    extension_force = Number(SETTING, "N", "Pull against the spring at full droop.", 0, FORCES)
    damping = Number(SETTING, "s/m", "Extra share of force per m/s of squeeze.", 0.5, (0, 2))


class Pacejka(Record):
    """The friction coefficient `d sin(c atan(b s - e (b s - atan(b s))))` at slip `s`."""

    b = Number(SETTING, "", "Stiffness.", 12, (0.5, 100))
    c = Number(SETTING, "", "Shape: higher loses more grip past the peak.", 1.65, (0.5, 3))
    d = Number(SETTING, "g", "Peak grip.", 1, (0, 10))
    e = Number(SETTING, "", "Curvature: higher makes the peak later and broader.", 0.7, (-10, 1))

    def __init__(self, b: float = 12, c: float = 1.65, d: float = 1, e: float = 0.7) -> None:
        super().__init__(b=b, c=c, d=d, e=e)

    def __call__(self, slip: float) -> float:
        """The coefficient at a slip ratio, or at a slip angle in radians."""
        return math.copysign(magic_formula(self, abs(slip)), slip)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Pacejka) and repr(self) == repr(other)


class FrictionPreset(Record):
    """A tire's grip on dry asphalt and untagged ground. Other surfaces scale it."""

    longitudinal = Part(Pacejka, "Grip over slip ratio.")
    lateral = Part(Pacejka, "Grip over slip angle.")
    load_sensitivity = Number(
        SETTING, "", "How fast the coefficient falls as load rises.", 0.1, (0, 1)
    )
    camber_stiffness = Number(
        SETTING,
        "1/rad",
        "Side force per load and lean. Zero on a wheel with no camber, caster or crown.",
        0,
        (0, 3),
        derived=True,
    )
    pneumatic_trail = Number(
        SETTING, "", "Lever of the aligning moment, as a share of the radius.", 0.1, (0, 0.5)
    )


class StabilityControl(Record):
    """ABS and traction control, which hold slip at a share of the slip of peak grip."""

    abs_enabled = Flag(SETTING, "Eases the brake so that the wheel keeps turning.")
    tcs_enabled = Flag(SETTING, "Takes away drive torque that would only spin the wheel.")
    abs_slip = Number(SETTING, "", "Slip that ABS holds, over the peak's.", 0.7, (0.1, 3))
    tcs_slip = Number(SETTING, "", "Slip that TCS allows, over the peak's.", 0.8, (0.1, 3))
    abs_min_speed = Number(SETTING, "m/s", "Below this the wheel may lock.", 1.5, (0.1, 20))
