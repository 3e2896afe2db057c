"""Chooses which cylinders are the wheels, which also gives the up and longitudinal axes.

Wheels touch one plane that has little geometry below it. A spare wheel, a steering wheel and a
round lamp do not, whatever they are called.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from models.importing.vehicle.components import Components
from models.importing.vehicle.cylinders import Cylinder
from models.mesh import Flags, Floats, Integers, unit

_MAX_CAMBER = math.sin(math.radians(30))
_MAX_STEER = math.cos(math.radians(50))
_CONTACT_TOLERANCE = 0.25  # of a wheel's radius between it and the ground
_MIN_RADIUS_RATIO = 0.25  # of the largest one's radius; a penny-farthing has 0.3
_MAX_WIDTH_RATIO = 4.0  # times its radius; a road roller has 3
_MAX_TRACK_RATIO = 2.0  # times the wheelbase; a skid steer has 1.3
_MAX_WHEELBASE, _MAX_IN_LINE_WHEELBASE = 45.0, 14.0  # in wheel radii: a semi, a kick scooter
_MAX_BODY_SIZE = 1.8  # times the wheels' span, in any direction; a forklift's mast has 1.2
_GROUND_TOLERANCE, _BELOW_GROUND = 0.3, 0.6  # depths in wheel radii
_SINKING_PENALTY = 8  # a score is multiplied by the body's fraction above ground to this power
_MAX_BELOW_GROUND = 0.7  # of the vertices outside the wheels, as in a level display stand
_MAX_DRAGGING = 0.05  # of those vertices, as in a kickstand
_SAME_SIZE = 0.1  # between the radii of an axle's two wheels
_SAMPLES = 8000  # vertices that a layout is judged by
_PARALLEL = math.cos(math.radians(2))  # closer than this to a file's axis is that axis
_MAX_TRIED = 12  # cylinders, largest first, that may suggest a tilted ground
# glTF says that +Y is up, so another reading must be 2.5 times as good to win. Exporters that
# forget the rule leave +Z.
_UP_PRIORS = {(0, 1, 0): 1.0, (0, 0, 1): 0.4, (0, 0, -1): 0.375}
_UP_PRIORS |= dict.fromkeys([(1, 0, 0), (-1, 0, 0), (0, -1, 0)], 0.35)
_SLOPE_PRIOR, _TILT_PRIOR = 0.65, 0.3  # for a ground plane that is near to level, and any other
_MAX_SLOPE = math.cos(math.radians(30))
_HINT_GAIN = 2.0  # added to a wheel's weight of 1 if its names or extras say that it is a wheel
_CLOSE_SCORE = 0.6  # of the best; another way up that scores more makes the best one doubtful


@dataclass(frozen=True, eq=False)
class WheelLayout:
    """The wheels and the axes, in the file's frame. `longitudinal` may point forward or back."""

    wheels: list[Cylinder]
    up: Floats
    longitudinal: Floats
    is_ambiguous: bool = False  # whether another way up is nearly as likely

    @property
    def lateral(self) -> Floats:
        return np.cross(self.longitudinal, self.up)

    @property
    def axes(self) -> Floats:
        """The rows are lateral, longitudinal and up."""
        return np.array([self.lateral, self.longitudinal, self.up])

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
        return float(np.ptp(self.hubs @ self.longitudinal))


def find_layout(
    cylinders: list[Cylinder], components: Components, hinted: Flags, all_are_wheels: bool = False
) -> WheelLayout | None:
    """The likeliest way for a model to stand on some of the cylinders, or on all of them.

    `hinted` tells which components are called wheels in the file.
    """
    cylinders = [c for c in cylinders if all_are_wheels or c.width < _MAX_WIDTH_RATIO * c.radius]
    weights = {c: c.radius * (1 + _HINT_GAIN * hinted[list(c.components)].any()) for c in cylinders}
    every = slice(None, None, len(components.of_point) // _SAMPLES + 1)
    points, owners = components.mesh.points[every], components.of_point[every]
    scores: dict[WheelLayout, float] = {}
    for up, prior in _up_directions(cylinders):
        for wheels in [cylinders] if all_are_wheels else _grounded_sets(cylinders, up):
            score = prior * sum(weights[wheel] for wheel in wheels)
            is_contender = score > _CLOSE_SCORE * max(scores.values(), default=0.0)
            if is_contender and (layout := _layout_on(wheels, up)):
                scores[layout] = score * _plausibility(layout, points, owners, all_are_wheels)
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] == 0:
        return None
    rivals = (score for layout, score in scores.items() if layout.up @ best.up < _MAX_SLOPE)
    is_ambiguous = max(rivals, default=0.0) > _CLOSE_SCORE * scores[best]
    return replace(_leveled(best), is_ambiguous=is_ambiguous)


def _plausibility(layout: WheelLayout, points: Floats, owners: Integers, is_given: bool) -> float:
    """From 1, if the whole body is above the ground, to 0, if it could not roll."""
    is_body = _is_body_point(layout, points, owners)
    if not is_body.any():
        return 1.0
    body = points[is_body]
    depths = (layout.ground - body @ layout.up) / max(wheel.radius for wheel in layout.wheels)
    if not is_given and _is_implausible(layout, body, depths, owners[is_body]):
        return 0.0
    return float(np.mean(depths < _GROUND_TOLERANCE)) ** _SINKING_PENALTY


def _leveled(layout: WheelLayout) -> WheelLayout:
    """The layout with `up` normal to the least-squares plane through the bottoms of its wheels."""
    axes = np.array([layout.longitudinal, layout.lateral])
    places = layout.hubs @ axes.T
    bottoms = np.array([wheel.bottom(layout.up) for wheel in layout.wheels])
    if np.ptp(bottoms) < 0.01 * layout.wheels[0].radius:
        return layout
    # Wheels in line do not determine roll. `rcond` drops that singular value.
    slopes = np.linalg.lstsq(places - places.mean(axis=0), bottoms - bottoms.mean(), rcond=0.1)[0]
    up = unit(layout.up - slopes @ axes)
    return WheelLayout(
        layout.wheels, up, unit(layout.longitudinal - up * (layout.longitudinal @ up))
    )


def _up_directions(cylinders: list[Cylinder]) -> Iterator[tuple[Floats, float]]:
    """The file's axes, then the normal of each plane that two cylinders could both roll on."""
    tried = [np.array(up, float) for up in _UP_PRIORS]
    yield from zip(tuple(tried), _UP_PRIORS.values(), strict=True)
    for first, second in itertools.combinations(cylinders[:_MAX_TRIED], 2):
        if abs(first.axis @ second.axis) < _MAX_STEER:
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
            if (np.array(tried) @ up).max() < _PARALLEL:
                tried.append(up)
                yield up, _SLOPE_PRIOR if up[1] > _MAX_SLOPE else _TILT_PRIOR + 0.025 * up[1]


def _grounded_sets(cylinders: list[Cylinder], up: Floats) -> Iterator[list[Cylinder]]:
    """For each of the larger upright cylinders, those that touch the same ground as it does."""
    upright = [
        (cylinder, cylinder.bottom(up))
        for cylinder in cylinders
        if abs(cylinder.axis @ up) < _MAX_CAMBER
    ]
    taken: set[Cylinder] = set()
    for largest, ground in upright[: 4 * _MAX_TRIED]:
        if largest not in taken:
            wheels = [
                cylinder
                for cylinder, bottom in upright
                if abs(bottom - ground) < _CONTACT_TOLERANCE * cylinder.radius
                and _MIN_RADIUS_RATIO < cylinder.radius / largest.radius < 1.01
                and abs(cylinder.axis @ largest.axis) > _MAX_STEER
            ]
            taken.update(wheels)
            yield wheels


def _layout_on(wheels: list[Cylinder], up: Floats) -> WheelLayout | None:
    """The layout on these wheels, or None unless they form two axles or more.

    The axes come from the positions of the hubs, because wheels may be modeled steered.
    """
    axles = [
        unit(second.center - first.center)
        for first, second in itertools.combinations(wheels, 2)
        if _are_a_pair(first, second)
    ]
    if axles:
        # A steered wheel can also pair with one on another axle, so the commonest direction wins.
        straight = _mean_direction([wheel.axis for wheel in wheels])
        agreement = (np.abs(np.array(axles) @ np.array(axles).T) > _PARALLEL).sum(axis=1)
        typical = axles[np.argmax(agreement + 0.5 * np.abs(np.array(axles) @ straight))]
        lateral = _mean_direction([axle for axle in axles if abs(axle @ typical) > _PARALLEL])
        if np.abs(up).max() < 1:
            up = unit(up - lateral * (up @ lateral))
        longitudinal = np.cross(up, lateral)
    elif len(wheels) == 2:
        longitudinal = wheels[1].center - wheels[0].center
        # A motorcycle on its side stand has the lean of its unsteered wheel.
        axis = min(
            (wheel.axis for wheel in wheels), key=lambda axis: abs(float(axis @ longitudinal))
        )
        if np.linalg.norm(np.cross(axis, up)) < _PARALLEL:
            up = unit(up - axis * (axis @ up))
    elif wheels:
        longitudinal = np.cross(up, _mean_direction([wheel.axis for wheel in wheels]))
    else:
        return None
    longitudinal = unit(longitudinal - up * (longitudinal @ up))
    if np.abs(longitudinal).max() > _PARALLEL and np.abs(up).max() == 1:
        longitudinal = np.rint(longitudinal)
    layout = WheelLayout(wheels, up, longitudinal)
    rolls_along = all(abs(wheel.axis @ layout.lateral) > _MAX_STEER for wheel in wheels)
    radii = [wheel.radius for wheel in wheels]
    return layout if rolls_along and layout.wheelbase > 0.8 * (min(radii) + max(radii)) else None


def _are_a_pair(first: Cylinder, second: Cylinder) -> bool:
    apart = unit(second.center - first.center)
    facing = min(abs(apart @ first.axis), abs(apart @ second.axis))
    return bool(facing > _MAX_STEER and abs(first.radius / second.radius - 1) < _SAME_SIZE)


def _is_body_point(layout: WheelLayout, points: Floats, owners: Integers) -> Flags:
    """Which points are outside the wheels, and on components too close to be scenery."""
    middle = layout.hubs.mean(axis=0)
    is_body = np.isin(owners, owners[np.linalg.norm(points - middle, axis=1) < 2 * layout.span])
    for wheel in layout.wheels:
        axial, radial = wheel.coordinates(points)
        margin = 0.1 * wheel.radius
        is_body &= (abs(axial) > wheel.width / 2 + margin) | (radial > wheel.radius + margin)
    return is_body


def _is_implausible(layout: WheelLayout, body: Floats, depths: Floats, owners: Integers) -> bool:
    """Whether the body could not roll on these cylinders, which are then lamps, caps or pipes."""
    # A component wholly below the ground is a plinth. One that also rises past the hubs would drag.
    drags = (depths > _BELOW_GROUND) & np.isin(owners, owners[depths < -1])
    max_below = _MAX_BELOW_GROUND if np.abs(layout.up).max() == 1 else _MAX_DRAGGING
    if drags.mean() > _MAX_DRAGGING or np.mean(depths > _BELOW_GROUND) > max_below:
        return True
    if not _is_regular(layout):
        return True
    radius = max(wheel.radius for wheel in layout.wheels)
    above = body[depths < -_GROUND_TOLERANCE] @ layout.axes.T
    sizes = np.ptp(np.percentile(above, [5, 95], axis=0), axis=0) if len(above) else np.zeros(3)
    if sizes.max() > _MAX_BODY_SIZE * layout.span:
        return True
    track = float(np.ptp(layout.hubs @ layout.lateral))
    if track > radius:
        return not track / _MAX_TRACK_RATIO < layout.wheelbase < _MAX_WHEELBASE * radius
    # Two lamps side by side look like wheels in line under a body that is far too wide.
    return bool(sizes[0] > layout.span or layout.wheelbase > _MAX_IN_LINE_WHEELBASE * radius)


def _is_regular(layout: WheelLayout) -> bool:
    """Whether the wheels are mostly in pairs, or are a two-wheeler's with at most a sidecar."""
    radii = np.array([wheel.radius for wheel in layout.wheels])
    abreast, in_line = (
        np.abs(places[:, None] - places) < radii
        for places in (layout.hubs @ layout.longitudinal, layout.hubs @ layout.lateral)
    )
    alike = np.abs(radii[:, None] / radii - 1) < _SAME_SIZE
    is_paired, is_followed = ((links.sum(axis=1) > 1) for links in (abreast & alike, in_line))
    return bool(is_paired.mean() >= 0.5 or in_line.all() or (len(radii) == 3 and is_followed.any()))


def _mean_direction(lines: list[Floats]) -> Floats:
    """The mean direction of lines, ignoring the sign of each."""
    stacked = np.array(lines)
    return unit(np.where(stacked @ lines[0] < 0, -1.0, 1.0) @ stacked)
