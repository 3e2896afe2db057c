"""The strut: spring, bump stops and damper on a hub with no mass, and the load that they give.

The hub has no mass, so the forces on it balance along the strut. With `θ` between the strut and
the contact normal, and `f` the friction along the strut per newton of load:

    load (cos θ + f) = spring + bump stops + damper + anti-roll bar

So a slanted contact needs more load for the same strut force. The rest of its push goes through
the strut's bearings into the body. In the air there is no load, and the same balance gives the
speed at which the hub drops: the one at which the damper takes the spring's whole force.
"""

from physics.core.curves import sample
from physics.core.kernel import kernel
from physics.core.roles import Controls, Model, Outputs, Scratch, State
from physics.core.tolerances import (
    CONTACT_SLOP,
    LIFT_RELAXATION,
    MAX_BAR_DAMPING,
    MAX_DAMPER_IMPULSE,
    MAX_PULL_DOWN,
    MIN_COMPRESSION,
    MIN_CONTACT_COSINE,
    TINY,
)
from physics.core.vectors import clamp, dot
from physics.wheel.contact import MAX_SQUASH
from physics.wheel.fields import NOT_OVERRIDDEN
from physics.wheel.parts import Spring
from physics.wheel.record import Strut, WheelRecord, WheelRows

MAX_EDGE_SPEED = 1.5  # m/s; a sharp edge can drive the damper no faster, as the tire deflects
MAX_HYSTERESIS = 3.0  # times a bump stop's force at a standstill
WEDGED_DEPTH = 1.5 * MAX_SQUASH  # of the radius: well past where the rim hits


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
def _elastic_force(
    model: Model[WheelRecord],
    outputs: Outputs[WheelRecord],
    length: float,
    velocity: float,
    max_stiffness: float,
) -> tuple[float, float]:
    """The force of spring and stops, and their stiffness here, each capped at `max_stiffness`.

    A stop's force is `F depth² (1 - damping · velocity)`, which is Hunt and Crossley's model.
    """
    travel, stop, spring = outputs.last_runtime_suspension_travel, model.bump_stop, model.spring
    # Past the rim nothing is elastic. Such a wheel is wedged or misplaced, and is eased out.
    is_wedged = length < -WEDGED_DEPTH * model.wheel.radius
    compression = 1.0 - stop.compression_range if is_wedged else (travel - length) / travel
    stiffness = min(outputs.last_runtime_spring_rate, max_stiffness)
    force = stiffness * travel * sample(spring.force_curve, compression) + spring.preload
    if compression > 1.0 - stop.compression_range:
        depth = (compression - 1.0) / stop.compression_range + 1.0
        most = max_stiffness * stop.compression_range * travel
        hysteresis = clamp(1.0 - stop.damping * velocity, 0.0, MAX_HYSTERESIS)
        rubber = min(stop.compression_force * depth, most) * depth * hysteresis
        force += rubber
        stiffness += 2.0 * rubber / (depth * stop.compression_range * travel + TINY)
    elif stop.extension_force > 0.0 and compression < stop.extension_range:
        depth = 1.0 - compression / stop.extension_range
        span = stop.extension_range * travel
        pull = min(stop.extension_force, 0.5 * max_stiffness * span)
        force -= pull * depth * depth
        stiffness += 2.0 * pull / span
    return force, stiffness


@kernel
def _solve_load(wheel: WheelRows, strut_mass: float, step: float) -> float:
    model, _, state, outputs, scratch = wheel
    patch, bar, speed = outputs.patch, scratch.coupling, state.spring.velocity
    rate = scratch.strut.rebound_rate if speed > 0.0 else outputs.last_runtime_damper_rate
    if patch.is_edge and model.use_contact_modification:
        speed = max(speed, min(dot(patch.velocity, outputs.up), 0.0) - MAX_EDGE_SPEED)
    slant = max(patch.cosine + state.strut.lift_ratio, MIN_CONTACT_COSINE)
    max_rate = MAX_DAMPER_IMPULSE * strut_mass * patch.cosine * slant / step
    bar_rate = min(bar.damping, MAX_BAR_DAMPING * max_rate)
    bar_force = bar.force + bar_rate * (bar.other_velocity - speed)
    outputs.damper.force = -min(rate, max_rate - 2.0 * bar_rate) * speed
    total = state.spring.force + outputs.damper.force + bar_force
    if model.max_suspension_force_scale > 0.0:
        spring = outputs.last_runtime_spring_rate * outputs.last_runtime_suspension_travel
        capacity = spring + model.bump_stop.compression_force + max(model.spring.preload, 0.0)
        total = min(total, capacity * model.max_suspension_force_scale)
    outputs.axle_load_transfer = bar_force + bar.link_force
    load = (total + bar.link_force) / slant
    if patch.ground_inverse_mass > 0.0:
        # Implicit in the ground's own speed: any load beyond the last makes it give way.
        loose = scratch.loose_ground
        giving = (rate + outputs.last_runtime_spring_rate * step) * patch.ground_inverse_mass * step
        giving /= patch.cosine * slant
        load = min((load + giving * loose.last_load) / (1.0 + giving), loose.max_load)
    return max(load, 0.0)


@kernel
def suspend(wheel: WheelRows, strut_mass: float, max_stiffness: float, step: float) -> None:
    """Finds the load, and how far the strut could push the hub in the next substep."""
    model, _, state, outputs, scratch = wheel
    spring, strut, bar = state.spring, state.strut, scratch.coupling
    length = scratch.strut.ground_length
    spring.force, stiffness = _elastic_force(model, outputs, length, spring.velocity, max_stiffness)
    force = spring.force + bar.force
    rate = scratch.strut.rebound_rate if force > 0.0 else outputs.last_runtime_damper_rate
    resistance = rate + bar.damping + (stiffness + bar.stiffness) * step  # backward Euler
    free_speed = (force + bar.damping * bar.other_velocity) / (resistance + TINY)
    travel = outputs.last_runtime_suspension_travel
    strut.reach = strut.free_length = clamp(spring.length + free_speed * step, 0.0, travel)
    if state.is_grounded:
        strut.reach += CONTACT_SLOP * model.wheel.radius if force > 0.0 else 0.0
        state.load = _solve_load(wheel, strut_mass, step)
        outputs.impact_force = max(outputs.impact_force, state.load)
    else:
        spring.velocity = (strut.free_length - spring.length) / step
        state.load = strut.lift_ratio = outputs.damper.force = outputs.axle_load_transfer = 0.0


@kernel
def update_lift(strut: State[Strut], outputs: Outputs[WheelRecord], load: float) -> None:
    """Follows the friction along the strut, for the next substep's balance."""
    lift = dot(outputs.friction_force, outputs.up) / (load + TINY)
    lift = clamp(lift, -MAX_PULL_DOWN * outputs.patch.cosine, 1.0)
    strut.lift_ratio += (lift - strut.lift_ratio) * LIFT_RELAXATION
