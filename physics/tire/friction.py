"""Tire friction: an elastic carcass in series with a sliding tread.

The slip speed is shared between the carcass, a spring `k` with a damper `c`, and the tread, whose
model gives its force as a line over its sliding speed, `F = C w + b`. Over a substep `h`, with
`g = c + k h` and the spring's force `s`:

    F = s + g (slip speed - w)    so    F = (C (s + g slip speed) + g b) / (C + g)

At speed `V` and small slip, `C` is the slip stiffness `K` over `V`, and the force lags by the
relaxation length `σ = K / k` (Pacejka, "Tire and Vehicle Dynamics", chapter 7). At rest `C` grows
without bound, and the tire is a spring that holds with no creep. `F` is linear in the wheel's spin,
so spin is solved implicitly.
"""

import math

from physics.core.kernel import kernel
from physics.core.roles import Model, Scratch, State
from physics.core.tolerances import CARCASS_DAMPER, CARCASS_IMPULSE, CARCASS_SPRING, TINY
from physics.core.vectors import Vec3
from physics.tire.records import Carcass, CarcassStep, FrictionPreset, Patch, Tire, Tread


@kernel
def ellipse_scale(tread: Tread, longitudinal: float, lateral: float) -> float:
    """The factor, at most 1, that brings a force inside the friction ellipse."""
    along, across = longitudinal * tread.lateral.limit, lateral * tread.longitudinal.limit
    budget = tread.longitudinal.limit * tread.lateral.limit
    demand = along * along + across * across + TINY * TINY
    return 1.0 if demand <= budget * budget else budget / math.sqrt(demand)


@kernel
def aligning_torque(tread: Tread, lateral_force: float) -> float:
    return tread.trail * lateral_force + tread.torque


@kernel
def _step_carcass(
    rates: CarcassStep,
    carcass: Model[Carcass],
    damping: float,
    speed: float,
    most: float,
    step: float,
) -> None:
    """The damper fades as the rolling tread takes over its work. `most` is the stable rate.

    Backward Euler would relax by `1 / (1 + x)` in a substep, where `x = h V / σ`. A spring that is
    stiffer by `1 + x / 2` makes that `exp(-x)` to second order, whatever the substep.
    """
    decay = speed * carcass.per_length
    spring = carcass.stiffness * step * (1.0 + 0.5 * step * decay)
    damper = carcass.stiffness * damping / (1.0 + decay * damping * (1.0 / CARCASS_DAMPER))
    rates.spring_rate = min(spring, CARCASS_SPRING * most)
    rates.rate = min(spring + damper, most)


@kernel
def prepare_friction(
    friction: Model[FrictionPreset],
    tire: State[Tire],
    scratch: Scratch[Tire],
    patch: Patch,
    mass: float,
    spin: float,
    step: float,
) -> None:
    """Finds the lateral force, and the longitudinal one as a line over the wheel's spin.

    `mass` is the part of the body that this tire may count on.
    """
    mass *= patch.cosine * patch.cosine
    most, speed = CARCASS_IMPULSE * mass / step, abs(tire.longitudinal_speed)
    along, across = scratch.longitudinal_carcass, scratch.lateral_carcass
    damping = friction.low_speed_damping
    _step_carcass(along, friction.longitudinal_carcass, damping, speed, most, step)
    _step_carcass(across, friction.lateral_carcass, damping, speed, most, step)

    line = tire.tread.longitudinal
    held = tire.longitudinal_spring_force - along.rate * tire.longitudinal_speed
    per_rate = 1.0 / (line.rate + along.rate)
    at_rest = (line.rate * held + along.rate * line.offset) * per_rate
    per_spin = line.rate * along.rate * patch.radius * per_rate
    line = tire.tread.lateral
    held = tire.lateral_spring_force + across.rate * scratch.lateral_slip_speed
    lateral = (line.rate * held + across.rate * line.offset) / (line.rate + across.rate)
    scale = ellipse_scale(tire.tread, at_rest + per_spin * spin, lateral)
    scratch.force_at_rest, scratch.force_per_spin = at_rest * scale, per_spin * scale
    tire.lateral_force = lateral * scale


@kernel
def finish_friction(tire: State[Tire], scratch: Scratch[Tire], patch: Patch, spin: float) -> Vec3:
    """With the spin known, splits the slip between carcass and tread. Returns the world force."""
    longitudinal = scratch.force_at_rest + scratch.force_per_spin * spin
    scale = ellipse_scale(tire.tread, longitudinal, tire.lateral_force)
    longitudinal, lateral = longitudinal * scale, tire.lateral_force * scale
    tire.longitudinal_force, tire.lateral_force = longitudinal, lateral
    tire.aligning_torque = aligning_torque(tire.tread, lateral)

    along, across = scratch.longitudinal_carcass, scratch.lateral_carcass
    stretching = (longitudinal - tire.longitudinal_spring_force) / along.rate
    bending = (lateral - tire.lateral_spring_force) / across.rate
    tire.longitudinal_sliding = spin * patch.radius - tire.longitudinal_speed - stretching
    tire.lateral_sliding = scratch.lateral_slip_speed - bending
    tire.longitudinal_spring_force += stretching * along.spring_rate
    tire.lateral_spring_force += bending * across.spring_rate
    return patch.forward * longitudinal + patch.side * lateral


@kernel
def release_friction(tire: State[Tire], scratch: Scratch[Tire]) -> None:
    """A tire in the air carries nothing, and its carcass springs back."""
    tire.longitudinal_spring_force = tire.lateral_spring_force = 0.0
    tire.longitudinal_sliding = tire.lateral_sliding = 0.0
    tire.longitudinal_force = tire.lateral_force = tire.aligning_torque = 0.0
    tire.longitudinal_speed = tire.lateral_speed = 0.0
    scratch.force_at_rest = scratch.force_per_spin = 0.0
    tire.scaling.load = -1.0
