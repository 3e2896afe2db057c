"""Decides which end of a vehicle is its front, by a weighted vote of several cues."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.importing.gltf.textures import Images
from models.importing.labels import label_near
from models.importing.vehicle.colors import sample_colors
from models.importing.vehicle.rig import Rig
from models.importing.vehicle.segmentation import Segmentation
from models.mesh import Flags, Floats

_FRONT_WORDS = {
    *("front", "frt", "f", "fl", "fr", "lf", "rf", "vorne", "avant", "frente", "delantera"),
    *("headlight", "headlights", "headlamp", "hood", "bonnet", "grille", "grill", "fork"),
    *("windshield", "windscreen", "handlebar", "handlebars"),
}
_REAR_WORDS = {
    *("rear", "back", "b", "rl", "rr", "bl", "br", "lr", "lb", "rb", "hinten", "arriere"),
    *("trasera", "tail", "taillight", "taillights", "brakelight", "trunk", "boot", "spoiler"),
}
_SEATED_WORDS = {"seat", "seats", "driver", "helmet", "pilot"}
_GLTF_FRONT = np.array([0.0, 0.0, 1.0])
_CLEAR_LEAD = 1.5  # the winning end's votes less the other's; a smaller lead is doubtful
_CLOSE_VOTE = 0.6  # the losing end's votes over the winner's; more is doubtful
_LAMP_ZONE = 0.15  # of the body's length, at each end
_LAMP_OFFSET = 0.3  # of the half width; a car's tail lamps are farther from the center line
_MAX_LAMP = (0.06, 0.3)  # of the body's length and height; a lamp exceeds one of these at most
_PATCH_GAP = 0.025  # of the body's length; red points that are closer are one patch


class Forward(NamedTuple):
    direction: Floats  # in the file's axes
    reason: str
    is_doubtful: bool = False


@dataclass(frozen=True)
class _Vote:
    """A positive `weight` says that `longitudinal` is forward. 1 is a hint, and 4 nearly proof."""

    weight: float
    reason: str


def find_forward(rig: Rig, images: Images) -> Forward:
    view, longitudinal = _VehicleView(rig.segments), rig.segments.layout.longitudinal
    votes = [
        _Vote(0.3 * float(longitudinal @ _GLTF_FRONT), "glTF models face +Z by custom"),
        *_name_votes(view),
        *_lamp_votes(view, images),
    ]
    if rig.gun is not None:
        votes.append(_Vote(6 * float(rig.gun @ longitudinal), "its gun points that way"))
    if not rig.tracks:  # these cues come from the way that road vehicles are built
        votes += [*_wheel_votes(view), *_round_part_votes(view), *_shape_votes(view)]
        votes += _seat_votes(view)
    sign = 1.0 if sum(vote.weight for vote in votes) >= 0 else -1.0
    strongest = sorted(votes, key=lambda vote: -sign * vote.weight)[:2]
    reasons = dict.fromkeys(vote.reason for vote in strongest if sign * vote.weight > 0.15)
    won, lost = (sum(max(end * vote.weight, 0) for vote in votes) for end in (sign, -sign))
    is_doubtful = won - lost < _CLEAR_LEAD or lost > _CLOSE_VOTE * won
    reason = " and ".join(reasons) or "both ends look alike"
    return Forward(sign * longitudinal, reason, bool(is_doubtful))


class _VehicleView:
    """The vehicle as (across, along, up), in wheelbases from the ground amid its wheels."""

    def __init__(self, segments: Segmentation) -> None:
        self.segments = segments
        layout = segments.layout
        self.axes = layout.axes
        hubs = layout.hubs @ self.axes.T
        self._origin = np.append((hubs.min(axis=0) + hubs.max(axis=0))[:2] / 2, layout.ground)
        self._wheelbase = layout.wheelbase
        self.hubs = (hubs - self._origin) / layout.wheelbase
        self.is_in_line = np.ptp(hubs[:, 0]) < layout.wheels[0].radius
        self.points = self.place(segments.body_samples.points)

    def hinted(self, any_of: set[str]) -> Flags:
        """Which of the points are on parts that have one of these words among their hints."""
        mesh = self.segments.mesh
        return mesh.hinted(any_of)[mesh.part_of_triangle[self.segments.body_samples.triangles]]

    def place(self, points: Floats) -> Floats:
        return np.asarray((points @ self.axes.T - self._origin) / self._wheelbase)


def _name_votes(view: _VehicleView) -> Iterator[_Vote]:
    mesh = view.segments.mesh
    along = view.place(mesh.points)[:, 1]
    places = np.bincount(mesh.part_of_point, along) / np.bincount(mesh.part_of_point)
    starts = np.searchsorted(mesh.part_of_point, np.arange(len(places)))
    lengths = np.maximum.reduceat(along, starts) - np.minimum.reduceat(along, starts)
    votes = []
    for named, place, length in zip(mesh.hints, places, lengths, strict=True):
        end = bool(named & _FRONT_WORDS) - bool(named & _REAR_WORDS)
        if end and abs(place) > max(0.2, 0.3 * length):  # a whole body is at neither end
            votes.append(end * np.sign(place))
    if votes:
        yield _Vote(
            7 * sum(votes) / (len(votes) + 1), "its parts are named front and rear that way"
        )


def _wheel_votes(view: _VehicleView) -> Iterator[_Vote]:
    wheels, places = view.segments.layout.wheels, view.hubs[:, 1]
    first, last = wheels[places.argmax()], wheels[places.argmin()]
    steer = [abs(float(wheel.axis @ view.axes[1])) for wheel in (first, last)]
    if abs(steer[0] - steer[1]) > 0.08:
        yield _Vote(4 * np.sign(steer[0] - steer[1]), "the wheels at that end are steered")
    yield _Vote(
        _saturate(np.log(last.radius / first.radius), 0.2, 2), "the smaller wheels are there"
    )
    widening = (last.width - first.width) / max(last.width, first.width, 1e-3 * first.radius)
    yield _Vote(_saturate(widening, 0.3, 1.5), "the narrower tires are there")
    if len(wheels) > 4:
        yield _Vote(_saturate(-places.mean(), 0.1, 2), "more axles are at the other end")


def _round_part_votes(view: _VehicleView) -> Iterator[_Vote]:
    radius = min(wheel.radius for wheel in view.segments.layout.wheels)
    for cylinder in view.segments.other_cylinders:
        across, along, up = view.axes @ cylinder.axis
        _, place, height = view.place(cylinder.center)
        size = cylinder.radius / radius
        if 0.85 < size < 1.15 and abs(along) > 0.9 and abs(place) > 0.5:
            yield _Vote(-1.5 * np.sign(place), "a spare wheel hangs on the other end")
        is_raked = abs(across) < 0.1 and 0.15 < abs(up) < 0.95 and cylinder.width < cylinder.radius
        if is_raked and 0.3 < size < 0.85 and height > view.hubs[:, 2].max() and abs(place) < 0.6:
            yield _Vote(-2.5 * np.sign(along * up), "its steering column points that way")
            return


def _shape_votes(view: _VehicleView) -> Iterator[_Vote]:
    if not len(view.points):
        return
    across, along, up = view.points.T
    rear, front = np.percentile(along, [0.2, 99.8])
    length, height = front - rear, np.percentile(up, 99.5)
    if length <= 0 or height <= 0:
        return
    high = up > 0.55 * height
    widest = along[high & (np.abs(across) >= 0.93 * np.abs(across[high]).max())]
    if np.ptp(np.percentile(widest, [10, 90])) < 0.15 * length:
        what = "handlebars" if view.is_in_line else "mirrors"
        offset = (np.median(widest) - (front + rear) / 2) / length
        yield _Vote(
            _saturate(offset, 0.15, 3 if view.is_in_line else 2), f"its {what} are at that end"
        )
    ends = (along < rear + 0.2 * length, along > front - 0.2 * length)
    drop = (np.percentile(up[ends[0]], 95) - np.percentile(up[ends[1]], 95)) / height
    if view.is_in_line:
        yield _Vote(_saturate(along[up > 0.9 * height].mean(), 0.3, 1), "it is tallest at that end")
    elif len(view.hubs) <= 4:  # a truck's cab is as often its tallest part as its lowest
        yield _Vote(_saturate(drop, 0.15, 1.2), "the body is lower at that end")
        yield _Vote(_saturate(-(front + rear) / length, 0.08, 0.7), "it overhangs less at that end")


def _seat_votes(view: _VehicleView) -> Iterator[_Vote]:
    """A backrest is behind its cushion, and a driver's head is behind the legs."""
    _, along, up = view.points[view.hinted(_SEATED_WORDS)].T
    if len(up) and np.ptp(up) > 0 and not view.is_in_line:
        is_upper = up > up.min() + 0.5 * np.ptp(up)
        lean = (along[~is_upper].mean() - along[is_upper].mean()) / np.ptp(up)
        yield _Vote(_saturate(lean, 0.25, 2.5), "its seats face that way")


def _lamp_votes(view: _VehicleView, images: Images) -> Iterator[_Vote]:
    """Tail lamps are small red patches at one end of the body, and on a car they are a pair."""
    if not len(view.points):
        return
    segments = view.segments
    colors, emissions = sample_colors(segments.mesh, segments.body_samples, images)
    is_red = _is_red(colors) & ~view.hinted(_SEATED_WORDS)
    if is_red.mean() > 0.05:  # that much red is paint
        is_red[:] = False
    is_red[is_red] = ~_is_bulky(view.points[is_red], np.ptp(view.points, axis=0))
    is_red |= _is_red(emissions)
    across, along, _ = view.points.T
    is_right, is_left = (side * across > _LAMP_OFFSET * np.abs(across).max() for side in (1, -1))
    counts = []
    for outward in (along, -along):
        lamps = is_red & (outward > outward.max() - _LAMP_ZONE * np.ptp(along))
        paired = 2 * min(lamps[is_left].sum(), lamps[is_right].sum())
        counts.append(lamps.sum() if view.is_in_line else paired)
    yield _Vote(3 * (counts[1] - counts[0]) / (sum(counts) + 10), "red lamps are at the other end")


def _is_bulky(points: Floats, body_size: Floats) -> Flags:
    """Which points are in patches that are both deep and tall, as a seat with its driver is."""
    patches = label_near(points, _PATCH_GAP * body_size[1])
    is_bulky = np.zeros(len(points), bool)
    for patch in np.unique(patches):
        own = patches == patch
        is_bulky[own] = (np.ptp(points[own, 1:], axis=0) > body_size[1:] * _MAX_LAMP).all()
    return is_bulky


def _is_red(colors: Floats) -> Flags:
    return np.asarray((colors[:, 0] > 0.1) & (colors[:, 1:].max(axis=1) < 0.15 * colors[:, 0]))


def _saturate(measure: float, full_scale: float, weight: float) -> float:
    """A weight in proportion to `measure`, limited to ±`weight` from `full_scale` on."""
    return weight * float(np.clip(measure / full_scale, -1, 1))
