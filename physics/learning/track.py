"""`Track`: a center line with a width, and the ground that it is driven on."""

import math
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d.bullet import (
    BulletPlaneShape,
    BulletRigidBodyNode,
    BulletTriangleMesh,
    BulletTriangleMeshShape,
    BulletWorld,
)

from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_number
from physics.core.units import GRAVITY
from physics.lab.line import Line

Floats = NDArray[np.float64]

WIDTH, WIDTHS = 12.0, (0.1, 1000.0)  # m
SPACING = 0.5  # m between stations, at most
MAX_LENGTH = 1e6  # m
WALL_HEIGHT, PANEL_STATIONS = 2.0, 6  # m; stations that one flat panel of a wall spans
MEAN_RADIUS = 100.0  # m, of a random track about its middle
LOBES = np.arange(2, 8)  # the harmonics of that radius
WAVINESS = 0.3  # the spread of a harmonic's amplitude, times its number
TIGHTEST, NEAREST = 14.0, 35.0  # m: the least radius of a bend, and distance from the middle


class Track:
    """`line` is a `physics.lab.Line`, or the (x, y) or (x, y, z) points of a closed one.

    `world` holds the ground. Without one, the track is flat and has a wall on each side.
    """

    def __init__(
        self, line: Line | ArrayLike, width: float = WIDTH, world: BulletWorld | None = None
    ) -> None:
        self.width = checked_number("width", width, WIDTHS, "m")
        self.line = line if isinstance(line, Line) else Line(line, closed=True)
        self.length, self.closed = self.line.length, self.line.closed
        if self.length > MAX_LENGTH:
            raise InputError(f"A track can be {MAX_LENGTH:,.0f} m long at most. Is it in meters?")
        count = math.ceil(self.length / SPACING)
        self._spacing, distances = self.length / count, np.linspace(0, self.length, count + 1)
        x, y = (np.interp(distances, self.line.distances, axis) for axis in self.line.points.T)
        self._points = x + 1j * y
        steps = np.diff(self._points)
        steps = np.pad(steps, 1, "wrap") if self.closed else np.pad(steps, 1, "edge")
        self._tangents = np.exp(1j * np.angle(steps[:-1] + steps[1:]))
        self._heights = np.zeros(count + 1) if world is None else _heights(line, distances)
        self.world = self._walled_world() if world is None else world
        check_kind("world", self.world, BulletWorld)

    @classmethod
    def random(cls, seed: int | np.random.Generator | None = None, width: float = WIDTH) -> Self:
        """A lap of about 700 m, either way round, whose radius is a sum of random harmonics."""
        random, angles = np.random.default_rng(seed), np.linspace(0, math.tau, 720, endpoint=False)
        checked_number("A random track's width", width, (WIDTHS[0], 2 * TIGHTEST), "m")
        while True:
            sizes = random.normal(0, WAVINESS / LOBES)
            phases = random.uniform(0, math.tau, len(LOBES))
            radii = MEAN_RADIUS * (1 + np.cos(np.outer(angles, LOBES) + phases) @ sizes)
            points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
            line = Line(points[:: random.choice([-1, 1])], closed=True)
            if radii.min() > NEAREST and np.abs(line.curvatures).max() < 1 / TIGHTEST:
                return cls(line, width)

    def edges(self) -> Floats:
        """Points along the left and the right side, shaped (2, points, 2)."""
        stations = [*range(0, len(self._points) - 1, PANEL_STATIONS), -1]
        across = 0.5j * self.width * self._tangents[stations]
        sides = self._points[stations] + np.array([across, -across])
        return np.stack([sides.real, sides.imag], axis=-1)

    def poses(self, distances: ArrayLike) -> tuple[Floats, Floats]:
        """Positions and headings at these distances along the line, as `reset` takes them."""
        stations = self._stations(np.asarray(distances, float))
        points, headings = self._points[stations], np.angle(self._tangents[stations] / 1j, deg=True)
        return np.stack([points.real, points.imag, self._heights[stations]], axis=-1), headings

    def tangents(self, distances: Floats) -> NDArray[np.complex128]:
        """The line's unit directions, as x + iy."""
        tangents: NDArray[np.complex128] = self._tangents[self._stations(distances)]
        return tangents

    def nearest(self, positions: Floats) -> Floats:
        """How far along the line each position is, wherever it was before."""
        return np.array([self.line.nearest(x, y) for x, y in positions[:, :2].tolist()])

    def locate(self, positions: Floats, near: Floats) -> tuple[Floats, Floats]:
        """Distances along the line, which count on from lap to lap, and offsets to its right.

        It starts from `near`, and projects on the tangent until it is at the nearest station.
        """
        places, distances = positions[:, 0] + 1j * positions[:, 1], near
        for _ in range(round(self.width / SPACING) + 3):
            stations = self._stations(distances)
            local = (places - self._points[stations]) * self._tangents[stations].conj()
            laps = np.rint((distances - stations * self._spacing) / self.length) * self.closed
            before = distances
            distances = laps * self.length + stations * self._spacing + local.real
            if np.abs(distances - before).max() < self._spacing:
                break
        return distances, -local.imag

    def _stations(self, distances: Floats) -> NDArray[np.intp]:
        stations, last = np.rint(distances / self._spacing).astype(np.intp), len(self._points) - 1
        return stations % last if self.closed else stations.clip(0, last)

    def _walled_world(self) -> BulletWorld:
        mesh, world = BulletTriangleMesh(), BulletWorld()
        world.set_gravity((0, 0, -GRAVITY))
        for side in self.edges().tolist():
            for (ax, ay), (bx, by) in pairwise(side):
                mesh.add_triangle((ax, ay, 0), (bx, by, 0), (bx, by, WALL_HEIGHT))
                mesh.add_triangle((ax, ay, 0), (bx, by, WALL_HEIGHT), (ax, ay, WALL_HEIGHT))
        walls = BulletTriangleMeshShape(mesh, dynamic=False)
        for name, shape in (("ground", BulletPlaneShape((0, 0, 1), 0)), ("walls", walls)):
            node = BulletRigidBodyNode(name)
            node.add_shape(shape)
            world.attach(node)
        return world


def _heights(line: Any, distances: Floats) -> Floats:
    """They only say which floor to start on, so a line without any is at 0."""
    points = np.zeros((1, 2)) if isinstance(line, Line) else np.asarray(line, float)
    if points.shape[1] < 3:
        return np.zeros(len(distances))
    points = np.concatenate([points, points[:1]])
    along = np.cumsum([0, *np.hypot(*np.diff(points[:, :2], axis=0).T)])
    heights: Floats = np.interp(distances, along, points[:, 2])
    return heights
