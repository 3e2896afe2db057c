"""Tire friction: a stiff carcass in series with Pacejka's sliding tread.

The slip speed is shared between the carcass, a spring `k` with a damper `c`, and the tread, which
slides at `w = F / C`, where `C` is the slope from the origin to the present point of the curve.
Over a substep `h`, with `g = c + k h` and the spring's force `s`:

    F = s + g (slip speed - w)    so    F = (s + g slip speed) / (1 + g / C)

At speed `C` is small and this is Pacejka's curve. At rest `C` grows without bound, and the tire is
a spring that holds with no creep. `F` is linear in the wheel's spin, so spin is solved implicitly.
"""

import math

from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, Scratch, State
from physics.core.tolerances import (
    CARCASS_IMPULSE,
    CARCASS_SPRING,
    MIN_SLIDING_SPEED,
    SLOPE_TOLERANCE,
    TINY,
)
from physics.core.vectors import Vec3, dot
from physics.ground.surfaces import Surface
from physics.tire.pacejka import MAX_SLIP, Pacejka, arctangent, magic_formula, peak_slip
from physics.tire.records import FrictionPreset, Grip, GripCurve, Patch, Tire

CRAWL_SPEED = 0.5  # m/s; slower, a tread that starts to slide has peak grip, as in static friction
MAX_CAMBER_SLIP = 0.5  # rad of slip angle per rad of lean, however soft the surface


@shared_kernel
def _scale_curve(curve: GripCurve, own: Model[Pacejka], surface: Surface, scale: float) -> None:
    curve.b = own.b * surface.stiffness
    curve.c = 1.0 + (own.c - 1.0) * surface.falloff if own.c > 1.0 else own.c
    curve.d = own.d * surface.grip * scale
    curve.e = own.e
    curve.peak_slip = peak_slip(curve)


@kernel
def update_grip(
    grip: Grip, friction: Model[FrictionPreset], surface: Model[Surface], index: int, scale: float
) -> None:
    """Scales the tire's curves by the surface at `index`, and their peaks by `scale`."""
    if index == grip.surface and scale == grip.scale:
        return
    grip.surface, grip.scale, grip.slopes_read_at = index, scale, -1.0
    _scale_curve(grip.longitudinal, friction.longitudinal, surface, scale)
    _scale_curve(grip.lateral, friction.lateral, surface, scale)
    grip.rolling_resistance = surface.rolling_resistance
    cornering_stiffness = friction.lateral.b * friction.lateral.c
    grip.camber_slip = min(friction.camber_stiffness / cornering_stiffness, MAX_CAMBER_SLIP)


@kernel
def effective_load(friction: Model[FrictionPreset], load: float, rating: float) -> float:
    """The load, times load sensitivity's (1 + k) / (1 + 2 k load / rating)."""
    k, load = friction.load_sensitivity, max(load, 0.0)
    return load * (1.0 + k) * rating / (rating + 2.0 * k * load)


@kernel
def measure_slip(
    tire: State[Tire], scratch: Scratch[Tire], patch: Patch, velocity: Vec3, axle: Vec3
) -> None:
    """The patch's speed over the ground, and the tread's combined slip √(κ² + α²)."""
    tire.longitudinal_speed = dot(velocity, patch.forward)
    tire.lateral_speed = dot(velocity, patch.side)
    lean, rolling = -dot(axle, patch.normal), abs(tire.longitudinal_speed)
    scratch.lateral_slip_speed = tire.grip.camber_slip * lean * rolling - tire.lateral_speed

    along, across = abs(tire.longitudinal_sliding) + MIN_SLIDING_SPEED, abs(tire.lateral_sliding)
    scratch.sliding = math.sqrt(along * along + across * across)
    speed = max(rolling, min(scratch.sliding / tire.grip.longitudinal.peak_slip, CRAWL_SPEED))
    tire.reference_speed = max(speed, CRAWL_SPEED)  # so that a tire at rest reads no slip
    ratio, angle = along / speed, arctangent(across / speed)
    scratch.combined_slip = min(math.sqrt(ratio * ratio + angle * angle), MAX_SLIP)


@kernel
def read_curves(grip: Grip, slip: float) -> None:
    """Both curves are read at the combined slip, so the two directions share one budget of grip.

    What is kept is each one's slope from the origin. That changes by about
    `Δ(b s)² / (1 + (b s)²)` of itself, so a steady tire need not read it again.
    """
    squared = (max(grip.longitudinal.b, grip.lateral.b) * slip) ** 2
    if abs(squared - grip.slopes_read_at) > SLOPE_TOLERANCE * (1.0 + squared):
        grip.slopes_read_at = squared
        grip.longitudinal.slope = magic_formula(grip.longitudinal, slip) / slip
        grip.lateral.slope = magic_formula(grip.lateral, slip) / slip


@kernel
def _ellipse_scale(tire: State[Tire], longitudinal: float, lateral: float) -> float:
    """The factor, at most 1, that brings a force inside the friction ellipse."""
    grip = tire.grip
    along, across = longitudinal * grip.lateral.d, lateral * grip.longitudinal.d
    budget = tire.effective_load * grip.longitudinal.d * grip.lateral.d
    demand = along * along + across * across + TINY * TINY
    return 1.0 if demand <= budget * budget else budget / math.sqrt(demand)


@kernel
def _series_factor(force: float, rate: float, sliding: float) -> float:
    """1 / (1 + g / C), where the curve gives `force` at this sliding speed."""
    return force / (force + rate * sliding)


@kernel
def prepare_friction(
    tire: State[Tire], scratch: Scratch[Tire], patch: Patch, mass: float, spin: float, step: float
) -> None:
    """Finds the lateral force, and the longitudinal one as a line over the wheel's spin.

    `mass` is the part of the body that this tire may count on.
    """
    mass *= patch.cosine * patch.cosine
    if patch.ground_inverse_mass > 0.0:
        mass /= 1.0 + mass * patch.ground_inverse_mass
    rate = scratch.carcass_rate = CARCASS_IMPULSE * mass / step
    grip, loaded_slip = tire.grip, tire.effective_load * scratch.combined_slip
    along = _series_factor(loaded_slip * grip.longitudinal.slope, rate, scratch.sliding)
    across = _series_factor(loaded_slip * grip.lateral.slope, rate, scratch.sliding)
    at_rest = (tire.longitudinal_spring_force - rate * tire.longitudinal_speed) * along
    per_spin = rate * patch.radius * along
    lateral = (tire.lateral_spring_force + rate * scratch.lateral_slip_speed) * across
    scale = _ellipse_scale(tire, at_rest + per_spin * spin, lateral)
    scratch.force_at_rest, scratch.force_per_spin = at_rest * scale, per_spin * scale
    tire.lateral_force = lateral * scale


@kernel
def finish_friction(tire: State[Tire], scratch: Scratch[Tire], patch: Patch, spin: float) -> Vec3:
    """With the spin known, splits the slip between carcass and tread. Returns the world force."""
    longitudinal = scratch.force_at_rest + scratch.force_per_spin * spin
    scale = _ellipse_scale(tire, longitudinal, tire.lateral_force)
    longitudinal, lateral = longitudinal * scale, tire.lateral_force * scale
    tire.longitudinal_force, tire.lateral_force = longitudinal, lateral

    along = longitudinal - tire.longitudinal_spring_force
    across = lateral - tire.lateral_spring_force
    slip_speed = spin * patch.radius - tire.longitudinal_speed
    tire.longitudinal_sliding = slip_speed - along / scratch.carcass_rate
    tire.lateral_sliding = scratch.lateral_slip_speed - across / scratch.carcass_rate
    tire.longitudinal_spring_force += along * CARCASS_SPRING
    tire.lateral_spring_force += across * CARCASS_SPRING
    return patch.forward * longitudinal + patch.side * lateral


@kernel
def release_friction(tire: State[Tire], scratch: Scratch[Tire]) -> None:
    """A tire in the air carries nothing, and its carcass springs back."""
    tire.longitudinal_spring_force = tire.lateral_spring_force = 0.0
    tire.longitudinal_sliding = tire.lateral_sliding = 0.0
    tire.longitudinal_force = tire.lateral_force = 0.0
    tire.longitudinal_speed = tire.lateral_speed = 0.0
    scratch.force_at_rest = scratch.force_per_spin = 0.0
