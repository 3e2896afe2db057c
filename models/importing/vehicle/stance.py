"""Picks the discs that a vehicle stands on, which also tells which way is up and which is along.

Wheels are what touches one plane with nothing much below it. A spare wheel, a steering wheel
and a round lamp do not, whatever they are called.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.importing.vehicle.discs import Disc
from models.mesh import Floats, unit

_MOST_CAMBER = math.sin(math.radians(30))
_MOST_STEER = math.cos(math.radians(50))
_TOUCHING = 0.25  # of a wheel's radius between it and the ground
_SMALLEST_WHEEL = 0.25  # of the largest one's radius; a penny-farthing has 0.3
_WIDEST_WHEEL = 4.0  # times its radius; a road roller has 3
_MOST_BELOW_GROUND = 0.25  # of the other vertices; a plinth has few
_SQUARE = math.cos(math.radians(2))  # closer than this to a file's axis is that axis
_MOST_TRIED = 12  # discs, largest first, that may suggest a tilted ground
# glTF says that +Y is up, and exporters that forget leave +Z.
_UPS = {(0, 1, 0): 1.0, (0, 0, 1): 0.8, (0, 0, -1): 0.75}
_UPS |= dict.fromkeys([(1, 0, 0), (-1, 0, 0), (0, -1, 0)], 0.7)
_TILTED_UP = 0.6


@dataclass(frozen=True, eq=False)
class Stance:
    """How a model stands. `along` runs through its length, toward either end."""

    wheels: list[Disc]
    up: Floats
    along: Floats

    @property
    def across(self) -> Floats:
        return np.cross(self.along, self.up)

    @property
    def ground(self) -> float:
        return float(np.median([wheel.bottom(self.up) for wheel in self.wheels]))

    @property
    def wheelbase(self) -> float:
        return float(np.ptp([wheel.center @ self.along for wheel in self.wheels]))


def find_stance(discs: list[Disc], body: Floats, all_are_wheels: bool = False) -> Stance | None:
    """The likeliest way to stand on some of the discs. `body` samples all the other vertices."""
    discs = [disc for disc in discs if all_are_wheels or disc.width < _WIDEST_WHEEL * disc.radius]
    best, best_score = None, 0.0
    for up, likelihood in _up_directions(discs):
        for wheels in [discs] if all_are_wheels else _standing_sets(discs, up):
            most = likelihood * sum(wheel.radius for wheel in wheels)
            stance = _align(wheels, up) if most > best_score else None
            if stance is None:
                continue
            radius = max(wheel.radius for wheel in stance.wheels)
            below = float(np.mean(body @ up < stance.ground - 0.3 * radius)) if len(body) else 0.0
            if not all_are_wheels and (below > _MOST_BELOW_GROUND or _is_trim(stance, body)):
                continue
            score = likelihood * sum(wheel.radius for wheel in stance.wheels) * (1 - below) ** 8
            if score > best_score:
                best, best_score = stance, score
    return best


def _up_directions(discs: list[Disc]) -> Iterator[tuple[Floats, float]]:
    """The file's axes, then the normal of each plane that two discs could both roll on."""
    tried = [np.array(up, float) for up in _UPS]
    yield from zip(tuple(tried), _UPS.values(), strict=True)
    for first, second in itertools.combinations(discs[:_MOST_TRIED], 2):
        if abs(first.axis @ second.axis) < _MOST_STEER:
            continue
        axis = _mean_direction([first.axis, second.axis])
        apart = second.center - first.center
        apart = apart - axis * (apart @ axis)
        distance = float(np.linalg.norm(apart))
        if distance < first.radius + second.radius:
            continue
        slope = (second.radius - first.radius) / distance
        for side in (1, -1):
            up = (slope * apart + side * math.sqrt(1 - slope**2) * np.cross(axis, apart)) / distance
            if (np.array(tried) @ up).max() < _SQUARE:
                tried.append(up)
                yield up, _TILTED_UP + 0.05 * up[1]


def _standing_sets(discs: list[Disc], up: Floats) -> Iterator[list[Disc]]:
    """For each of the larger upright discs, those that touch the same ground as it does."""
    upright = [(disc, disc.bottom(up)) for disc in discs if abs(disc.axis @ up) < _MOST_CAMBER]
    taken: set[Disc] = set()
    for largest, ground in upright[: 4 * _MOST_TRIED]:
        if largest not in taken:
            wheels = [
                disc
                for disc, bottom in upright
                if abs(bottom - ground) < _TOUCHING * disc.radius
                and _SMALLEST_WHEEL < disc.radius / largest.radius < 1.01
                and abs(disc.axis @ largest.axis) > _MOST_STEER
            ]
            taken.update(wheels)
            yield wheels


def _align(wheels: list[Disc], up: Floats) -> Stance | None:
    """The stance on these wheels, if they make two axles. Their places count, as axes may steer."""
    axles = [
        unit(second.center - first.center)
        for first, second in itertools.combinations(wheels, 2)
        if _are_a_pair(first, second)
    ]
    if axles:
        # Steered wheels also face wheels of other axles, but never as squarely as their own.
        straight = _mean_direction([wheel.axis for wheel in wheels])
        agreement = (np.abs(np.array(axles) @ np.array(axles).T) > _SQUARE).sum(axis=1)
        typical = axles[np.argmax(agreement + 0.5 * np.abs(np.array(axles) @ straight))]
        across = _mean_direction([axle for axle in axles if abs(axle @ typical) > _SQUARE])
        if np.abs(up).max() < 1:
            up = unit(up - across * (up @ across))
        along = np.cross(up, across)
    elif len(wheels) == 2:
        along = wheels[1].center - wheels[0].center
    elif wheels:
        along = np.cross(up, _mean_direction([wheel.axis for wheel in wheels]))
    else:
        return None
    along = unit(along - up * (along @ up))
    if np.abs(along).max() > _SQUARE and np.abs(up).max() == 1:
        along = np.rint(along)
    stance = Stance(wheels, up, along)
    rolls_along = all(abs(wheel.axis @ stance.across) > _MOST_STEER for wheel in wheels)
    radii = [wheel.radius for wheel in wheels]
    return stance if rolls_along and stance.wheelbase > 0.8 * (min(radii) + max(radii)) else None


def _are_a_pair(first: Disc, second: Disc) -> bool:
    apart = unit(second.center - first.center)
    facing = min(abs(apart @ first.axis), abs(apart @ second.axis))
    return bool(facing > _MOST_STEER and 0.9 < first.radius / second.radius < 1.1)


def _is_trim(stance: Stance, body: Floats) -> bool:
    """Whether the discs are lamps or exhaust pipes: too close together to carry the body."""
    if not len(body):
        return False
    low, high = np.percentile(body @ np.array([stance.along, stance.across]).T, [20, 80], axis=0)
    length, width = high - low
    places = [wheel.center @ stance.across for wheel in stance.wheels]
    is_in_line = np.ptp(places) < max(wheel.radius for wheel in stance.wheels)
    # A floor or a backdrop widens the body both ways; a car seen sideways is only wider.
    return bool(is_in_line and width > stance.wheelbase and width > 1.3 * length)


def _mean_direction(lines: list[Floats]) -> Floats:
    """The mean of unit vectors whose signs mean nothing."""
    stacked = np.array(lines)
    return unit(np.where(stacked @ lines[0] < 0, -1.0, 1.0) @ stacked)
