"""A tire or a track on soil: what the soil can bear, and what it can pull.

The soil shears by `j = slip · x` at a distance `x` into the contact, and Janosi and Hanamoto give
its stress as `(c + p tan φ) (1 - exp(-j / K))`. Over a contact of area `A` and length `l`:

    force = (A c + W tan φ) (1 - (1 - exp(-u)) / u)        u = slip · l / K

The lugs of the tread shear the soil. The rest of it slides on top, if that takes less force.
"""

import math
from typing import NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, State
from physics.core.tolerances import SINKAGE_BISECTIONS, TINY
from physics.core.vectors import clamp
from physics.ground.soil import Soil, internal_friction, pressure_at
from physics.ground.surfaces import Surface
from physics.tire.records import FrictionPreset, Slip, Tire, TireSize
from physics.tire.simple import grip_on

MAX_SINKAGE = 1.5  # radii. Deeper, the ground's surface would leave the cast's reach
PEAK_SHEAR = 5.0  # the `u` that aids take for the peak; it gives 80% of the strength
PEAK_SLIPS = (0.1, 1.0)  # within which they do
MIN_CONTACT = 0.25  # radii. A rigid wheel that hardly sinks would otherwise build no shear
LINEAR_SHEAR = 1e-3  # the `u` under which the formula would cancel to rounding


class Bearing(NamedTuple):
    capacity: float  # N
    pressure: float  # at the deepest point
    length: float  # of the contact


@kernel
def _half_chord(radius: float, depth: float) -> float:
    depth = min(depth, radius)
    return math.sqrt(depth * (2.0 * radius - depth))


@kernel
def _mean_over_arc(n: float, depth: float) -> float:
    """The mean pressure under a circle, over its deepest point's. `depth` is in radii.

    It is a fit to the integral, within 1% down to the hub, which saves its several powers.
    """
    roundness = 1.0 - depth * (0.35 + 0.15 * depth) if depth < 1.0 else 0.5 / depth
    return 1.0 / math.sqrt(1.0 + 1.25 * n * roundness)


@shared_kernel
def bearing_at(
    soil: Model[Soil], size: Model[TireSize], sinkage: float, deflection: float
) -> Bearing:
    """The load that sinks a rolling tire so far: Bekker's pressure, summed over its front arc.

    A tire that deflects acts as a larger rigid one, whose arc takes in the flat: Bekker's
    substitute circle. A belt is a flat plate.
    """
    radius, pressure = size.radius, pressure_at(soil, size.width, sinkage)
    if size.belt_pitch > 0.0:
        return Bearing(pressure * size.width * size.belt_pitch, pressure, size.belt_pitch)
    length = _half_chord(radius, sinkage + deflection) + _half_chord(radius, deflection)
    mean = pressure * _mean_over_arc(soil.n, sinkage / radius)
    return Bearing(mean * size.width * length, pressure, length)


@shared_kernel
def summarize(tire: State[Tire], friction: Model[FrictionPreset], surface: Model[Surface]) -> None:
    """Finds the contact under the static load."""
    soil, size, load, grip = surface.soil, friction.size, friction.static_load, tire.grip
    low, high, length = 0.0, min(soil.depth, MAX_SINKAGE * size.radius), 0.0
    for _ in range(SINKAGE_BISECTIONS):
        middle = 0.5 * (low + high)
        bearing = bearing_at(soil, size, middle, size.deflection)
        length = bearing.length
        low, high = (middle, high) if bearing.capacity < load else (low, middle)
    cohesion = soil.cohesion * size.width * length / load
    strength = cohesion + internal_friction(soil)
    rubber = min(friction.longitudinal.d * grip_on(friction, surface), strength)
    peak = (rubber + (strength - rubber) * friction.tread) * grip.scale
    tire.shear.cohesive_share = cohesion / (strength + TINY)
    sheared = max(length, size.belt_length, MIN_CONTACT * size.radius)
    tire.shear.per_slip = per_slip = sheared / soil.shear_modulus
    along, across, tread = grip.longitudinal, grip.lateral, tire.tread
    along.peak = peak
    across.peak = peak * min(friction.lateral.d / (friction.longitudinal.d + TINY), 1.0)
    along.stiffness, across.stiffness = 0.5 * per_slip * peak, 0.5 * per_slip * across.peak
    along.peak_slip = across.peak_slip = clamp(PEAK_SHEAR / per_slip, PEAK_SLIPS[0], PEAK_SLIPS[1])
    tread.longitudinal.peak_slip = tread.lateral.peak_slip = along.peak_slip
    tread.longitudinal.offset = tread.lateral.offset = tread.torque = grip.camber_slip = 0.0


@shared_kernel
def read(tire: State[Tire], friction: Model[FrictionPreset], slip: Slip, load: float) -> None:
    """Slip is over the faster of tread and ground. The area grows slowly with the load."""
    tread, grip, static = tire.tread, tire.grip, friction.static_load
    area = 2.0 * static / (load + static)  # per load, and 1 at the static load
    carried = load * (1.0 + tire.shear.cohesive_share * (area - 1.0))
    tread_speed = abs(tire.longitudinal_speed + tire.longitudinal_sliding)
    ratio = slip.sliding / max(1.0 / slip.per_speed, tread_speed)
    shear = ratio * tire.shear.per_slip
    built = 0.5 * shear if shear < LINEAR_SHEAR else 1.0 - (1.0 - math.exp(-shear)) / shear
    along, across = tread.longitudinal, tread.lateral
    along.limit, across.limit = carried * grip.longitudinal.peak, carried * grip.lateral.peak
    along.rate = along.limit * built / slip.sliding
    across.rate = across.limit * built / slip.sliding
    tread.trail = friction.trail * (1.0 - built) * slip.rolling
