"""Measures a model as a vehicle: its axles and the outline of its body, in a preset's frame."""

from dataclasses import dataclass, replace

import numpy as np

from models.importing.geometry import moved_points
from models.importing.vehicle.outlines import HeightMap
from models.importing.vehicle.rig import Rig
from models.mesh import Floats

_OUTLIER_PERCENT = 0.5  # percent of the body's area that may lie outside: aerials and mirrors
# Over the length. A racing kart is 0.7 wide and 0.15 high, a sports car 0.45 and 0.2, and a city
# car 0.6 and 0.5.
_KART_WIDTH, _KART_HEIGHT = 0.55, 0.25
_KART_WORDS = {"kart", "gokart", "karting"}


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
    length: float  # without a turret's gun
    overall_length: float
    missing_wheels: int  # added opposite a lone wheel, such as a sidecar's
    belt: Floats | None = None  # (n, 3) points round the outside of a track
    turret: Floats | None = None  # (n, 3) points on it, without its gun
    is_kart: bool = False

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
    def width(self) -> float:
        """Across the body or the tires, whichever is wider."""
        over_tires = max(axle.track + axle.width for axle in self.axles)
        return max(2 * float(np.abs(self.outline[:, 0]).max()), over_tires)

    @property
    def contacts(self) -> Floats:
        """Where each wheel meets the ground, as (x, y)."""
        places = {(side * a.track / 2, a.y) for a in self.axles for side in (-1, 1)}
        return np.array(sorted(places))

    def scaled(self, scale: float) -> "Measurements":
        axles = [Axle(*(scale * x for x in (a.y, a.track, a.radius, a.width))) for a in self.axles]
        return replace(
            self,
            axles=axles,
            outline=scale * self.outline,
            length=scale * self.length,
            overall_length=scale * self.overall_length,
            belt=None if self.belt is None else scale * self.belt,
            turret=None if self.turret is None else scale * self.turret,
        )


def measure(rig: Rig, frame: Floats) -> Measurements:
    """Measures in the model's own units. `frame` must not scale."""
    segments = rig.segments
    hubs = moved_points(segments.layout.hubs, frame)
    sizes = [(wheel.radius, wheel.tire_width) for wheel in segments.layout.wheels]
    wheels = np.column_stack([hubs[:, :2], sizes])
    axles = _pair_up(wheels)
    body = moved_points(segments.mesh.vertices(segments.body), frame)
    ends = [body[:, 1], wheels[:, 1] + wheels[:, 2], wheels[:, 1] - wheels[:, 2]]
    belt = turret = None
    if rig.tracks:
        belt = moved_points(rig.tracks[0].outline, frame)
        ends.append(belt[:, 1])
    length = float(np.ptp(np.concatenate(ends)))
    if rig.turret:
        straightened = rig.turret_frame(frame)
        turret = moved_points(rig.turret.core, straightened)
        ends.append(moved_points(segments.mesh.vertices(rig.turret.triangles), straightened)[:, 1])
    if len(samples := moved_points(segments.body_samples.points, frame)):
        low, high = np.percentile(samples, [_OUTLIER_PERCENT, 100 - _OUTLIER_PERCENT], axis=0)
        low[1], high[1] = -np.inf, np.inf
        body, slack = np.vstack([body, samples]), 0.01 * length
        body = body[((body > low - slack) & (body < high + slack)).all(axis=1)]
    missing = sum(2 if axle.track else 1 for axle in axles) - len(wheels)
    overall_length = float(np.ptp(np.concatenate(ends)))
    outline = np.vstack([body, hubs])
    measured = Measurements(axles, outline, length, overall_length, missing, belt, turret)
    is_named = bool(segments.mesh.hinted(_KART_WORDS).any())
    return replace(measured, is_kart=_is_kart(measured, is_named))


def _is_kart(measured: Measurements, is_named: bool) -> bool:
    """Whether it is on four wheels, wide for its length, and low or called a kart."""
    is_wide = measured.width > _KART_WIDTH * measured.length
    if not is_wide or measured.wheel_count != 4 or measured.belt is not None:
        return False
    heights = HeightMap(measured.outline, measured.width / 16).heights
    heights = heights[heights > 0]
    return bool(is_named or (len(heights) and np.median(heights) < _KART_HEIGHT * measured.length))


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
