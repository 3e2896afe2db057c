"""Tire friction: a stiff carcass in series with Pacejka's sliding tread.

The slip speed is shared between the carcass, a spring `k` with a damper `c`, and the tread, which
slides at `w = F / C`, where `C` is the slope from the origin to the present point of the curve.
Over a substep `h`, with `g = c + k h` and the spring's force `s`:

    F = s + g (slip speed - w)    so    F = (s + g slip speed) / (1 + g / C)

At speed `C` is small and this is Pacejka's curve. At rest `C` grows without bound, and the tire is
a spring that holds with no creep. `F` is linear in the wheel's spin, so spin is solved implicitly.
"""

import math

from physics.chassis.record import Chassis
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import TINY, ZERO, clamp, cross, dot
from physics.ground.surfaces import Surface
from physics.wheel.pacejka import MAX_SLIP, arctangent, magic_formula, peak_slip
from physics.wheel.parts import Pacejka
from physics.wheel.record import WheelRecord

CARCASS_SHARE = 0.75  # g h over the mass that a wheel may count on; at 1 it stops it in a substep
SPRING_SHARE = 0.2  # k h over g, which damps the body on its tires at about half of critical
CRAWL_SPEED = 0.5  # m/s; slower, a tread that starts to slide has peak grip, as in static friction
SLOPE_TOLERANCE = 5e-4  # of the force, roughly
LIFT_SMOOTHING = 0.3  # load and friction depend on each other, and this settles their loop
MAX_PULL_DOWN = 0.6  # of the load's push up the strut; nearer to all of it, the tire would jam
MAX_CAMBER_SLIP = 0.5  # rad of slip angle per rad of lean, however soft the surface
LEAST_SLIDING = 1e-9  # m/s; keeps the slope of the curve defined at rest


@shared_kernel
def _on_surface(curve: Pacejka, tire: Pacejka, surface: Surface, soundness: float) -> float:
    curve.b = tire.b * surface.stiffness
    curve.c = 1.0 + (tire.c - 1.0) * surface.falloff if tire.c > 1.0 else tire.c
    curve.d = tire.d * surface.grip * soundness
    curve.e = tire.e
    return peak_slip(curve)


@shared_kernel
def meet_surface(wheel: WheelRecord, surface: Surface, surface_index: int) -> None:
    grip, tire = wheel.grip, wheel.friction
    grip.surface, grip.damage = surface_index, wheel.damage
    soundness = 1.0 - wheel.damage * wheel.damage_grip_reduction
    grip.longitudinal_peak = _on_surface(grip.longitudinal, tire.longitudinal, surface, soundness)
    grip.lateral_peak = _on_surface(grip.lateral, tire.lateral, surface, soundness)
    grip.read_at = -1.0
    grip.rolling_resistance = surface.rolling_resistance
    grip.camber_slip = min(
        tire.camber_stiffness / (tire.lateral.b * tire.lateral.c), MAX_CAMBER_SLIP
    )


@kernel
def _gripping_load(wheel: WheelRecord) -> float:
    """The load, less what load sensitivity takes. At half the rating nothing is taken."""
    load = max(wheel.load + wheel.runtime_extra_downforce, 0.0)
    sensitivity = wheel.friction.load_sensitivity
    rating = wheel.load_rating
    return load * (1.0 + sensitivity) * rating / (rating + 2.0 * sensitivity * load)


@kernel
def _within_grip(wheel: WheelRecord, longitudinal: float, lateral: float) -> float:
    """The factor, at most 1, that brings a force inside the friction ellipse."""
    grip = wheel.grip
    along, across = longitudinal * grip.lateral.d, lateral * grip.longitudinal.d
    budget = grip.load * grip.longitudinal.d * grip.lateral.d
    demand = along * along + across * across + TINY * TINY
    return 1.0 if demand <= budget * budget else budget / math.sqrt(demand)


@kernel
def _tread_share(force: float, rate: float, sliding: float) -> float:
    """1 / (1 + g / C), where the curve gives `force` at this sliding speed."""
    return force / (force + rate * sliding)


@kernel
def measure_slip(group: Chassis, wheel: WheelRecord) -> None:
    """The patch's speed over the ground, and the tread's combined slip."""
    patch = wheel.patch
    velocity = patch.velocity - wheel.up * wheel.spring.velocity
    if wheel.is_static_friction and patch.mobility == 0.0:  # loose ground drifts with the body
        velocity += group.drift
    if wheel.force_app_point_distance > 0.0:
        raised = patch.normal * wheel.force_app_point_distance
        velocity += cross(group.state.angular_velocity, raised)
    wheel.longitudinal_speed = dot(velocity, patch.forward)
    wheel.lateral_speed = dot(velocity, patch.side) + wheel.link_speed
    lean = -dot(wheel.wheel_right, patch.normal)
    camber_speed = wheel.grip.camber_slip * lean * abs(wheel.longitudinal_speed)
    patch.lateral_slip_speed = camber_speed - wheel.lateral_speed

    along, across = abs(patch.longitudinal_sliding) + LEAST_SLIDING, abs(patch.lateral_sliding)
    patch.sliding = math.sqrt(along * along + across * across)
    at_peak = min(patch.sliding / wheel.grip.longitudinal_peak, CRAWL_SPEED)
    speed = max(abs(wheel.longitudinal_speed), at_peak)
    patch.reference_speed = max(speed, CRAWL_SPEED)  # so that a tire at rest reads no slip
    ratio, angle = along / speed, arctangent(across / speed)
    patch.slip = min(math.sqrt(ratio * ratio + angle * angle), MAX_SLIP)


@kernel
def read_curves(wheel: WheelRecord) -> None:
    """Both curves are read at the combined slip, so the two directions share one budget of grip.

    What is kept is each one's slope from the origin. That changes by about
    `Δ(b s)² / (1 + (b s)²)` of itself, so a steady tire need not read it again.
    """
    grip, slip = wheel.grip, wheel.patch.slip
    squared = (max(grip.longitudinal.b, grip.lateral.b) * slip) ** 2
    if abs(squared - grip.read_at) > SLOPE_TOLERANCE * (1.0 + squared):
        grip.read_at = squared
        grip.longitudinal_slope = magic_formula(grip.longitudinal, slip) / slip
        grip.lateral_slope = magic_formula(grip.lateral, slip) / slip


@kernel
def prepare_friction(group: Chassis, wheel: WheelRecord, step: float) -> None:
    """Finds the lateral force, and the longitudinal one as a line over the wheel's spin."""
    patch, grip = wheel.patch, wheel.grip
    grip.load = _gripping_load(wheel)
    mass = group.contact_mass * patch.cosine * patch.cosine
    if patch.mobility > 0.0:
        mass /= 1.0 + mass * patch.mobility
    rate = patch.carcass_rate = CARCASS_SHARE * mass / step
    along = _tread_share(grip.load * grip.longitudinal_slope * patch.slip, rate, patch.sliding)
    across = _tread_share(grip.load * grip.lateral_slope * patch.slip, rate, patch.sliding)
    at_rest = (patch.longitudinal_stress - rate * wheel.longitudinal_speed) * along
    per_spin = rate * patch.radius * along
    lateral = (patch.lateral_stress + rate * patch.lateral_slip_speed) * across
    factor = _within_grip(wheel, at_rest + per_spin * wheel.angular_velocity, lateral)
    patch.force_at_rest, patch.force_per_spin = at_rest * factor, per_spin * factor
    wheel.lateral_force = lateral * factor


@kernel
def finish_friction(wheel: WheelRecord) -> None:
    """With the spin known: the force, and how carcass and tread share the slip."""
    patch = wheel.patch
    longitudinal = patch.force_at_rest + patch.force_per_spin * wheel.angular_velocity
    factor = _within_grip(wheel, longitudinal, wheel.lateral_force)
    longitudinal, lateral = longitudinal * factor, wheel.lateral_force * factor
    wheel.longitudinal_force, wheel.lateral_force = longitudinal, lateral
    wheel.friction_force = patch.forward * longitudinal + patch.side * lateral

    along, across = longitudinal - patch.longitudinal_stress, lateral - patch.lateral_stress
    slip_speed = wheel.angular_velocity * patch.radius - wheel.longitudinal_speed
    patch.longitudinal_sliding = slip_speed - along / patch.carcass_rate
    patch.lateral_sliding = patch.lateral_slip_speed - across / patch.carcass_rate
    patch.longitudinal_stress += along * SPRING_SHARE
    patch.lateral_stress += across * SPRING_SHARE
    lift = dot(wheel.friction_force, wheel.up) / (wheel.load + TINY)
    patch.lift_ratio += (
        clamp(lift, -MAX_PULL_DOWN * patch.cosine, 1.0) - patch.lift_ratio
    ) * LIFT_SMOOTHING


@kernel
def release_friction(wheel: WheelRecord) -> None:
    """A tire in the air carries nothing and remembers nothing."""
    patch = wheel.patch
    patch.longitudinal_stress = patch.lateral_stress = patch.lift_ratio = 0.0
    patch.longitudinal_sliding = patch.lateral_sliding = 0.0
    patch.force_at_rest = patch.force_per_spin = 0.0
    wheel.longitudinal_force = wheel.lateral_force = 0.0
    wheel.longitudinal_speed = wheel.lateral_speed = 0.0
    wheel.friction_force = ZERO
