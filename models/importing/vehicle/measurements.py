"""Measures a model as a vehicle: its axles and the outline of its body, in a preset's frame."""

from dataclasses import dataclass, replace

import numpy as np

from models.importing.geometry import moved_points
from models.importing.vehicle.segmentation import Segmentation
from models.mesh import Floats

_OUTLIER_PERCENT = 0.5  # percent of the body's area that may lie outside: aerials and mirrors


@dataclass(frozen=True)
class Axle:
    y: float
    track: float  # 0 for a single wheel
    radius: float
    width: float


@dataclass(frozen=True, eq=False)
class Measurements:
    axles: list[Axle]  # from the front
    outline: Floats  # (n, 3) points on the body, without outliers such as aerials
    length: float  # overall
    missing_wheels: int  # added opposite a lone wheel, such as a sidecar's

    @property
    def is_single_track(self) -> bool:
        return not any(axle.track for axle in self.axles)

    @property
    def wheel_count(self) -> int:
        """The wheels in the model, without the added ones."""
        return len(self.contacts) - self.missing_wheels

    @property
    def wheelbase(self) -> float:
        return self.axles[0].y - self.axles[-1].y

    @property
    def contacts(self) -> Floats:
        """Where each wheel meets the ground, as (x, y)."""
        places = {(side * a.track / 2, a.y) for a in self.axles for side in (-1, 1)}
        return np.array(sorted(places))

    def scaled(self, scale: float) -> "Measurements":
        axles = [Axle(*(scale * x for x in (a.y, a.track, a.radius, a.width))) for a in self.axles]
        return replace(self, axles=axles, outline=self.outline * scale, length=self.length * scale)


def measure(segments: Segmentation, frame: Floats) -> Measurements:
    """Measures in the model's own units. `frame` must not scale."""
    mesh, cylinders = segments.mesh, segments.layout.wheels
    hubs = moved_points(segments.layout.hubs, frame)
    wheels = np.column_stack(
        [hubs[:, :2], [(cylinder.radius, cylinder.tire_width) for cylinder in cylinders]]
    )
    axles = _pair_up(wheels)
    in_body = np.zeros(len(mesh.points), bool)
    in_body[mesh.triangles[segments.body]] = True
    body = moved_points(mesh.points[in_body], frame)
    ends = np.concatenate([body[:, 1], wheels[:, 1] + wheels[:, 2], wheels[:, 1] - wheels[:, 2]])
    if len(spread := moved_points(segments.body_samples.points, frame)):
        low, high = np.percentile(spread, [_OUTLIER_PERCENT, 100 - _OUTLIER_PERCENT], axis=0)
        low[1], high[1] = -np.inf, np.inf
        body = np.vstack([body, spread])
        slack = 0.01 * np.ptp(ends)
        body = body[((body > low - slack) & (body < high + slack)).all(axis=1)]
    expected = sum(2 if axle.track else 1 for axle in axles)
    return Measurements(axles, np.vstack([body, hubs]), float(np.ptp(ends)), expected - len(wheels))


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
