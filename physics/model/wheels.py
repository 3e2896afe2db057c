"""A wheel's share of the weight, the defaults that follow from it, and its place on the body."""

import math
from collections.abc import Sequence

import numpy as np

from physics.core.kernel import kernel
from physics.core.records import derive
from physics.core.roles import Model
from physics.core.units import GRAVITY
from physics.core.vectors import Vec3, clamp, dot, normalized
from physics.model.tires import derive_size, file_settings
from physics.solver.machine import Machine
from physics.wheel.record import WheelRecord

REST_COMPRESSION = 0.4
MAX_REST_COMPRESSION = 0.85
BUMP_DAMPING_RATIO, REBOUND_DAMPING_RATIO = 0.33, 0.45  # a firm road car's
WHEEL_MASS = 0.06  # of the mass that it carries
ROLLING_RESISTANCE = 0.012  # N per N, of a road tire on asphalt
BUMP_STOP_FORCE = 4.0  # times the spring's
HUB_MASS = 0.05  # of the mass that a wheel carries: the brake, the upright and half of the links
MAX_DERIVED_UNSPRUNG = 0.25  # of that too
TIRE_DEFLECTION = 0.05  # of the radius, under the static load
ROAD_WHEEL_DEFLECTION = 0.015  # the same for the solid rubber that runs on a track
TIRE_LOSS_TIME = 0.001  # s; damping over stiffness, which is 4% of critical at a car's wheel hop
MAX_UNSPRUNG = 0.8  # of the mass that a wheel carries, so that its spring is left some
RIM_DEPTH, MAX_RIM_DEPTH = 0.25, 0.6  # of the radius: a road tire's sidewall, and a balloon tire's
FRONT_COMPLIANCE_STEER = 0.7  # °/g, mostly from the steering column and the rack's mounts
FRONT_ROLL_STEER, REAR_ROLL_STEER = 0.05, -0.03  # °/°
SWIVEL_DAMPING = 0.3  # s/m; side force per load and speed of swing, at the radius of gyration
MIN_LOAD = 0.2  # of an even share, so that a wheel far from the weight still gets a spring
PAIR_TOLERANCE = 0.5  # of the radius, by which a pair's wheels may be staggered

Place = tuple[float, float]


def share_weight(
    places: Sequence[Place], mass: float, extra: tuple[Place, float] = ((0, 0), 0)
) -> list[float]:
    """Loads on supports at (x, y) from the center of mass, with an `extra` mass carried.

    Among the loads that balance, these are the nearest to even: those of equal springs.
    """
    (x, y), carried = extra
    weight = (mass + carried) * GRAVITY
    even = np.full(len(places), weight / len(places))
    points = np.array(places, dtype=float)
    levers = (points - points.mean(axis=0)).T
    moments = np.array([x, y]) * carried * GRAVITY - points.T @ even
    loads = even + np.linalg.lstsq(levers, moments, rcond=1e-6)[0]
    shares: list[float] = loads.tolist()
    return shares


def set_static_loads(wheels: Sequence[WheelRecord], loads: Sequence[float]) -> None:
    least = MIN_LOAD * sum(loads) / len(loads)
    for wheel, load in zip(wheels, loads, strict=True):
        wheel.static_load = max(load, least)


def strut_direction(wheel: WheelRecord) -> Vec3:
    caster = math.radians(wheel.caster)
    return Vec3(0.0, -math.sin(caster), math.cos(caster))


def rest_length(wheel: WheelRecord) -> float:
    return wheel.spring.max_length * (1 - wheel.spring.target_position)


def sprung_mass(wheel: WheelRecord) -> float:
    return wheel.static_load / GRAVITY - wheel.strut.mass


@kernel
def resting_deflection(wheel: Model[WheelRecord]) -> float:
    """Of the tire under its static load, along the strut."""
    strut, push = wheel.strut, wheel.static_load * math.cos(math.radians(wheel.caster))
    return min(push / strut.tire_stiffness, strut.rim_depth) if strut.tire_stiffness else 0.0


def size_tire(wheel: WheelRecord) -> None:
    size = wheel.friction.size
    size.radius, size.width = wheel.wheel.radius, wheel.wheel.width
    size.deflection, size.belt_pitch, size.belt_length = resting_deflection(wheel), 0.0, 0.0


def _fit_tire_spring(wheel: WheelRecord) -> None:
    """A raked strut moves 1 / cos as far as the tire deflects, and bears cos of its force."""
    strut, size, is_rigid = wheel.strut, wheel.wheel, wheel.tire_stiffness == 0
    cosine = math.cos(math.radians(wheel.caster))
    twice = 0.0 if is_rigid else 2 * wheel.static_load / wheel.tire_stiffness
    depth = clamp(twice, RIM_DEPTH * size.radius, MAX_RIM_DEPTH * size.radius)
    derive(wheel, max_tire_deflection=depth)
    strut.mass = min(wheel.unsprung_mass, MAX_UNSPRUNG * wheel.static_load / GRAVITY)
    strut.tire_stiffness = wheel.tire_stiffness * cosine**2
    strut.tire_damping = 0.0 if is_rigid else wheel.tire_damping * cosine**2
    strut.rim_depth = 0.0 if is_rigid else min(wheel.max_tire_deflection, size.radius) / cosine
    crown = min(size.crown_radius, size.radius)
    tread = 0.0 if wheel.cast_mode == "ray" else max(size.width / 2 - crown, 0.0)
    strut.flat_tilt = math.sin(math.atan2(tread, size.radius - crown))


def _fit_spring(wheel: WheelRecord) -> None:
    """Of force, resting compression and preload, finds what the user has left out."""
    spring = wheel.spring
    force = sprung_mass(wheel) * GRAVITY * math.cos(math.radians(wheel.caster))
    compressions, fractions = zip(*spring.force_curve, strict=True)
    if spring.is_derived("max_force"):
        derive(spring, target_position=REST_COMPRESSION)
    else:
        rest = float(np.interp(force / spring.max_force, fractions, compressions))
        derive(spring, target_position=min(max(rest, 0.02), MAX_REST_COMPRESSION))
    fraction = float(np.interp(spring.target_position, compressions, fractions))
    derive(spring, max_force=force / max(fraction, 0.01))
    is_preloaded = not (spring.is_derived("max_force") or spring.is_derived("target_position"))
    spring.preload = force - spring.max_force * fraction if is_preloaded else 0.0


def _derive_hub(wheel: WheelRecord, machine: Machine) -> None:
    """A preset's wheel has mass and a soft tire unless it says otherwise. A bare one has not."""
    carried = wheel.static_load / GRAVITY
    deflection = ROAD_WHEEL_DEFLECTION if machine.tracks.is_fitted else TIRE_DEFLECTION
    derive(
        wheel,
        unsprung_mass=min(wheel.wheel.mass + HUB_MASS * carried, MAX_DERIVED_UNSPRUNG * carried),
        tire_stiffness=wheel.static_load / (deflection * wheel.wheel.radius),
    )
    derive(wheel, tire_damping=TIRE_LOSS_TIME * wheel.tire_stiffness)


def derive_settings(wheel: WheelRecord, machine: Machine) -> None:
    """Fills in what the user has left out, from the wheel's static load."""
    derive_size(wheel)
    derive(wheel.wheel, mass=WHEEL_MASS * wheel.static_load / GRAVITY)
    resistance = ROLLING_RESISTANCE * wheel.static_load * wheel.wheel.radius
    derive(wheel, rolling_resistance_torque=resistance, tire_stiffness=0.0, tire_damping=0.0)
    if machine.axle_count:
        _derive_hub(wheel, machine)
    derive(wheel, **file_settings(wheel))
    _fit_tire_spring(wheel)
    _fit_spring(wheel)
    spring = wheel.spring
    critical = 2 * math.sqrt(spring.rate * sprung_mass(wheel))
    derive(
        wheel.damper,
        bump_rate=BUMP_DAMPING_RATIO * critical,
        rebound_rate=REBOUND_DAMPING_RATIO * critical,
    )
    derive(wheel.bump_stop, compression_force=BUMP_STOP_FORCE * spring.max_force)
    derive(wheel, upper_layer_mask=wheel.layer_mask)


def mount_strut(wheel: WheelRecord) -> None:
    spring, size, strut = wheel.spring, wheel.wheel, wheel.strut
    strut.up = strut_direction(wheel)
    strut.mount = wheel.position + strut.up * ((1 - spring.anchor) * spring.max_length)
    strut.side = -1.0 if strut.mount.x < 0 else 1.0
    strut.offset = hub_offset(wheel, strut.side)
    back, inward = (math.tan(math.radians(a)) for a in (wheel.caster, wheel.kingpin_inclination))
    strut.steering_axis = normalized(Vec3(-strut.side * inward, -back, 1.0))
    height = size.radius - resting_deflection(wheel) * strut.up.z
    wheel.scrub_radius = size.rim_offset - height * inward
    wheel.caster_trail = wheel.caster_offset + height * back
    wheel.inertia = 0.5 * size.mass * size.radius**2
    gyration = size.radius**2 / 4 + dot(strut.offset, strut.offset)  # m², about the steering axis
    wheel.swivel_inertia = size.mass * gyration
    derive(wheel, swivel_damping=SWIVEL_DAMPING * wheel.static_load * gyration)


def hub_offset(wheel: WheelRecord, side: float) -> Vec3:
    """From the steering axis to the hub of a straight wheel. `side` is negative on the left."""
    return Vec3(wheel.wheel.rim_offset * (-1.0 if side < 0 else 1.0), -wheel.caster_offset, 0.0)


@kernel
def hub_top(wheel: Model[WheelRecord]) -> Vec3:
    """The hub of a straight wheel at the top of its travel, in the chassis frame."""
    return wheel.strut.mount + wheel.strut.offset


def derive_steer(wheel: WheelRecord, steer: float) -> None:
    """A road vehicle's linkage, built to understeer. `steer` is its axle's share of the lock."""
    is_ahead = wheel.strut.mount.y > 0
    is_front, is_rear = is_ahead and steer > 0, not is_ahead and steer == 0
    derive(
        wheel,
        compliance_steer=FRONT_COMPLIANCE_STEER * is_front,
        roll_steer=FRONT_ROLL_STEER * is_front + REAR_ROLL_STEER * is_rear,
    )


def find_pairs(wheels: Sequence[WheelRecord]) -> list[tuple[int, int]]:
    """Pairs each left wheel with the right one nearest to its mirror image, at a like y."""
    places = [wheel.strut.mount for wheel in wheels]
    candidates = sorted(
        (math.hypot(a.x + b.x, a.y - b.y), left, right)
        for left, a in enumerate(places)
        for right, b in enumerate(places)
        if a.x < -1e-3 and b.x > 1e-3
        if abs(a.y - b.y) < PAIR_TOLERANCE * wheels[left].wheel.radius
    )
    pairs: list[tuple[int, int]] = []
    for _, left, right in candidates:
        if all(left != a and right != b for a, b in pairs):
            pairs.append((left, right))
    return sorted(pairs)


def is_coupled(wheel: WheelRecord) -> bool:
    has_bar = wheel.arb_stiffness > 0 or wheel.arb_damping > 0
    return has_bar or wheel.roll_center_height > 0 or wheel.roll_steer != 0 or wheel.has_solid_axle
