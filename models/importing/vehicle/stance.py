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
from models.importing.vehicle.pieces import Pieces
from models.mesh import Flags, Floats, Integers, unit

_MOST_CAMBER = math.sin(math.radians(30))
_MOST_STEER = math.cos(math.radians(50))
_TOUCHING = 0.25  # of a wheel's radius between it and the ground
_SMALLEST_WHEEL = 0.25  # of the largest one's radius; a penny-farthing has 0.3
_WIDEST_WHEEL = 4.0  # times its radius; a road roller has 3
_WIDEST_TRACK = 2.0  # times the wheelbase; a skid steer has 1.3
_LONGEST_WHEELBASE, _LONGEST_IN_LINE = 45.0, 14.0  # in wheel radii: a semi, a kick scooter
_LARGEST_BODY = 1.8  # times the wheels' span, in any direction; a forklift's mast has 1.2
_ON_THE_GROUND, _BELOW_GROUND = 0.3, 0.6  # depths in wheel radii
_SINKING_PENALTY = 8  # the power of the body's share above ground, by which a stance is scored
_MOST_BELOW_GROUND = 0.7  # of the vertices outside the wheels, as in a level display stand
_MOST_DRAGGING = 0.05  # of those vertices, as in a kickstand
_SAME_SIZE = 0.1  # between the radii of an axle's two wheels
_SAMPLES = 8000  # vertices that a stance is judged by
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
    def hubs(self) -> Floats:
        return np.array([wheel.center for wheel in self.wheels])

    @property
    def ground(self) -> float:
        return float(np.median([wheel.bottom(self.up) for wheel in self.wheels]))

    @property
    def span(self) -> float:
        """The diagonal of the box around the wheels."""
        return float(np.linalg.norm(np.ptp(self.hubs, axis=0)) + 2 * self.wheels[0].radius)

    @property
    def wheelbase(self) -> float:
        return float(np.ptp(self.hubs @ self.along))


def find_stance(discs: list[Disc], pieces: Pieces, all_are_wheels: bool = False) -> Stance | None:
    """The likeliest way for a model's pieces to stand on some of the discs, or on all."""
    discs = [disc for disc in discs if all_are_wheels or disc.width < _WIDEST_WHEEL * disc.radius]
    every = slice(None, None, len(pieces.of_point) // _SAMPLES + 1)
    points, owners = pieces.surface.points[every], pieces.of_point[every]
    best, best_score = None, 0.0
    for up, likelihood in _up_directions(discs):
        for wheels in [discs] if all_are_wheels else _standing_sets(discs, up):
            score = likelihood * sum(wheel.radius for wheel in wheels)
            stance = _align(wheels, up) if score > best_score else None
            if stance is None:
                continue
            carried = _is_carried(stance, points, owners)
            if carried.any():
                body = points[carried]
                depths = (stance.ground - body @ stance.up) / max(wheel.radius for wheel in wheels)
                if not all_are_wheels and _is_trim(stance, body, depths, owners[carried]):
                    continue
                score *= float(np.mean(depths < _ON_THE_GROUND)) ** _SINKING_PENALTY
            if score > best_score:
                best, best_score = stance, score
    return best and _leveled(best)


def _leveled(stance: Stance) -> Stance:
    """The stance tipped until its wheels touch the ground, as they will once it is dropped."""
    ways = np.array([stance.along, stance.across])
    places = stance.hubs @ ways.T
    bottoms = np.array([wheel.bottom(stance.up) for wheel in stance.wheels])
    if np.ptp(bottoms) < 0.01 * stance.wheels[0].radius:
        return stance
    # Wheels in line say nothing about roll, which the cutoff leaves alone.
    slopes = np.linalg.lstsq(places - places.mean(axis=0), bottoms - bottoms.mean(), rcond=0.1)[0]
    up = unit(stance.up - slopes @ ways)
    return Stance(stance.wheels, up, unit(stance.along - up * (stance.along @ up)))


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
        # On its side stand it leans as the wheel that is not steered does.
        axis = min((wheel.axis for wheel in wheels), key=lambda axis: abs(float(axis @ along)))
        if np.linalg.norm(np.cross(axis, up)) < _SQUARE:
            up = unit(up - axis * (axis @ up))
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
    return bool(facing > _MOST_STEER and abs(first.radius / second.radius - 1) < _SAME_SIZE)


def _is_carried(stance: Stance, points: Floats, owners: Integers) -> Flags:
    """Which points are outside the wheels, on pieces that come too near them to be scenery."""
    middle = stance.hubs.mean(axis=0)
    carried = np.isin(owners, owners[np.linalg.norm(points - middle, axis=1) < 2 * stance.span])
    for wheel in stance.wheels:
        along, aside = wheel.locate(points)
        margin = 0.1 * wheel.radius
        carried &= (abs(along) > wheel.width / 2 + margin) | (aside > wheel.radius + margin)
    return carried


def _is_trim(stance: Stance, body: Floats, depths: Floats, owners: Integers) -> bool:
    """Whether the discs are lamps, caps or exhaust pipes, which the body could not roll on."""
    # A plinth lies wholly under the ground, but what also rises past the hubs would drag.
    drags = (depths > _BELOW_GROUND) & np.isin(owners, owners[depths < -1])
    most_below = _MOST_BELOW_GROUND if np.abs(stance.up).max() == 1 else _MOST_DRAGGING
    if drags.mean() > _MOST_DRAGGING or np.mean(depths > _BELOW_GROUND) > most_below:
        return True
    if not _is_orderly(stance):
        return True
    radius = max(wheel.radius for wheel in stance.wheels)
    above = body[depths < -_ON_THE_GROUND] @ np.array([stance.along, stance.across, stance.up]).T
    sizes = np.ptp(np.percentile(above, [5, 95], axis=0), axis=0) if len(above) else np.zeros(3)
    if sizes.max() > _LARGEST_BODY * stance.span:
        return True
    track = float(np.ptp(stance.hubs @ stance.across))
    if track > radius:
        return not track / _WIDEST_TRACK < stance.wheelbase < _LONGEST_WHEELBASE * radius
    # Two lamps side by side look like wheels in line under a body that is far too wide.
    return bool(sizes[1] > stance.span or stance.wheelbase > _LONGEST_IN_LINE * radius)


def _is_orderly(stance: Stance) -> bool:
    """Whether the wheels are mostly in pairs, or are a two-wheeler's with at most a sidecar."""
    radii = np.array([wheel.radius for wheel in stance.wheels])
    abreast, in_line = (
        np.abs(places[:, None] - places) < radii
        for places in (stance.hubs @ stance.along, stance.hubs @ stance.across)
    )
    alike = np.abs(radii[:, None] / radii - 1) < _SAME_SIZE
    is_paired, is_followed = ((links.sum(axis=1) > 1) for links in (abreast & alike, in_line))
    return bool(is_paired.mean() >= 0.5 or in_line.all() or (len(radii) == 3 and is_followed.any()))


def _mean_direction(lines: list[Floats]) -> Floats:
    """The mean of unit vectors whose signs mean nothing."""
    stacked = np.array(lines)
    return unit(np.where(stacked @ lines[0] < 0, -1.0, 1.0) @ stacked)
