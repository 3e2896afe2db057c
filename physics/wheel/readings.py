"""Formulas for a wheel's computed readings. `wheel` is one `WheelRecord`, or columns of many."""

from typing import Any, NamedTuple

import numpy as np

from physics.core.kernel import kernel
from physics.core.tolerances import TINY
from physics.core.vectors import cross, dot

SLIP_THRESHOLD = 0.4
"""The normalized slip above which a tire skids. Peak grip is at this slip."""
PAST_PEAK = 1.001  # a tire that holds a slope at its very limit does not flicker into a skid
BEARING_DRAG = 0.02  # of the rolling resistance at static load; it stops a wheel in the air


class Pair(NamedTuple):
    longitudinal: float
    lateral: float


def slip_ratio(wheel: Any) -> Any:
    return wheel.tire.longitudinal_sliding / wheel.tire.reference_speed


def _slip_angle(wheel: Any) -> Any:
    return np.arctan(wheel.tire.lateral_sliding / wheel.tire.reference_speed)


def slip_angle_in_degrees(wheel: Any) -> Any:
    return _slip_angle(wheel) * (180 / np.pi)


def _normalized(slip: Any, curve: Any) -> Any:
    return np.minimum(np.maximum(SLIP_THRESHOLD * slip / (curve.peak_slip + TINY), -1.0), 1.0)


def normalized_longitudinal_slip(wheel: Any) -> Any:
    return _normalized(slip_ratio(wheel), wheel.tire.tread.longitudinal)


def normalized_lateral_slip(wheel: Any) -> Any:
    return _normalized(_slip_angle(wheel), wheel.tire.tread.lateral)


def peak_slip(wheel: Any) -> tuple[Any, Any]:
    grip = wheel.tire.grip
    return grip.longitudinal.peak_slip, np.degrees(grip.lateral.peak_slip)


def slip_stiffness(wheel: Any) -> tuple[Any, Any]:
    grip, load = wheel.tire.grip, wheel.static_load
    return grip.longitudinal.stiffness * load, np.radians(grip.lateral.stiffness * load)


def is_past_peak(normalized_slip: Any) -> Any:
    return abs(normalized_slip) > SLIP_THRESHOLD * PAST_PEAK


def sliding_speed(wheel: Any) -> Any:
    return (wheel.tire.longitudinal_sliding**2 + wheel.tire.lateral_sliding**2) ** 0.5


def scrub(wheel: Any) -> Any:
    slip = np.hypot(normalized_longitudinal_slip(wheel), normalized_lateral_slip(wheel))
    return np.minimum(np.maximum((slip - SLIP_THRESHOLD) / (1 - SLIP_THRESHOLD), 0.0), 1.0)


def sinkage(wheel: Any) -> Any:
    """A wheel may also hang in a hole that it has dug."""
    hanging = np.maximum(wheel.sinking.depth - np.maximum(wheel.strut.clearance, 0.0), 0.0)
    return np.where(wheel.is_grounded, wheel.sinking.depth * wheel.patch.cosine, hanging)


def force_on_ground(wheel: Any) -> Any:
    scale = -wheel.other_body_force_scale * wheel.is_grounded
    return (wheel.suspension_force + wheel.friction_force) * scale


def forward(wheel: Any) -> Any:
    ahead = cross(wheel.up, wheel.wheel_right)
    return ahead / (dot(ahead, ahead) ** 0.5 + TINY)


@kernel
def grip_multiplier(model: Any, damage: Any) -> Any:
    return 1.0 - damage * model.damage_grip_reduction


@kernel
def rolling_resistance(model: Any, damage: Any, grip: Any, load: Any) -> Any:
    """The torque against spin: the tire's hysteresis, the bearing's friction and soft ground."""
    loading = BEARING_DRAG + (1.0 - BEARING_DRAG) * load / (model.static_load + TINY)
    wear = 1.0 + damage * (model.damage_rolling_resistance_multiplier - 1.0)
    ground = grip.rolling_resistance * load * model.wheel.radius
    return model.rolling_resistance_torque * loading * wear + ground
