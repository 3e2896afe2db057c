"""Each corner as a mass on a spring and a damper: what it does now, and what would tune it."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from physics.blueprint import Blueprint
from physics.core.errors import InputError, check_kind, checked_names, nearest
from physics.core.fields import checked_number
from physics.core.units import GRAVITY
from physics.group import WheelControllerGroup
from physics.lab.channels import Subject, group_of, wheel_names
from physics.vehicle import Vehicle
from physics.wheel.fields import WheelFields
from physics.wheel.parts import Spring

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

    @property
    def damping_ratio(self) -> float:
        """The mean of bump and rebound."""
        return (self.bump_ratio + self.rebound_ratio) / 2


def analyze_suspension(subject: Subject | Blueprint) -> list[Corner]:
    """A corner for each wheel, in the wheels' order."""
    check_kind("subject", subject, Vehicle, WheelControllerGroup, Blueprint)
    if not isinstance(subject, Blueprint):
        group_of(subject).refresh()
    return list(map(_corner, wheel_names(subject), subject.wheels))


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
        tuned = [_tuned(wheel, frequency, damping_ratio) for wheel in blueprint.wheels[places]]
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


def _strut_mass(wheel: WheelFields) -> float:
    """A raked strut moves 1 / cos as far as the body, so the mass along it is m · cos²."""
    return wheel.static_load / GRAVITY * math.cos(math.radians(wheel.caster)) ** 2


def _corner(name: str, wheel: WheelFields) -> Corner:
    spring, mass = wheel.spring, _strut_mass(wheel)
    stiffness = spring.rate * _steepness(spring)
    critical = 2 * math.sqrt(stiffness * mass)
    bump, rebound = (
        rate / critical if critical else math.inf
        for rate in (wheel.damper.bump_rate, wheel.damper.rebound_rate)
    )
    most = spring.max_force * spring.force_curve[-1][1] + spring.preload
    return Corner(
        name,
        sprung_mass=wheel.static_load / GRAVITY,
        sag=spring.target_position * spring.max_length,
        ride_frequency=math.sqrt(stiffness / mass) / math.tau,
        bump_ratio=bump,
        rebound_ratio=rebound,
        max_load=most / math.cos(math.radians(wheel.caster)),
    )


def _tuned(wheel: WheelFields, frequency: float, damping_ratio: float) -> dict[str, float]:
    spring, damper, mass = wheel.spring, wheel.damper, _strut_mass(wheel)
    if not _steepness(spring):
        raise InputError("A spring whose force_curve is level where it rests has no frequency.")
    pace = math.tau * frequency
    both = damper.bump_rate + damper.rebound_rate
    bump_share = damper.bump_rate / both if both else 0.5
    wanted = 2 * damping_ratio * (2 * mass * pace)
    values = {
        "spring.rate": mass * pace**2 / _steepness(spring),
        "spring.target_position": spring.target_position,
        "damper.bump_rate": wanted * bump_share,
        "damper.rebound_rate": wanted * (1 - bump_share),
    }
    return {key: float(f"{value:.{DIGITS}g}") for key, value in values.items()}
