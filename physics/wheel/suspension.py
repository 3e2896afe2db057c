"""The strut: its rates in this tick, and the force of its spring and bump stops."""

import math

from physics.core.curves import sample
from physics.core.kernel import kernel
from physics.core.roles import Controls, Model, Outputs, Scratch
from physics.core.tolerances import MIN_COMPRESSION, RIGID_SQUASH, TINY
from physics.core.vectors import clamp
from physics.wheel.fields import NOT_OVERRIDDEN
from physics.wheel.parts import Spring
from physics.wheel.record import Strut, WheelRecord

MAX_HYSTERESIS = 3.0  # times a bump stop's force at a standstill
WEDGED_DEPTH = 1.5 * RIGID_SQUASH  # of the radius: well past where the rim hits


@kernel
def _or_else(override: float, usual: float) -> float:
    return usual if override == NOT_OVERRIDDEN else override


@kernel
def choose_rates(
    model: Model[WheelRecord],
    controls: Controls[WheelRecord],
    outputs: Outputs[WheelRecord],
    strut: Scratch[Strut],
) -> None:
    """Picks this tick's travel, spring and damper: the overrides, or else the settings."""
    spring, damper, travel = model.spring, model.damper, controls.runtime_suspension_travel
    rate = spring.max_force / spring.max_length
    outputs.last_runtime_spring_rate = _or_else(controls.runtime_spring_rate, rate)
    outputs.last_runtime_damper_rate = _or_else(controls.runtime_damper_rate, damper.bump_rate)
    strut.rebound_rate = _or_else(controls.runtime_damper_rate, damper.rebound_rate)
    outputs.last_runtime_suspension_travel = _or_else(travel, spring.max_length)


@kernel
def secant_rate(
    spring: Model[Spring], outputs: Outputs[WheelRecord], length: float, max_stiffness: float
) -> float:
    """Times the deflection, this is the force that compressing the spring has added."""
    compression = max(1.0 - length / outputs.last_runtime_suspension_travel, MIN_COMPRESSION)
    rise = sample(spring.force_curve, compression) - sample(spring.force_curve, 0.0)
    return min(outputs.last_runtime_spring_rate, max_stiffness) * rise / compression


@kernel
def is_overridden(controls: Controls[WheelRecord]) -> bool:
    rates = max(controls.runtime_spring_rate, controls.runtime_damper_rate)
    return max(rates, controls.runtime_suspension_travel) != NOT_OVERRIDDEN


@kernel
def elastic_force(
    model: Model[WheelRecord],
    outputs: Outputs[WheelRecord],
    length: float,
    velocity: float,
    max_stiffness: float,
) -> tuple[float, float, float]:
    """The force of spring and stops, with their stiffness and damping here.

    The stiffness of each is capped at `max_stiffness`.
    A stop's force is `F depth² (1 - damping · velocity)`, which is Hunt and Crossley's model.
    """
    travel, stop, spring = outputs.last_runtime_suspension_travel, model.bump_stop, model.spring
    # Past the rim nothing is elastic. Such a wheel is wedged or misplaced, and is eased out.
    is_wedged = length < -WEDGED_DEPTH * model.wheel.radius
    compression = 1.0 - stop.compression_range if is_wedged else (travel - length) / travel
    stiffness = min(outputs.last_runtime_spring_rate, max_stiffness)
    force = stiffness * travel * sample(spring.force_curve, compression) + spring.preload
    damping = 0.0
    if compression > 1.0 - stop.compression_range:
        depth = (compression - 1.0) / stop.compression_range + 1.0
        most = max_stiffness * stop.compression_range * travel
        hysteresis = clamp(1.0 - stop.damping * velocity, 0.0, MAX_HYSTERESIS)
        rubber = min(stop.compression_force * depth, most) * depth
        damping = rubber * stop.damping
        rubber *= hysteresis
        force += rubber
        stiffness += 2.0 * rubber / (depth * stop.compression_range * travel + TINY)
    elif stop.extension_force > 0.0 and compression < stop.extension_range:
        depth = 1.0 - compression / stop.extension_range
        span = stop.extension_range * travel
        pull = min(stop.extension_force, 0.5 * max_stiffness * span)
        force -= pull * depth * depth
        stiffness += 2.0 * pull / span
    return force, stiffness, damping


@kernel
def max_strut_force(model: Model[WheelRecord], outputs: Outputs[WheelRecord]) -> float:
    spring = outputs.last_runtime_spring_rate * outputs.last_runtime_suspension_travel
    capacity = spring + model.bump_stop.compression_force + max(model.spring.preload, 0.0)
    scale = model.max_suspension_force_scale
    return capacity * scale if scale > 0.0 else math.inf
