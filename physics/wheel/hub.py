"""The hub: a mass that slides on its strut, between the suspension and the tire's vertical spring.

The body keeps the mass and inertia of the whole vehicle, and the hub's coordinate is the strut's
length. With its rate `u`, the unsprung mass `m` and the body's acceleration `a` at the hub:

    m u' = strut force - P + m (a - gravity) · up        P = k δ + c δ'
    load = P / (cos θ + friction along the strut / load)

`P` is the tire's push up the strut, `δ` its deflection, and `θ` lies between the strut and the
contact normal. The body gets the load at the contact and `m (u up)'` at the hub, which conserves
momentum. `a` is the last substep's, so it includes hitches and contacts.

A substep `h` is a leapfrog step with trapezoidal dampers, which is of second order. It turns into
backward Euler as the hub gets too light for the substep: the springs are read `K / (K + m)` of a
substep ahead, where `K = k h²`, and the dampers weigh the old speed by `m / (2 m + c h + K)`.
So every force is a line over the new `u`, and any mass, rate or stiffness is stable.

A tire deflects only until the rim hits, and from there on the hub moves with the ground. A rigid
tire is always on its rim, and with `m = 0` its push is the strut's force.
"""

from typing import NamedTuple

from physics.body.rigid import Motion, RigidBody, add_force, apply_impulse, velocity_at
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Outputs, Scratch, State
from physics.core.tolerances import (
    CONTACT_SLOP,
    LIFT_RELAXATION,
    MAX_BAR_DAMPING,
    MAX_DAMPER_IMPULSE,
    MAX_FRICTION_RATIO,
    MAX_PULL_DOWN,
    MAX_TIRE_RATE,
    MIN_CONTACT_COSINE,
    TINY,
)
from physics.core.vectors import clamp, cross, dot
from physics.wheel.record import Strut, WheelRecord, WheelRows
from physics.wheel.suspension import elastic_force, max_strut_force

MAX_EDGE_SPEED = 1.5  # m/s by which `use_contact_modification` lets an edge close on the hub


class _Hub(NamedTuple):
    """The force down the strut, all but the tire's, is `push - (resistance + damper) u`."""

    push: float
    resistance: float
    bump: float  # the damper's part, while u < 0
    rebound: float
    tire_push: float  # the tire's force up the strut is `tire_push + tire_rate u`
    tire_rate: float


@kernel
def _resistance(hub: _Hub, direction: float) -> float:
    return hub.resistance + (hub.rebound if direction > 0.0 else hub.bump) + TINY


@kernel
def measure_acceleration(
    state: State[Strut],
    scratch: Scratch[Strut],
    outputs: Outputs[WheelRecord],
    body: State[Motion],
    elapsed: float,
    step: float,
) -> None:
    """The body's, at the hub and up the strut. A velocity set between ticks takes the hub along."""
    velocity = velocity_at(body, outputs.wheel_world_position)
    if elapsed > 0.0:
        state.acceleration = dot(velocity - scratch.body_velocity, outputs.up) * (1.0 / step)
    scratch.body_velocity = velocity


@kernel
def _ground_speed(wheel: WheelRows) -> float:
    """The rate of extension at which the hub would follow the ground."""
    model, _, _, outputs, scratch = wheel
    speed: float = scratch.strut.ground_speed
    if outputs.patch.is_edge and model.use_contact_modification:
        return max(speed, min(dot(outputs.patch.velocity, outputs.up), 0.0) - MAX_EDGE_SPEED)
    return speed


@kernel
def _lift_ratio(strut: State[Strut], outputs: Outputs[WheelRecord]) -> float:
    """The friction up the strut, per load: the last substeps' friction on the present slope."""
    patch = outputs.patch
    friction = patch.forward * strut.longitudinal_ratio + patch.side * strut.lateral_ratio
    return clamp(dot(friction, outputs.up), -MAX_PULL_DOWN * patch.cosine, 1.0)


@kernel
def _linearize(
    wheel: WheelRows, weight: float, ground: float, max_rate: float, max_stiffness: float, h: float
) -> _Hub:
    """`max_rate` is the most damping that the body can take in a substep `h`."""
    model, _, state, outputs, scratch = wheel
    strut, bar, mass, last = scratch.strut, scratch.coupling, model.strut.inertia, state.strut.speed
    speed = ground if strut.is_on_rim else last  # the best guess of the new one
    per_step = 1.0 / h
    spring, stiffness, hysteresis = elastic_force(
        model, outputs, strut.length, state.spring.velocity, max_stiffness
    )
    state.spring.force = spring
    bar_rate = min(bar.damping, MAX_BAR_DAMPING * max_rate)
    bump = min(outputs.last_runtime_damper_rate, max_rate - 2.0 * bar_rate)
    rebound = min(strut.rebound_rate, max_rate - 2.0 * bar_rate)
    rate, bar_force = rebound if speed > 0.0 else bump, bar.force + bar_rate * bar.other_velocity
    outputs.damper.force = -rate * speed
    transfer = bar_force - bar_rate * speed + bar.link_force
    outputs.axle_load_transfer = transfer if state.is_grounded else 0.0
    force, most = spring + bar_force, max_strut_force(model, outputs)
    if force - (rate + bar_rate) * speed > most:
        force, rate, bump, rebound, bar_rate, hysteresis = most, 0.0, 0.0, 0.0, 0.0, 0.0

    tire_stiffness = tire_damping = 0.0
    if state.is_grounded:
        tire_stiffness = min(model.strut.tire_stiffness, MAX_TIRE_RATE * max_rate * per_step)
        tire_damping = min(model.strut.tire_damping, MAX_TIRE_RATE * max_rate)
    stiffness += bar.stiffness
    stiff_mass = (stiffness + tire_stiffness) * h * h
    ahead = h * stiff_mass / (stiff_mass + mass + TINY)
    old = mass / (2.0 * mass + (rate + tire_damping) * h + stiff_mass + TINY)
    tire_rate = tire_stiffness * ahead + tire_damping * (1.0 - old)
    tire_push = tire_stiffness * strut.deflection + tire_damping * old * (last - ground)
    push = force + bar.link_force + weight + (mass * per_step - rate * old) * last
    return _Hub(
        push + stiffness * ahead * ground + hysteresis * speed,
        mass * per_step + stiffness * ahead + hysteresis + bar_rate,
        bump * (1.0 - old),
        rebound * (1.0 - old),
        tire_push - tire_rate * ground,
        tire_rate,
    )


@kernel
def _free_speed(hub: _Hub) -> float:
    """The new speed if the hub meets neither a stop nor the rim. The tire only pushes."""
    resistance = _resistance(hub, hub.push - max(hub.tire_push, 0.0))
    if hub.tire_push * resistance + hub.tire_rate * hub.push <= 0.0:
        return hub.push / resistance
    return (hub.push - hub.tire_push) / (resistance + hub.tire_rate)


@kernel
def _within_travel(wheel: WheelRows, speed: float, step: float) -> float:
    """The ends of the travel are inelastic stops."""
    length, per_step = wheel.scratch.strut.length, 1.0 / step
    room = wheel.outputs.last_runtime_suspension_travel - length
    return clamp(speed, min(-length * per_step, 0.0), room * per_step)


@kernel
def _meet_rim(
    wheel: WheelRows, hub: _Hub, free: float, push: float, max_rate: float, h: float
) -> tuple[float, float]:
    """The tire's push and the hub's speed, for a tire that is on its rim."""
    model, _, state, _, scratch = wheel
    ground, is_pressed = _ground_speed(wheel), state.spring.force + scratch.coupling.force > push
    slop = CONTACT_SLOP * model.wheel.radius if is_pressed else 0.0
    state.strut.reach = max(scratch.strut.length + free * h, 0.0) + slop
    if free <= ground:
        return push, _within_travel(wheel, (hub.push - push) / _resistance(hub, free), h)
    resistance = scratch.strut.resistance = _resistance(hub, ground)
    # On a steep edge, the body could not take all of the hub's inertia in one substep.
    excess = max(model.strut.inertia / h - max_rate, 0.0) * (state.strut.speed - ground)
    return max(hub.push - resistance * ground - excess, push), ground + excess / resistance


@kernel
def suspend(
    wheel: WheelRows, body: RigidBody, strut_mass: float, max_stiffness: float, step: float
) -> None:
    """Finds the load and the hub's new speed, and gives the body the reaction to that speed."""
    model, _, state, outputs, scratch = wheel
    strut, mass, per_step = state.strut, model.strut.inertia, 1.0 / step
    cosine, slant, ground = 1.0, 1.0, 0.0
    if state.is_grounded:
        cosine, ground = outputs.patch.cosine, _ground_speed(wheel)
        slant = max(cosine + _lift_ratio(strut, outputs), MIN_CONTACT_COSINE)
    else:
        strut.longitudinal_ratio = strut.lateral_ratio = 0.0
    max_rate = MAX_DAMPER_IMPULSE * per_step * strut_mass * cosine * slant
    weight = mass * strut.acceleration - model.strut.mass * dot(body.inputs.gravity, outputs.up)
    hub = _linearize(wheel, weight, ground, max_rate, max_stiffness, step)

    free = _free_speed(hub)
    speed = _within_travel(wheel, free, step)
    push = max(hub.tire_push + hub.tire_rate * speed, 0.0)
    strut.reach, strut.is_seated = scratch.strut.length + speed * step, True
    scratch.strut.resistance, scratch.strut.tire_rate = _resistance(hub, free), hub.tire_rate
    if scratch.strut.is_on_rim:
        push, speed = _meet_rim(wheel, hub, free, push, max_rate, step)
    state.load, scratch.strut.slant = push * (1.0 / slant), slant

    turning = cross(body.motion.angular_velocity, outputs.up) * (mass * speed)
    reaction = outputs.up * (mass * per_step * (speed - strut.speed)) + turning
    add_force(body.motion, reaction, outputs.wheel_world_position)
    strut.speed = state.spring.velocity = speed
    strut.free_length = scratch.strut.length + speed * step


@kernel
def push_rate(wheel: WheelRows, step: float) -> float:
    """The push that the tire loses for each m/s by which the ground drops away down the strut."""
    strut = wheel.scratch.strut
    tire_rate = strut.tire_rate + wheel.model.strut.tire_stiffness * step
    rate: float = strut.resistance
    return rate if strut.is_on_rim else rate * tire_rate / (rate + tire_rate)


@shared_kernel
def ease_hub(wheel: WheelRows, body: RigidBody, push: float, step: float) -> None:
    """Corrects a substep that is solved, for this much more push up the strut."""
    model, _, state, outputs, scratch = wheel
    strut = state.strut
    change = (
        _within_travel(wheel, strut.speed - push / scratch.strut.resistance, step) - strut.speed
    )
    apply_impulse(body, outputs.up * (model.strut.inertia * change), outputs.wheel_world_position)
    strut.speed = state.spring.velocity = strut.speed + change
    strut.free_length = scratch.strut.length + strut.speed * step
    strut.reach = max(strut.reach, strut.free_length)


@kernel
def update_lift(state: State[WheelRecord]) -> None:
    """Follows the friction per load, for the next substep's balance along the strut."""
    strut, tire, per_load = state.strut, state.tire, 1.0 / (state.load + TINY)
    along = clamp(tire.longitudinal_force * per_load, -MAX_FRICTION_RATIO, MAX_FRICTION_RATIO)
    across = clamp(tire.lateral_force * per_load, -MAX_FRICTION_RATIO, MAX_FRICTION_RATIO)
    strut.longitudinal_ratio += (along - strut.longitudinal_ratio) * LIFT_RELAXATION
    strut.lateral_ratio += (across - strut.lateral_ratio) * LIFT_RELAXATION
