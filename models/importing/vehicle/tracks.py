"""Finds the belts of a tracked vehicle, and fits road wheels of one radius inside them.

A belt is geometry at ground level that runs unbroken from a side's first wheel to its last, and
rises at the ends. It may be one loop or separate links. Coordinates here are lateral,
longitudinal and up, from the bottom of the wheels, and constants are in wheel radii.
"""

from dataclasses import dataclass, replace

import numpy as np

from models.convex import depths_inside, polygon_area
from models.importing.geometry import moved_points
from models.importing.labels import label_near
from models.importing.vehicle.cylinders import Cylinder
from models.importing.vehicle.frame import preset_frame
from models.importing.vehicle.outlines import convex_outline
from models.importing.vehicle.segmentation import Segmentation
from models.importing.vehicle.wheel_parts import Wheel, assemble_wheels
from models.mesh import Flags, Floats, Integers, area_vectors

FULL_COVERAGE = 0.95  # of the wheelbase, that a belt lies under

_GROUND_BAND = (-0.8, 0.1)  # the heights at which a belt passes under the wheels
_BIN = 0.5  # wider than the gap between two links, and narrower than that between two tires
_MIN_RISE = 0.8  # a belt rises at least this high, and a ramp under a parked car does not
_LINK_HEIGHT = 0.7  # the pads, pins and guide horns of a link on the ground are lower
_SAME_AREA = 0.005  # between the copies of a link
_LINK_SPACING = 2.0  # the most from one link to the next, over a link's length
_SAME_SIZE = 0.15  # between the radii of road wheels
_ABREAST = 0.7  # wheels that are closer than this along the belt are on one axle
_SOLID = 0.7  # of its outline; a belt whose sides cover more is a block
_OUTLINE_CORNERS = 48
_CIRCLE = np.exp(2j * np.pi * np.arange(24) / 24)


@dataclass(frozen=True, eq=False)
class Track:
    """One side's belt, in the file's axes and units."""

    outline: Floats  # (n, 3) points round its outside, in its middle plane
    width: float
    thickness: float
    triangles: Integers  # none if there is no belt, or if it cannot be separated from the body
    rollers: list[Wheel]  # idler, sprocket and return rollers, which spin in place


class TrackFinder:
    """`coverage` is the fraction of the wheelbase under which both sides have a belt."""

    def __init__(self, segments: Segmentation) -> None:
        self._segments, layout = segments, segments.layout
        self._frame = preset_frame(layout, layout.longitudinal, 1.0)
        self._hubs = moved_points(layout.hubs, self._frame)
        self._radius = float(np.median([wheel.radius for wheel in layout.wheels]))
        x = self._hubs[:, 0]
        self._sides = [np.flatnonzero(side * x > 0.5 * self._radius) for side in (-1, 1)]
        self.has_two_sides = sum(map(len, self._sides)) == len(x) and all(
            len(side) and np.ptp(self._hubs[side, 1]) > 2 * _ABREAST * self._radius
            for side in self._sides
        )
        self.coverage = 0.0
        if self.has_two_sides:
            self._points = moved_points(segments.mesh.points, self._frame)
            self._lows, self._highs = segments.components.bounds(self._points)
            self._runs = [self._ground_run(side) for side in self._sides]
            self._belts = [self._belt(run) for run in self._runs]
            self.coverage = min(map(self._coverage, self._sides, self._runs, self._belts))

    def tracked(self) -> tuple[Segmentation, list[Track]]:
        """The model with road wheels that reach the outside of the belts, and the two tracks."""
        segments, body = self._segments, self._segments.body.copy()
        has_belts = self.coverage >= FULL_COVERAGE
        runs = [self._corners(run) if has_belts else None for run in self._runs]
        thickness = max(0.0, *(0.0 if run is None else -run[..., 2].min() for run in runs))
        axles = self._axles()
        road_wheels, tracks = [], []
        for side, run, belt in zip(self._sides, runs, self._belts, strict=True):
            lane = self._lane(side) if run is None else (run[..., 0].min(), run[..., 0].max())
            track = self._track(side, belt & has_belts, lane, thickness)
            is_free = np.ones(len(body), bool)
            is_free[track.triangles] = False
            modeled = {index: segments.wheels[index].only(is_free) for index in side.tolist()}
            rollers = track.rollers + [w for w in modeled.values() if not self._is_road_wheel(w)]
            road_wheels += [self._road_wheel(modeled, axle, lane, thickness) for axle in axles]
            moving = np.concatenate([track.triangles, *(roller.rotating for roller in rollers)])
            body[moving] = False
            tracks.append(replace(track, rollers=rollers))
        layout = replace(segments.layout, wheels=[wheel.cylinder for wheel in road_wheels])
        return replace(segments, layout=layout, wheels=road_wheels, body=body), tracks

    def _corners(self, triangles: Integers) -> Floats:
        return self._points[self._segments.mesh.triangles[triangles]]

    def _in_file_frame(self, points: Floats) -> Floats:
        return moved_points(points, np.asarray(np.linalg.inv(self._frame)))

    def _lane(self, side: Integers) -> tuple[float, float]:
        """The lateral extent of a side's wheels."""
        halves = [self._segments.layout.wheels[index].tire_width / 2 for index in side]
        return (self._hubs[side, 0] - halves).min(), (self._hubs[side, 0] + halves).max()

    def _ground_run(self, side: Integers) -> Integers:
        """The triangles with an edge on the ground in a side's lane, except tires and floors."""
        segments, heights = self._segments, self._points[:, 2] / self._radius
        is_low = (heights > _GROUND_BAND[0]) & (heights < _GROUND_BAND[1])
        is_floor = (self._lows[:, 0] * self._highs[:, 0] < 0) & (self._highs[:, 2] < self._radius)
        chosen = is_low[segments.mesh.triangles].sum(axis=1) >= 2
        chosen &= ~is_floor[segments.components.of_triangle]
        chosen &= ~segments.is_proxy[segments.mesh.part_of_triangle]
        chosen[np.concatenate([wheel.rotating for wheel in segments.wheels])] = False
        triangles, (left, right) = np.flatnonzero(chosen), self._lane(side)
        x = self._corners(triangles)[..., 0]
        margin = 0.5 * self._radius
        in_lane = (x.max(axis=1) > left - margin) & (x.min(axis=1) < right + margin)
        return np.asarray(triangles[in_lane & (x * (left + right) > 0).all(axis=1)])

    def _belt(self, run: Integers) -> Flags:
        """The components of the ground run, and the copies of its links all round the belt."""
        components = self._segments.components
        belt = np.zeros(components.count, bool)
        if not len(run):
            return belt
        belt[components.of_triangle[run]] = True
        x = self._corners(run)[..., 0]
        in_lane = self._is_within(x.min(), x.max()) & (components.areas > 0)
        for wheel in self._segments.wheels:
            in_lane[components.of_triangle[wheel.rotating]] = False
        is_link = in_lane & (belt | (self._highs[:, 2] < _LINK_HEIGHT * self._radius))
        bins = np.rint(np.log(np.where(in_lane, components.areas, 1)) / _SAME_AREA)
        copies = np.flatnonzero(belt | (in_lane & np.isin(bins, bins[is_link, None] + (-1, 0, 1))))
        # A copy must be in the chain, which a spare link on the turret is not.
        spacing = _LINK_SPACING * (self._highs - self._lows)[belt, 1].max()
        middles = (self._lows + self._highs)[copies, 1:] / 2
        chains = label_near(middles, min(spacing, 2 * self._radius))
        belt[copies[np.isin(chains, chains[belt[copies]])]] = True
        return belt

    def _is_within(self, left: float, right: float) -> Flags:
        """Which components lie in a lane, give or take a quarter of its width."""
        margin = (right - left) / 4
        return (self._lows[:, 0] > left - margin) & (self._highs[:, 0] < right + margin)

    def _coverage(self, side: Integers, run: Integers, belt: Flags) -> float:
        if self._highs[belt, 2].max(initial=0) < _MIN_RISE * self._radius:
            return 0.0
        corners, places = self._corners(run), self._hubs[side, 1]
        y = np.where(corners[..., 2] < _GROUND_BAND[1] * self._radius, corners[..., 1], np.nan)
        starts, ends = np.sort(np.nanmin(y, axis=1)), np.sort(np.nanmax(y, axis=1))
        reach = _BIN * self._radius / 2

        def is_covered(middles: Floats) -> Flags:
            return np.searchsorted(starts, middles + reach) > np.searchsorted(ends, middles - reach)

        if is_covered(places).sum() < 2:  # a skirt runs between the wheels, not under them
            return 0.0
        return float(is_covered(np.linspace(places.min(), places.max(), 200)).mean())

    def _track(
        self, side: Integers, belt: Flags, lane: tuple[float, float], thickness: float
    ) -> Track:
        components, in_lane = self._segments.components, self._is_within(*lane)
        hubs = self._hubs[side, 1] + 1j * self._radius
        around_wheels = (hubs[:, None] + (self._radius + thickness) * _CIRCLE).ravel()
        points = self._points[belt[components.of_point]]
        points = points[(points[:, 0] >= lane[0]) & (points[:, 0] <= lane[1])]
        profile = np.vstack([points[:, 1:], around_wheels[:, None].view(float)])
        outline = convex_outline(profile, _OUTLINE_CORNERS)
        triangles = np.flatnonzero(belt[components.of_triangle])
        side_area = np.abs(area_vectors(self._corners(triangles))[:, 0]).sum() / 2
        if not in_lane[belt].all() or side_area > _SOLID * polygon_area(outline):
            triangles = triangles[:0]
        placed = self._in_file_frame(np.insert(outline, 0, np.mean(lane), axis=1))
        rollers = self._rollers(outline, in_lane, belt)
        return Track(placed, float(lane[1] - lane[0]), float(thickness), triangles, rollers)

    def _rollers(self, outline: Floats, in_lane: Flags, belt: Flags) -> list[Wheel]:
        """The wheels inside a belt that are off the ground."""
        segments = self._segments
        cylinders = []
        for cylinder in segments.other_cylinders:
            place = moved_points(cylinder.center, self._frame)[1:]
            own = list(cylinder.components)
            is_inside = depths_inside(outline, place) > 0 and in_lane[own].any()
            is_aligned = abs(cylinder.axis @ segments.layout.lateral) > 0.98
            if is_inside and is_aligned and not belt[own].any():
                cylinders.append(cylinder)
        is_free = segments.body & ~belt[segments.components.of_triangle]
        rollers = assemble_wheels(cylinders, segments.components)[0] if cylinders else []
        return [roller.only(is_free) for roller in rollers if is_free[roller.rotating].any()]

    def _is_road_wheel(self, wheel: Wheel) -> bool:
        """A sprocket or an idler may reach the ground too, but it has another size."""
        return abs(wheel.cylinder.radius / self._radius - 1) < _SAME_SIZE

    def _axles(self) -> list[Integers]:
        """The wheels of both sides, in groups that are abreast."""
        y = self._hubs[:, 1]
        axles: list[list[int]] = []
        for index in np.argsort(y).tolist():
            if not axles or y[index] - y[axles[-1][0]] > _ABREAST * self._radius:
                axles.append([])
            axles[-1].append(index)
        return [np.array(axle) for axle in axles]

    def _road_wheel(
        self, modeled: dict[int, Wheel], axle: Integers, lane: tuple[float, float], thickness: float
    ) -> Wheel:
        """One side's wheels on an axle, as one wheel that is as wide as the belt."""
        own = [i for i in axle.tolist() if i in modeled and self._is_road_wheel(modeled[i])]
        _, y, z = self._hubs[own or axle].mean(axis=0)
        hub = np.array([np.mean(lane), y, z if own else self._radius])
        width, lateral = float(lane[1] - lane[0]), self._segments.layout.lateral
        cylinder = Cylinder(self._in_file_frame(hub), lateral, self._radius + thickness, width)
        if not own:
            return Wheel(cylinder)
        rotating = np.concatenate([modeled[index].rotating for index in own])
        return Wheel(cylinder, rotating, np.concatenate([modeled[i].non_rotating for i in own]))
