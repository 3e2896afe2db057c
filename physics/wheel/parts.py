"""The parts that users build a wheel from: rim, spring, damper, bump stops and slip control."""

from physics.core.fields import Computed, Curve, Flag, Number, Restated
from physics.core.records import Record
from physics.core.roles import DERIVED, READING, SETTING, STATE

FORCES = (0.0, 1e8)  # N
DAMPER_RATES = (0.0, 1e8)  # N·s/m


class Wheel(Record):
    """The size and weight of rim and tire."""

    radius = Number(
        SETTING, "m", "From the hub to the tread: a tire file's, or 0.33.", 0.33, (0.01, 5), True
    )
    width = Number(
        SETTING, "m", "Between the sidewalls: a tire file's, or 0.22.", 0.22, (0.005, 5), True
    )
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
    rate = Restated(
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
    length = Number(STATE, "m", "From the top of the travel down to the hub.", 0.25)
    compression = Computed(
        float,
        "",
        "0 at full droop, 1 at the top of the travel.",
        lambda spring: 1 - spring.length / spring.max_length,
    )
    velocity = Number(STATE, "m/s", "Rate of extension.")
    force = Number(STATE, "N", "Spring and bump stops together.")
    preload = Number(DERIVED, "N", "Force added to reach target_position.")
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


class StabilityControl(Record):
    """ABS and traction control, which hold slip at a share of the slip of peak grip."""

    abs_enabled = Flag(SETTING, "Eases the brake so that the wheel keeps turning.")
    tcs_enabled = Flag(SETTING, "Takes away drive torque that would only spin the wheel.")
    abs_slip = Number(SETTING, "", "Slip that ABS holds, over the peak's.", 0.7, (0.1, 3))
    tcs_slip = Number(SETTING, "", "Slip that TCS allows, over the peak's.", 0.8, (0.1, 3))
    abs_min_speed = Number(SETTING, "m/s", "Below this the wheel may lock.", 1.5, (0.1, 20))
    tcs_min_speed = Number(SETTING, "m/s", "From rest, slip is allowed as at this.", 1, (0.1, 20))
    max_slip = Number(SETTING, "", "The most that either allows, as on sand.", 0.5, (0.05, 1))
