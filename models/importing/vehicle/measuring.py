"""Measures a model as a vehicle: its axles and the outline of its body, in a preset's frame."""

from dataclasses import dataclass, replace

import numpy as np

from models.importing.geometry import moved_points
from models.importing.vehicle.wheel_finder import Anatomy
from models.mesh import Floats

_STRAY_SHARE = 0.5  # percent of the body's area that may lie outside: aerials and mirrors


@dataclass(frozen=True)
class Axle:
    y: float
    track: float  # 0 for a single wheel
    radius: float
    width: float


@dataclass(frozen=True, eq=False)
class Measures:
    axles: list[Axle]  # from the front
    outline: Floats  # (n, 3) points on the body, without what sticks out thinly
    length: float  # over everything
    missing_wheels: int  # mirror images that the axles have and the model lacks

    @property
    def is_single_track(self) -> bool:
        return not any(axle.track for axle in self.axles)

    @property
    def wheel_count(self) -> int:
        """In the model, which may lack some that the axles have."""
        return len(self.contacts) - self.missing_wheels

    @property
    def wheelbase(self) -> float:
        return self.axles[0].y - self.axles[-1].y

    @property
    def contacts(self) -> Floats:
        """Where each wheel meets the ground, as (x, y)."""
        places = {(side * a.track / 2, a.y) for a in self.axles for side in (-1, 1)}
        return np.array(sorted(places))

    def scaled(self, scale: float) -> "Measures":
        axles = [Axle(*(scale * x for x in (a.y, a.track, a.radius, a.width))) for a in self.axles]
        return replace(self, axles=axles, outline=self.outline * scale, length=self.length * scale)


def measure(anatomy: Anatomy, frame: Floats) -> Measures:
    """The measures in the model's own units, for a `frame` that does not scale."""
    surface, discs = anatomy.surface, anatomy.stance.wheels
    hubs = moved_points(anatomy.stance.hubs, frame)
    wheels = np.column_stack([hubs[:, :2], [(disc.radius, disc.tire_width) for disc in discs]])
    axles = _pair_up(wheels)
    in_body = np.zeros(len(surface.points), bool)
    in_body[surface.triangles[anatomy.body]] = True
    body = moved_points(surface.points[in_body], frame)
    ends = np.concatenate([body[:, 1], wheels[:, 1] + wheels[:, 2], wheels[:, 1] - wheels[:, 2]])
    if len(spread := moved_points(anatomy.body_samples.points, frame)):
        low, high = np.percentile(spread, [_STRAY_SHARE, 100 - _STRAY_SHARE], axis=0)
        low[1], high[1] = -np.inf, np.inf
        body = np.vstack([body, spread])
        slack = 0.01 * np.ptp(ends)
        body = body[((body > low - slack) & (body < high + slack)).all(axis=1)]
    expected = sum(2 if axle.track else 1 for axle in axles)
    return Measures(axles, np.vstack([body, hubs]), float(np.ptp(ends)), expected - len(wheels))


def _pair_up(wheels: Floats) -> list[Axle]:
    """Axles from rows of (x, y, radius, width). Wheels abreast pair up from the outside in."""
    wheels = wheels[np.argsort(-wheels[:, 1])]
    breaks = np.flatnonzero(-np.diff(wheels[:, 1]) > 0.7 * wheels[1:, 2]) + 1
    axles = []
    for abreast in np.split(wheels, breaks):
        waiting = list(abreast[np.argsort(-np.abs(abreast[:, 0]))])
        while waiting:
            wheel = waiting.pop(0)
            opposite = [i for i, other in enumerate(waiting) if other[0] * wheel[0] < 0]
            pair = np.array([wheel, waiting.pop(opposite[0]) if opposite else wheel])
            x, (y, radius, width) = np.abs(pair[:, 0]).mean(), pair[:, 1:].mean(axis=0).tolist()
            track = 2 * float(x) if opposite or x > 0.5 * radius else 0.0
            axles.append(Axle(y, track, radius, width))
    return axles
