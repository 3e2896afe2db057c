"""`Trackside`: a camera that stands beside a recorded path, and pans as the vehicle goes by."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, product

from direct.showbase.ShowBase import ShowBase
from panda3d.core import Point3, Vec3

from drivekit.render.stage import FIELD_OF_VIEW
from physics import Playback, Vehicle
from physics.core.errors import check_kind
from physics.core.vectors import clamp

SHOT_TIMES = 3.0, 8.0  # s: the least and the most that one place is kept
SHOT_LENGTH = 45.0  # m of the path for each place, unless that is passed too quickly
JUMP = 8.0  # m between two points of the path, which only a teleport covers
STAND_BACK = 5.0, 1.3  # m from the path, and vehicle sizes more
HEIGHTS = 0.6, 3.0, 8.0  # m over the vehicle's center; the lowest with a clear view is taken
STATIONS = 0.6, 0.8, 0.4  # how far through a shot the vehicle passes the camera
ELBOW_ROOM = 6.0  # m; from nearer, a post would hide the whole vehicle
SIGHT_LINES = 12
FRAMING = 1.25  # vehicle sizes across the picture's shorter side
NARROWEST = 9.0  # degrees

Path = Sequence[tuple[float, Point3]]


class Trackside:
    """Poses `base.camera` for what `playback` holds now. Call `update` inside `playback.at`.

    It finds a clear view by rays, and keeps away from the points in `obstacles`, for things that
    are drawn but are not in the Bullet world.
    """

    def __init__(
        self, base: ShowBase, playback: Playback, vehicle: Vehicle, obstacles: Iterable[Point3] = ()
    ) -> None:
        check_kind("base", base, ShowBase)
        check_kind("playback", playback, Playback)
        self._shots = _shots(playback.path_of(vehicle))
        self._base, self._vehicle, self._obstacles = base, vehicle, list(obstacles)
        sizes = [high - low for low, high in (unit.blueprint.bounds for unit in vehicle.train)]
        self._size = math.hypot(sum(size.y for size in sizes), max(size.z for size in sizes))
        self._places: dict[int, Point3] = {}

    def update(self, dt: float = 0.0) -> None:
        base, vehicle = self._base, self._vehicle
        if vehicle.is_removed or not self._shots:
            return
        time = vehicle.simulation.time
        number = max(bisect_right(self._shots, time, key=lambda shot: shot[0][0]) - 1, 0)
        if number not in self._places:
            self._places[number] = self._place_for(number)
        centers = [unit.visual.get_pos(base.render) for unit in vehicle.train]
        eye, target = self._places[number], Point3((centers[0] + centers[-1]) / 2)
        base.camera.set_pos(eye)
        base.camera.look_at(target)
        view = 2 * math.degrees(math.atan2(FRAMING * self._size / 2, (target - eye).length()))
        # Halfway to a zoom that fills the picture, so that coming and going still show.
        base.camLens.set_min_fov(clamp(math.sqrt(view * FIELD_OF_VIEW), NARROWEST, FIELD_OF_VIEW))

    def destroy(self) -> None:
        self._base.camLens.set_min_fov(FIELD_OF_VIEW)

    def _place_for(self, number: int) -> Point3:
        """Of places on both sides, low and high, the one that sees the most of the shot."""
        points = [point for _, point in self._shots[number]]
        covered = [0.0, *accumulate((b - a).length() for a, b in pairwise(points))]
        middles = [points[bisect_right(covered, at * covered[-1]) - 1] for at in STATIONS]
        along = points[-1] - points[0]
        along = Vec3(along.xy.normalized(), 0) if along.xy.length() > 1 else Vec3(0.6, 0.8, 0)
        aside = along.cross(Vec3.up()) * (STAND_BACK[0] + STAND_BACK[1] * self._size / 2)
        sides = (1, -1) if number % 2 else (-1, 1)
        choices = product(HEIGHTS, middles, sides)
        places = [middle + aside * side + Vec3(0, 0, z) for z, middle, side in choices]
        samples = points[:: max(len(points) // SIGHT_LINES, 1)]

        def merit(place: Point3) -> int:
            is_clear = all((place - point).length() > self._size * 0.8 for point in points)
            is_clear &= all((place - each).length() > ELBOW_ROOM for each in self._obstacles)
            return is_clear * (1 + sum(self._sees(point, place) for point in samples))

        return max(places, key=merit)

    def _sees(self, point: Point3, place: Point3) -> bool:
        """Whether its wheels show. Vehicles have moved on since, so they are not in the way."""
        simulation = self._vehicle.simulation
        start = point - Vec3(0, 0, self._vehicle.blueprint.body.center_of_mass.z / 2)
        hit = simulation.cast_ray(start, place - start, (place - start).length() + 1.0)
        return hit is None or simulation.group_of(hit[1]) is not None


def _shots(path: Path) -> list[Path]:
    shots, length = [list(path[:1])], 0.0
    for (_, last), (time, point) in pairwise(path):
        step, duration = (point - last).length(), time - shots[-1][0][0]
        length += step
        is_over = duration > SHOT_TIMES[1] or (duration > SHOT_TIMES[0] and length > SHOT_LENGTH)
        if step > JUMP or (is_over and path[-1][0] - time > SHOT_TIMES[0] / 2):
            shots.append([])
            length = 0.0
        shots[-1].append((time, point))
    return [shot for shot in shots if shot]
