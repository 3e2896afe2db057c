"""Finds open, level ground to start on, by feeling a Bullet world with rays."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from panda3d.bullet import BulletWorld
from panda3d.core import Point3, Vec3

from models.importing.geometry import Geometry
from models.importing.level.terrain import Start
from models.mesh import Floats, area_vectors, unit

_CANDIDATES = 400  # spread over the roads, and as many again over all the ground
_FINALISTS = 24
_MOST_TRIANGLES_SAMPLED = 200_000
_LEVEL = math.cos(math.radians(12))
_STANDABLE = math.cos(math.radians(60))
_RINGS = (1.3, 2.6, 4.0, 6.0, 9.0)  # m; the second holds a car and the fourth a truck
_HEADINGS = 24
_STEP = 2.0  # m between probes along a run
_LONGEST_RUN = 80.0  # m
_LANE = 1.3  # m to each side
_BUMP = 0.2  # m of unevenness between probes that a car takes in its stride
_STEEPEST = 0.25  # rise per run
_BUMPER = 0.4  # m above the ground
_HEADROOM = 3.0  # m
_SKY = 1000.0  # m


@dataclass(frozen=True)
class _Spot:
    point: Point3
    normal: Vec3
    room: float  # m of even ground on every side
    merit: float


def find_open_ground(
    world: BulletWorld, ground: list[Geometry], roads: list[Geometry], water: list[Geometry]
) -> list[Start]:
    """One place with room around it and a long run ahead, on a road if it can be; or none."""
    wet = _Water(water)
    spots = []
    for geometries, bonus in ((roads, 0.5), (ground, 0.0)):
        points = _level_points(geometries)
        if not len(points):
            continue
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        distances = np.linalg.norm(points - middle, axis=1)
        for point, remoteness in zip(points, distances / max(distances.max(), 1), strict=True):
            spot = _examine(world, Point3(*point), bonus - 0.3 * remoteness)
            if spot is not None and not wet.covers(point):
                spots.append(spot)
    finalists = sorted(spots, key=lambda spot: -spot.merit)[:_FINALISTS]
    aimed = sorted((_aim(world, spot) for spot in finalists), key=lambda pair: -pair[0])
    return [start for _, start in aimed[:1]]


def _aim(world: BulletWorld, spot: _Spot) -> tuple[float, Start]:
    """The spot's merit with its longest run counted, and the start that looks down that run."""
    headings = np.linspace(0, 360, _HEADINGS, endpoint=False)
    runs = np.array([_run(world, spot, heading) for heading in headings])
    # The middle of a fan of equal runs points along the road, not at its edge.
    best = np.argmax(4 * runs + np.roll(runs, 1) + np.roll(runs, -1))
    start = Start("Start", (*spot.point,), float(headings[best]))
    return spot.merit + runs[best] / _LONGEST_RUN, start


def ground_under(world: BulletWorld, point: Point3, above: float, below: float) -> Point3 | None:
    """The first thing met from `above` a point to `below` it."""
    hit = world.ray_test_closest(point + Vec3(0, 0, above), point - Vec3(0, 0, below))
    return Point3(hit.hit_pos) if hit.has_hit() else None


def lowest_ground(ground: list[Geometry], lowest: float) -> float:
    """The least height of anything flat enough to stand on, if that is below `lowest`.

    Cliffs and waterfalls may hang far lower, and a fall should not take that long.
    """
    for geometry in ground:
        is_lower = geometry.positions[:, 2] < lowest
        if not is_lower.any():
            continue
        corners = geometry.positions[geometry.triangles[is_lower[geometry.triangles].any(axis=1)]]
        is_flat = np.abs(unit(area_vectors(corners))[:, 2]) > _STANDABLE
        lowest = float(corners[is_flat, :, 2].min(initial=lowest))
    return lowest


def _level_points(geometries: list[Geometry]) -> Floats:
    """Points spread by area over the level triangles, whichever way those face."""
    stride = sum(len(geometry.triangles) for geometry in geometries) // _MOST_TRIANGLES_SAMPLED + 1
    corners = np.concatenate(
        [np.empty((0, 3, 3)), *(g.positions[g.triangles[::stride]] for g in geometries)]
    )
    vectors = area_vectors(corners)
    areas = np.linalg.norm(vectors, axis=1)
    areas *= np.abs(vectors[:, 2]) > _LEVEL * areas
    if not areas.sum() > 0:
        return np.empty((0, 3))
    random = np.random.default_rng(0)
    chosen = corners[random.choice(len(areas), _CANDIDATES, p=areas / areas.sum())]
    points: Floats = np.einsum("ni,nij->nj", random.dirichlet(np.ones(3), _CANDIDATES), chosen)
    return points


def _examine(world: BulletWorld, point: Point3, merit: float) -> _Spot | None:
    """Judges a place, unless a car would not fit there."""
    hit = world.ray_test_closest(point + Vec3(0, 0, _HEADROOM), point - Vec3(0, 0, _BUMP))
    if not hit.has_hit() or hit.hit_pos.z > point.z + _BUMP or hit.hit_normal.z < _LEVEL:
        return None
    point, normal = Point3(hit.hit_pos), Vec3(hit.hit_normal)
    room = 0.0
    for radius in _RINGS:
        around = (_ahead(point, normal, heading, radius) for heading in range(0, 360, 45))
        if any(_step(world, point, goal) is None for goal in around):
            break
        room = radius
    if room < _RINGS[1]:
        return None
    # Under a roof may be a garage, but is more often the inside of a hill or a house.
    is_covered = ground_under(world, point, _SKY, -_HEADROOM) is not None
    slope = math.hypot(normal.x, normal.y)
    return _Spot(point, normal, room, merit + 0.5 * room / _RINGS[-1] - 4 * slope - 2 * is_covered)


def _ahead(point: Point3, normal: Vec3, heading: float, distance: float) -> Point3:
    """The place `distance` along a heading, on the plane through `point`."""
    x, y = -math.sin(math.radians(heading)), math.cos(math.radians(heading))
    return Point3(point + Vec3(x, y, -(normal.x * x + normal.y * y) / normal.z) * distance)


def _step(world: BulletWorld, start: Point3, goal: Point3, give: float = _BUMP) -> Point3 | None:
    """The ground at `goal`, if it is within `give` of that height and nothing is in the way."""
    found = ground_under(world, goal, _HEADROOM, give)
    if found is None or found.z > goal.z + give:
        return None
    lift = Vec3(0, 0, _BUMPER)
    return None if world.ray_test_closest(start + lift, found + lift).has_hit() else found


def _run(world: BulletWorld, spot: _Spot, heading: float) -> float:
    """How far a car could drive straight from a spot."""

    def track(side: float) -> Iterator[Point3]:
        point: Point3 | None = _ahead(spot.point, spot.normal, heading + 90, side)
        while point is not None:
            yield point
            point = _step(world, point, _ahead(point, Vec3.up(), heading, _STEP), _STEEPEST * _STEP)

    lanes = zip(
        range(int(_LONGEST_RUN / _STEP)), track(-_LANE), track(0), track(_LANE), strict=False
    )
    return _STEP * sum(1 for _ in lanes)


class _Water:
    """The boxes around water's triangles, which is near enough to tell what lies under it."""

    def __init__(self, water: list[Geometry]) -> None:
        corners = np.concatenate([np.empty((0, 3, 3)), *(g.positions[g.triangles] for g in water)])
        self._lows, self._highs = corners.min(axis=1), corners.max(axis=1)

    def covers(self, point: Floats) -> bool:
        over = (self._lows[:, :2] <= point[:2]).all(axis=1) & (self._highs >= point).all(axis=1)
        return bool(over.any())
