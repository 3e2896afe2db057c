"""Each corner as a quarter car: what it does now, and what would tune it.

The sprung mass stands on the spring and the damper, and they on the unsprung mass and the tire.
Frequencies are those of its two undamped modes, and each mode's damping ratio is
`Σ c stroke² / (2 ω Σ m amplitude²)`.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from physics.blueprint import Blueprint
from physics.controller import record_of
from physics.core.errors import InputError, check_kind, checked_names, nearest
from physics.core.fields import checked_number
from physics.core.units import GRAVITY
from physics.core.views import raw
from physics.group import WheelControllerGroup
from physics.lab.channels import Subject, group_of, wheel_names
from physics.model.wheels import resting_deflection, sprung_mass
from physics.vehicle import Vehicle
from physics.wheel.parts import Spring
from physics.wheel.record import WheelRecord

FREQUENCIES = (0.3, 10.0)  # Hz
DAMPING_RATIOS = (0.0, 3.0)
DIGITS = 5  # of a tuned value: finer than any spring is made, and short enough to read


class Corner(NamedTuple):
    """One wheel's suspension, at rest on the level under Earth's gravity."""

    name: str
    sprung_mass: float  # kg
    sag: float  # m of the travel that the weight uses
    ride_frequency: float  # Hz, undamped
    bump_ratio: float  # of critical damping
    rebound_ratio: float
    max_load: float  # N on the tire that the spring alone carries at the end of the travel
    tire_deflection: float  # m
    hop_frequency: float | None  # Hz, undamped; a massless hub or a rigid tire does not hop
    hop_ratio: float | None  # of critical damping

    @property
    def damping_ratio(self) -> float:
        """The mean of bump and rebound."""
        return (self.bump_ratio + self.rebound_ratio) / 2


def analyze_suspension(subject: Subject | Blueprint) -> list[Corner]:
    """A corner for each wheel, in the wheels' order."""
    check_kind("subject", subject, Vehicle, WheelControllerGroup, Blueprint)
    if isinstance(subject, Blueprint):
        wheels = list(map(raw, subject.wheels))
    else:
        group_of(subject).refresh()
        wheels = list(map(record_of, subject.wheels))
    return list(map(_corner, wheel_names(subject), wheels))


def tune_suspension(
    blueprint: Blueprint, frequency: float, damping_ratio: float, axles: Iterable[str] | None = None
) -> dict[str, float]:
    """The values for `blueprint.with_values` that give these axles, or all, this ride.

    Each wheel keeps its place in the travel, by a preload, and its split of bump and rebound.
    """
    check_kind("blueprint", blueprint, Blueprint)
    frequency = checked_number("frequency", frequency, FREQUENCIES, "Hz")
    damping_ratio = checked_number("damping_ratio", damping_ratio, DAMPING_RATIOS, "")
    values: dict[str, float] = {}
    for name in blueprint.axles if axles is None else checked_names("axles", axles):
        if name not in blueprint.axles:
            raise InputError(f"There is no axle named '{name}'. {nearest(name, blueprint.axles)}")
        places = slice(blueprint.axles[name].left, blueprint.axles[name].right + 1)
        tuned = [_tuned(raw(each), frequency, damping_ratio) for each in blueprint.wheels[places]]
        tables = dict(zip(blueprint.wheel_keys[places], tuned, strict=True))
        if tuned[0] == tuned[-1] and not blueprint.table["axles"][name].keys() & {"left", "right"}:
            tables = {f"axles.{name}.wheels": tuned[0]}
        for prefix, table in tables.items():
            values |= {f"{prefix}.{key}": value for key, value in table.items()}
    return values


def _steepness(spring: Spring) -> float:
    """The slope of the force curve where the spring rests. A straight line's is 1."""
    for (left, low), (right, high) in pairwise(spring.force_curve):
        if left <= spring.target_position < right:
            return max((high - low) / (right - left), 0.0)
    return 0.0


def _strut_mass(wheel: WheelRecord) -> float:
    """A raked strut moves 1 / cos as far as the body, so the mass along it is m · cos²."""
    squared = math.cos(math.radians(wheel.caster)) ** 2
    return (wheel.static_load / GRAVITY - wheel.strut.mass * squared) * squared


def _paces(wheel: WheelRecord, stiffness: float) -> tuple[float, float | None]:
    """The rad/s of ride and hop: the roots of `m M ω⁴ - (M (k + kt) + m k) ω² + k kt`."""
    body, hub, tire = _strut_mass(wheel), wheel.strut.mass, wheel.strut.tire_stiffness
    if not tire:
        return math.sqrt(stiffness / body), None
    middle = body * (stiffness + tire) + hub * stiffness
    larger = (middle + math.sqrt(middle**2 - 4 * hub * body * stiffness * tire)) / 2
    return math.sqrt(stiffness * tire / larger), math.sqrt(larger / (hub * body)) if hub else None


def _ride_critical(wheel: WheelRecord, stiffness: float, pace: float) -> float:
    """The damper's rate for critical damping of the ride. The tire takes part of its stroke."""
    body = _strut_mass(wheel)
    stroke = body * pace**2 / stiffness  # for a unit of the body's movement
    return 2 * pace * (body + wheel.strut.mass * (1 - stroke) ** 2) / stroke**2


def _hop_ratio(wheel: WheelRecord, stiffness: float, pace: float) -> float:
    body, damper = _strut_mass(wheel), wheel.damper
    stroke = 1 / (1 - stiffness / (body * pace**2))  # for a unit of the hub's movement
    damping = (damper.bump_rate + damper.rebound_rate) / 2 * stroke**2 + wheel.strut.tire_damping
    return damping / (2 * pace * (wheel.strut.mass + body * (1 - stroke) ** 2))


def _corner(name: str, wheel: WheelRecord) -> Corner:
    spring = wheel.spring
    stiffness = spring.rate * _steepness(spring)
    ride, hop = _paces(wheel, stiffness)
    bump, rebound = (
        rate / _ride_critical(wheel, stiffness, ride) if stiffness else math.inf
        for rate in (wheel.damper.bump_rate, wheel.damper.rebound_rate)
    )
    most = spring.max_force * spring.force_curve[-1][1] + spring.preload
    return Corner(
        name,
        sprung_mass=sprung_mass(wheel),
        sag=spring.target_position * spring.max_length,
        ride_frequency=ride / math.tau,
        bump_ratio=bump,
        rebound_ratio=rebound,
        max_load=most / math.cos(math.radians(wheel.caster)) + wheel.strut.mass * GRAVITY,
        tire_deflection=resting_deflection(wheel),
        hop_frequency=hop and hop / math.tau,
        hop_ratio=hop and _hop_ratio(wheel, stiffness, hop),
    )


def _stiffness_for(wheel: WheelRecord, pace: float) -> float:
    """The spring that gives this ride, in series with the tire under the hub's inertia."""
    wanted, strut = _strut_mass(wheel) * pace**2, wheel.strut
    if not strut.tire_stiffness:
        return wanted
    tire = strut.tire_stiffness - strut.mass * pace**2
    if tire <= wanted:
        most = math.sqrt(strut.tire_stiffness / (_strut_mass(wheel) + strut.mass)) / math.tau
        raise InputError(
            f"On its tires alone it bounces at {most:.2f} Hz, and no spring makes that faster. "
            "Ask for less, or raise tire_stiffness."
        )
    return wanted * tire / (tire - wanted)


def _tuned(wheel: WheelRecord, frequency: float, damping_ratio: float) -> dict[str, float]:
    spring, damper = wheel.spring, wheel.damper
    if not _steepness(spring):
        raise InputError("A spring whose force_curve is level where it rests has no frequency.")
    pace = math.tau * frequency
    stiffness = _stiffness_for(wheel, pace)
    both = damper.bump_rate + damper.rebound_rate
    bump_share = damper.bump_rate / both if both else 0.5
    wanted = 2 * damping_ratio * _ride_critical(wheel, stiffness, pace)
    values = {
        "spring.rate": stiffness / _steepness(spring),
        "spring.target_position": spring.target_position,
        "damper.bump_rate": wanted * bump_share,
        "damper.rebound_rate": wanted * (1 - bump_share),
    }
    return {key: float(f"{value:.{DIGITS}g}") for key, value in values.items()}
