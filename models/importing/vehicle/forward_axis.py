"""Decides which end of a vehicle is its front, by a weighted vote of several cues."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.importing.gltf.materials import Images
from models.importing.naming import node_words, words
from models.importing.vehicle.segmentation import Segmentation
from models.mesh import Flags, Floats, Integers

_FRONT_WORDS = {
    *("front", "frt", "f", "fl", "fr", "lf", "rf", "vorne", "avant", "frente", "delantera"),
    *("headlight", "headlights", "headlamp", "hood", "bonnet", "grille", "grill", "fork"),
    *("windshield", "windscreen", "handlebar", "handlebars"),
}
_REAR_WORDS = {
    *("rear", "back", "b", "rl", "rr", "bl", "br", "lr", "lb", "rb", "hinten", "arriere"),
    *("trasera", "tail", "taillight", "taillights", "brakelight", "trunk", "boot", "spoiler"),
}
_GLTF_FRONT = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class _Vote:
    """A positive `weight` says that `longitudinal` is forward. 1 is a hint, and 4 nearly proof."""

    weight: float
    reason: str


def find_forward(segments: Segmentation, images: Images) -> tuple[Floats, str]:
    """The forward direction in the file's axes, and the main reasons for it."""
    view = _VehicleView(segments)
    votes = [
        _Vote(
            0.3 * float(segments.layout.longitudinal @ _GLTF_FRONT), "glTF models face +Z by custom"
        ),
        *_name_votes(view),
        *_wheel_votes(view),
        *_round_part_votes(view),
        *_shape_votes(view),
        *_lamp_votes(view, images),
    ]
    sign = 1.0 if sum(vote.weight for vote in votes) >= 0 else -1.0
    strongest = sorted(votes, key=lambda vote: -sign * vote.weight)[:2]
    reasons = [vote.reason for vote in strongest if sign * vote.weight > 0.15]
    return sign * segments.layout.longitudinal, " and ".join(reasons) or "both ends look alike"


class _VehicleView:
    """The vehicle as (across, along, up), in wheelbases from the ground amid its wheels."""

    def __init__(self, segments: Segmentation) -> None:
        self.segments = segments
        layout = segments.layout
        self.axes = np.array([layout.lateral, layout.longitudinal, layout.up])
        hubs = layout.hubs @ self.axes.T
        self._origin = np.append((hubs.min(axis=0) + hubs.max(axis=0))[:2] / 2, layout.ground)
        self._wheelbase = layout.wheelbase
        self.hubs = (hubs - self._origin) / layout.wheelbase
        self.is_in_line = np.ptp(hubs[:, 0]) < layout.wheels[0].radius
        self.points = self.place(segments.body_samples.points)

    def place(self, points: Floats) -> Floats:
        return np.asarray((points @ self.axes.T - self._origin) / self._wheelbase)


def _name_votes(view: _VehicleView) -> Iterator[_Vote]:
    mesh = view.segments.mesh
    along = view.place(mesh.points)[:, 1]
    places = np.bincount(mesh.part_of_point, along) / np.bincount(mesh.part_of_point)
    votes = []
    for part, place in zip(mesh.parts, places, strict=True):
        named = node_words(part) | words(part.material.name)
        end = bool(named & _FRONT_WORDS) - bool(named & _REAR_WORDS)
        if end and abs(place) > 0.2:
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


def _lamp_votes(view: _VehicleView, images: Images) -> Iterator[_Vote]:
    if not len(view.points):
        return
    colors, glows = _sample_colors(view, images)
    is_red = _is_red(colors)
    if is_red.mean() > 0.05:  # that much red is paint
        is_red[:] = False
    along = view.points[is_red | _is_red(glows), 1]
    at_ends = along[np.abs(along) > 0.5]
    yield _Vote(-3 * np.sign(at_ends).sum() / (len(at_ends) + 10), "red lamps are at the other end")


def _sample_colors(view: _VehicleView, images: Images) -> tuple[Floats, Floats]:
    """The linear color and the glow at each of the view's points."""
    mesh, samples = view.segments.mesh, view.segments.body_samples
    colors, glows = np.zeros((2, len(view.points), 3))
    owners = mesh.part_of_triangle[samples.triangles]
    for index in np.unique(owners):
        part = mesh.parts[index]
        rows = slice(*np.searchsorted(owners, [index, index + 1]))
        geometry, material = part.geometry, part.material
        own = samples.triangles[rows] - np.searchsorted(mesh.part_of_triangle, index)
        corners: Integers = geometry.triangles[own % len(geometry.triangles)]
        colors[rows] = material.color[:3]
        glows[rows] = 0 if material.emission_texture else material.emission
        if geometry.colors is not None:
            colors[rows] *= geometry.colors[corners[:, 0], :3]
        if geometry.texcoords is not None:
            places = np.einsum("ni,nij->nj", samples.weights[rows], geometry.texcoords[corners])
            colors[rows] *= images.colors_at(material.texture, places)[:, :3]
    return colors, glows


def _is_red(colors: Floats) -> Flags:
    return np.asarray((colors[:, 0] > 0.1) & (colors[:, 1:].max(axis=1) < 0.15 * colors[:, 0]))


def _saturate(measure: float, full_scale: float, weight: float) -> float:
    """A weight in proportion to `measure`, limited to ±`weight` from `full_scale` on."""
    return weight * float(np.clip(measure / full_scale, -1, 1))
