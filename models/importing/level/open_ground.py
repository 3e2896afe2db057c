"""Searches a level for a place to start, by casting rays into its Bullet world.

Points are sampled on ground that faces up, and scored by how much that ground looks like a road
and by the room around them. The best few are moved to the middle of their road and aimed along
it, and the length of road ahead decides among them.
"""

import math
from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from panda3d.bullet import BulletClosestHitRayResult as Hit
from panda3d.bullet import BulletWorld
from panda3d.core import Point3, Vec3

from models.importing.geometry import Geometry
from models.importing.labels import label_cells
from models.importing.level.roads import Ground, RoadMap
from models.importing.level.terrain import Start, Terrain
from models.mesh import Floats, area_vectors, unit

_SAMPLES = 4000  # points whose ground is scored as road
_CANDIDATES = 400  # of those: the most road-like, and as many again from anywhere
_FINALISTS = 24
_MAX_TRIANGLES_SAMPLED = 200_000
_LEVEL = math.cos(math.radians(12))
_STANDABLE = math.cos(math.radians(60))
_RINGS = (1.3, 2.6, 4.0, 6.0, 9.0)  # m; the second holds a car and the fourth a truck
_HEADINGS = np.arange(0.0, 360.0, 15.0)  # degrees
_FINE_HEADINGS = np.arange(-40.0, 41.0, 5.0)  # degrees from the best of those
_STEP = 2.0  # m between probes along a run
_MAX_RUN = 80.0  # m
_STEPS_AT_ONCE = 8  # that a walk takes before its ground is scored
_HALF_LANE = 1.3  # m
_SIDE_STEP = 0.5  # m between probes across a road
_MAX_ROAD_WIDTH = 30.0  # m
_STREET_LENGTH = 24.0  # m over which a road keeps its width
_WIDTH_TOLERANCE = 1.5  # m
_MARKING = 1.5  # m; a road continues past this much ground of another color
_ROAD_EDGE = 0.35  # the fall in road score that ends a road
_BUMP = 0.2  # m of unevenness between probes that a car drives over
_MAX_GRADE = 0.25  # rise per run
_BUMPER = 0.4  # m above the ground
_HEADROOM = 3.0  # m
_SKY = 1000.0  # m
_ROOFTOP = 10.0  # m above the low ground, where the penalty for height is full

# The terms that are added to a candidate's road score, each at its largest.
_ROOM_BONUS = 0.5
_WALLED_BONUS = 0.5  # between barriers or houses
_EVEN_WIDTH_BONUS = 0.5  # a strip with two edges, as opposed to a yard or a gap
_RUN_BONUS = 1.0
_REMOTE_PENALTY = 0.3
_HEIGHT_PENALTY = 0.5  # a flat roof is as gray as a road
_COVERED_PENALTY = 3.0  # may be a garage, but is more often the inside of a hill or a house
_SLOPE_PENALTY = 4.0  # times the slope's sine

_DOWN, _OVERHEAD, _LIFT = Vec3.down(), Vec3(0, 0, _HEADROOM), Vec3(0, 0, _BUMPER)

_Walk = Iterator[Sequence[Hit]]
"""For each step, the ground in each lane."""


@dataclass(frozen=True)
class _Candidate:
    point: Point3
    normal: Vec3
    road_score: float
    score: float  # with all other terms so far


def find_open_ground(world: BulletWorld, terrain: Terrain, roads: RoadMap) -> list[Start]:
    """One place with room around it and a long run ahead, on a road if there is one; or none."""
    search = _Search(world, terrain, roads)
    # The back of a single-sided face is invisible, so it is used only if there is nothing else.
    finalists = search.finalists(back_faces=False) or search.finalists(back_faces=True)
    best, starts = -math.inf, []
    for finalist in finalists:
        if finalist.score + _EVEN_WIDTH_BONUS + _RUN_BONUS > best:
            score, start = search.aim(finalist)
            if score > best:
                best, starts = score, [start]
    return starts


def ground_under(world: BulletWorld, point: Point3, above: float, below: float) -> Point3 | None:
    """The first hit of a ray from `above` meters over a point to `below` meters under it."""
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


class _Search:
    def __init__(self, world: BulletWorld, terrain: Terrain, roads: RoadMap) -> None:
        self._world, self._terrain, self._roads = world, terrain, roads
        self._water = _Water(terrain.water)

    def finalists(self, back_faces: bool) -> list[_Candidate]:
        """The best places where a car fits, from the best down."""
        points = _sample_level_ground(self._terrain.grounds, back_faces)
        points = points[points[:, 2] <= self._terrain.ceiling + _BUMP]
        hits = [hit for point in points if (hit := self._ground_at(Point3(*point), _BUMP))]
        if not hits:
            return []
        points = np.array([(*hit.hit_pos,) for hit in hits])
        distances = np.linalg.norm(points - (points.min(axis=0) + points.max(axis=0)) / 2, axis=1)
        heights = points[:, 2] - np.quantile(points[:, 2], 0.1)
        road_scores = self._roads.scores(hits)
        scores = road_scores - _REMOTE_PENALTY * distances / max(distances.max(), 1)
        scores -= _HEIGHT_PENALTY * np.clip(heights / _ROOFTOP, 0, 1)
        most_like_road = np.argsort(-road_scores, kind="stable")[:_CANDIDATES]
        chosen = np.union1d(most_like_road, np.arange(len(hits))[-_CANDIDATES:])
        best: list[_Candidate] = []
        for index in chosen[np.argsort(-scores[chosen], kind="stable")]:
            least = best[_FINALISTS - 1].score if len(best) >= _FINALISTS else -math.inf
            if candidate := self._examine(hits[index], road_scores[index], scores[index], least):
                insort(best, candidate, key=lambda each: -each.score)
        return best[:_FINALISTS]

    def aim(self, candidate: _Candidate) -> tuple[float, Start]:
        """A finalist's full score, and its start: in the middle of its road, looking along it."""
        heading, run = self._longest_run(candidate, _HEADINGS)
        score = candidate.score
        left, right = self._distances_to_edges(candidate, heading)
        if left + right < _MAX_ROAD_WIDTH:
            middle = _ahead(candidate.point, candidate.normal, heading + 90, (left - right) / 2)
            hit = self._ground_at(middle, _BUMP)
            candidate = (hit and self._examine(hit, candidate.road_score, 0.0)) or candidate
            heading, run = self._longest_run(candidate, heading + _FINE_HEADINGS)
            if parallel := self._along_walls(candidate.point, heading):
                along, run_along = self._longest_run(candidate, np.array(parallel))
                heading = along if run_along >= run - 2 * _STEP else heading
            ahead = _ahead(candidate.point, candidate.normal, heading, _STREET_LENGTH / 2)
            width_ahead = sum(self._distances_to_edges(replace(candidate, point=ahead), heading))
            score += _EVEN_WIDTH_BONUS * (abs(width_ahead - left - right) <= _WIDTH_TOLERANCE)
        return score + _RUN_BONUS * run / _MAX_RUN, Start("Start", (*candidate.point,), heading)

    def _examine(
        self, hit: Hit, road_score: float, score: float, least: float = -math.inf
    ) -> _Candidate | None:
        """Adds the terms for a place's surroundings to `score`.

        It gives None if a car does not fit there, or as soon as the score cannot reach `least`.
        """
        point, normal = Point3(hit.hit_pos), Vec3(hit.hit_normal)
        if normal.z < _LEVEL or score + _WALLED_BONUS + _ROOM_BONUS < least:
            return None
        score += _WALLED_BONUS * self._is_walled(point, normal)
        score -= _SLOPE_PENALTY * normal.xy.length() + _COVERED_PENALTY * self._is_covered(point)
        if score + _ROOM_BONUS < least:
            return None
        room = 0.0
        for radius in _RINGS:
            around = (_ahead(point, normal, heading, radius) for heading in range(0, 360, 45))
            if not all(self._step(point, goal, _BUMP) for goal in around):
                break
            room = radius
        if room < _RINGS[1] or self._water.covers(np.array(point)):
            return None
        return _Candidate(point, normal, road_score, score + _ROOM_BONUS * room / _RINGS[-1])

    def _is_covered(self, point: Point3) -> bool:
        above = min(self._terrain.ceiling + _BUMP - point.z, _SKY)
        return above > _HEADROOM and ground_under(self._world, point, above, -_HEADROOM) is not None

    def _is_walled(self, point: Point3, normal: Vec3) -> bool:
        """Whether there are walls on both sides, equally far apart here, ahead and behind."""

        def width(heading: float, distance: float) -> float:
            start, total = _ahead(point, normal, heading, distance), 0.0
            for side in (90, -90):
                end = _ahead(start, normal, heading + side, _MAX_ROAD_WIDTH / 2)
                if not (wall := self._obstacle(start, end)):
                    return math.nan
                total += wall.hit_fraction * _MAX_ROAD_WIDTH / 2
            return math.nan if distance and self._obstacle(point, start) else total

        return any(
            not math.isnan(here := width(heading, 0))
            and abs(width(heading, _STREET_LENGTH / 2) - here) <= _WIDTH_TOLERANCE
            and abs(width(heading, -_STREET_LENGTH / 2) - here) <= _WIDTH_TOLERANCE
            for heading in _HEADINGS[_HEADINGS < 180].tolist()
        )

    def _along_walls(self, point: Point3, heading: float) -> list[float]:
        """The headings of the walls to the left and the right that run nearly that way."""
        headings = []
        for side in (90, -90):
            end = _ahead(point, Vec3.up(), heading + side, _MAX_ROAD_WIDTH / 2)
            if wall := self._obstacle(point, end):
                across = math.degrees(math.atan2(wall.hit_normal.y, wall.hit_normal.x))
                turn = (across - heading + 90) % 180 - 90
                if abs(turn) <= _FINE_HEADINGS.max():
                    headings.append(round(heading + turn, 1))
        return headings

    def _longest_run(self, candidate: _Candidate, among: Floats) -> tuple[float, float]:
        """The heading in which a car could drive farthest on this road, and how far that is."""
        headings = (among % 360).tolist()
        walks: list[_Walk] = []
        for heading in headings:
            lanes = (
                self._walk(_ahead(candidate.point, candidate.normal, heading + 90, side), heading)
                for side in (-_HALF_LANE, 0, _HALF_LANE)
            )
            walks.append(islice(zip(*lanes, strict=False), int(_MAX_RUN / _STEP)))
        runs = self._lengths_on_road(walks, 3, candidate, _STEP)
        # The road's axis is the middle of the widest fan of runs that are about the longest.
        fans = label_cells(runs >= runs.max() - 2 * _STEP)
        best = int(np.median(np.flatnonzero(fans == 1 + np.bincount(fans)[1:].argmax())))
        return headings[best], float(runs[best])

    def _distances_to_edges(self, candidate: _Candidate, heading: float) -> list[float]:
        """To the left and to the right."""
        walks = (self._walk(candidate.point, heading + side, _SIDE_STEP) for side in (90, -90))
        steps = [islice(zip(walk), int(_MAX_ROAD_WIDTH / _SIDE_STEP)) for walk in walks]
        return list(self._lengths_on_road(steps, 1, candidate, _SIDE_STEP))

    def _lengths_on_road(
        self, walks: Sequence[_Walk], lanes: int, start: _Candidate, step: float
    ) -> Floats:
        """How far each walk goes before it leaves the road for longer than a marking.

        The median over the lanes ignores one that lies on a painted line.
        """
        gap = b"\1" * (math.ceil(_MARKING / step) + 1)  # that many True in a row, as bytes
        off_road = dict.fromkeys(walks, b"")  # a flag for each step so far
        while walks:
            taken = [list(islice(walk, _STEPS_AT_ONCE)) for walk in walks]
            scores = self._roads.scores([hit for steps in taken for row in steps for hit in row])
            is_off = np.median(scores.reshape(-1, lanes), axis=1) < start.road_score - _ROAD_EDGE
            parts = np.split(is_off, np.cumsum([len(steps) for steps in taken])[:-1])
            going = []
            for walk, part in zip(walks, parts, strict=True):
                off_road[walk] += part.tobytes()
                if len(part) == _STEPS_AT_ONCE and gap not in off_road[walk]:
                    going.append(walk)
            walks = going
        return np.array([step * (flags + gap).index(gap) for flags in off_road.values()])

    def _walk(self, point: Point3, heading: float, step: float = _STEP) -> Iterator[Hit]:
        """The ground at each step along a heading, until a wall or a drop."""
        stride = _ahead(Point3(0), Vec3.up(), heading, step)
        tolerance = max(_MAX_GRADE * step, _BUMP)
        while hit := self._step(point, Point3(point + stride), tolerance):
            yield hit
            point = hit.hit_pos

    def _step(self, start: Point3, goal: Point3, tolerance: float) -> Hit | None:
        """The ground at `goal`, if nothing is in the way to it."""
        hit = self._ground_at(goal, tolerance)
        return hit if hit and not self._obstacle(start, hit.hit_pos) else None

    def _ground_at(self, point: Point3, tolerance: float) -> Hit | None:
        """The ground within `tolerance` of a point's height, if it has headroom."""
        hit = self._world.ray_test_closest(point + _OVERHEAD, point + _DOWN * tolerance)
        return hit if hit.has_hit() and hit.hit_pos.z <= point.z + tolerance else None

    def _obstacle(self, start: Point3, end: Point3) -> Hit | None:
        """What a bumper would meet between two points on the ground."""
        hit = self._world.ray_test_closest(start + _LIFT, end + _LIFT)
        return hit if hit.has_hit() else None


def _sample_level_ground(grounds: list[Ground], back_faces: bool) -> Floats:
    """Random points on the level triangles that can be seen from above, or on the others.

    Half are spread by area. Half favor small triangles, so that a road on a vast plane is found.
    """
    total = sum(len(ground.geometry.triangles) for ground in grounds)
    stride = total // _MAX_TRIANGLES_SAMPLED + 1
    pieces = [g.geometry.positions[g.geometry.triangles[::stride]] for g in grounds]
    corners, counts = np.concatenate(pieces), [len(piece) for piece in pieces]
    is_double_sided = [g.material is not None and g.material.double_sided for g in grounds]
    vectors = area_vectors(corners)
    areas = np.linalg.norm(vectors, axis=1)
    is_back = (vectors[:, 2] < 0) & ~np.repeat(is_double_sided, counts)
    areas *= (np.abs(vectors[:, 2]) > _LEVEL * areas) & (is_back == back_faces)
    if not areas.sum() > 0:
        return np.empty((0, 3))
    weights = (areas / areas.sum() + np.sqrt(areas) / np.sqrt(areas).sum()) / 2
    random = np.random.default_rng(0)
    chosen = corners[random.choice(len(areas), _SAMPLES, p=weights)]
    points: Floats = np.einsum("ni,nij->nj", random.dirichlet(np.ones(3), _SAMPLES), chosen)
    return points


def _ahead(point: Point3, normal: Vec3, heading: float, distance: float) -> Point3:
    """The place `distance` along a heading, on the plane through `point`."""
    x, y = -math.sin(math.radians(heading)), math.cos(math.radians(heading))
    return point + Vec3(x, y, -(normal.x * x + normal.y * y) / normal.z) * distance


class _Water:
    """Tells whether a point is under water, by the bounding boxes of the water's triangles."""

    def __init__(self, water: list[Geometry]) -> None:
        corners = np.concatenate([np.empty((0, 3, 3)), *(g.positions[g.triangles] for g in water)])
        self._lows, self._highs = corners.min(axis=1), corners.max(axis=1)

    def covers(self, point: Floats) -> bool:
        over = (self._lows[:, :2] <= point[:2]).all(axis=1) & (self._highs >= point).all(axis=1)
        return bool(over.any())
