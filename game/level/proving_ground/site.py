"""The one description of the proving ground, from which both picture and collision are made."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from panda3d.core import Point3, TransformState, Vec3

from drivekit.level.level import Area
from game.level.courses import Course, ScoredLevel, Zone
from game.level.proving_ground.grounds import GRASS, Ground
from models.mesh import Floats, Mesh, rotation
from models.scenery.lettering import Lettering
from models.scenery.nature import Plant, scatter

PAINT_LIFT = 0.006  # m above what it is painted on, so that the two do not flicker
ROAD_STRETCH = 1.4  # how much longer letters are on a level road, where a driver sees them slanted


class Rectangle(NamedTuple):
    left: float
    near: float
    right: float
    far: float

    def without(self, hole: "Rectangle") -> list["Rectangle"]:
        """Up to four rectangles that cover what `hole` leaves of this one."""
        is_beside = hole.left >= self.right or hole.right <= self.left
        if is_beside or hole.near >= self.far or hole.far <= self.near:
            return [self]
        left, right = max(self.left, hole.left), min(self.right, hole.right)
        near, far = max(self.near, hole.near), min(self.far, hole.far)
        pieces = (
            Rectangle(self.left, self.near, self.right, near),
            Rectangle(self.left, far, self.right, self.far),
            Rectangle(self.left, near, left, far),
            Rectangle(right, near, self.right, far),
        )
        return [piece for piece in pieces if piece.left < piece.right and piece.near < piece.far]


class Grove(NamedTuple):
    """Copies of one plant, in the order of their places."""

    places: Floats
    near: Mesh
    distant: Mesh


@dataclass(eq=False)
class Site:
    """Everything that stands still, gathered in world space."""

    level: ScoredLevel
    land: Rectangle
    # Later patches replace what is under them, so no ground lies on other ground. None is a hole.
    patches: list[tuple[Rectangle, Ground | None]] = field(default_factory=list)
    clearings: list[Rectangle] = field(default_factory=list)  # where no tree may grow
    solids: dict[Ground, list[Mesh]] = field(default_factory=lambda: defaultdict(list))
    details: dict[Ground, list[Mesh]] = field(default_factory=lambda: defaultdict(list))
    heightfields: dict[Ground, list[Mesh]] = field(default_factory=lambda: defaultdict(list))
    fixtures: list[Mesh] = field(default_factory=list)  # solid, with no texture and no surface
    groves: list[Grove] = field(default_factory=list)  # their near meshes are fixtures too
    stand_ins: dict[Mesh, Mesh] = field(default_factory=dict)  # drawn in place of distant meshes
    markings: list[Mesh] = field(default_factory=list)
    letterings: list[Lettering] = field(default_factory=list)

    def flat_ground(self) -> list[tuple[Rectangle, Ground]]:
        """The land at height 0, as rectangles that do not overlap."""
        pieces = [(self.land, GRASS)]
        for patch, ground in self.patches:
            pieces = [(rest, kind) for piece, kind in pieces for rest in piece.without(patch)]
            if ground is not None:
                pieces.append((patch, ground))
        return pieces


@dataclass(frozen=True)
class Plot:
    """A part of the site with axes of its own, in which one drives along +Y.

    Only a plot that is turned by whole right angles can pave.
    """

    site: Site
    x: float
    y: float
    heading: float = 0.0

    @cached_property
    def _turn(self) -> Floats:
        # Rounding makes right angles exact, so that neighboring patches meet.
        return rotation(self.heading).round(6)

    def point(self, x: float, y: float, z: float = 0.0) -> tuple[float, float, float]:
        east, north, up = (np.array([x, y, z]) @ self._turn + (self.x, self.y, 0)).tolist()
        return east, north, up

    def pose(self, x: float, y: float, z: float, pitch: float = 0.0) -> TransformState:
        return TransformState.make_pos_hpr(
            Point3(*self.point(x, y, z)), Vec3(self.heading, pitch, 0)
        )

    def at(self, x: float, y: float = 0.0, heading: float = 0.0) -> "Plot":
        return Plot(self.site, *self.point(x, y)[:2], self.heading + heading)

    def place(self, mesh: Mesh) -> Mesh:
        return (mesh.transformed(self._turn) if self.heading else mesh).moved(self.x, self.y)

    def start(self, name: str, x: float = 0.0, y: float = 0.0) -> None:
        self.site.level.areas.append(Area(name, self.point(x, y), self.heading))

    def zone(self, patch: Rectangle) -> Zone:
        return Zone(self.x, self.y, self.heading, patch)

    def score(self, course: Course) -> None:
        self.site.level.courses.append(course)

    def clear(self, patch: Rectangle) -> None:
        self.site.clearings.append(self._on_site(patch))

    def pave(self, patch: Rectangle, ground: Ground) -> None:
        self.site.patches.append((self._on_site(patch), ground))
        self.clear(patch)

    def dig(self, patch: Rectangle) -> None:
        """Take the flat ground away, for something else to fill the hole."""
        self.site.patches.append((self._on_site(patch), None))

    def _on_site(self, patch: Rectangle) -> Rectangle:
        corners = np.array([self.point(*patch[:2]), self.point(*patch[2:])])[:, :2].round(6)
        return Rectangle(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    def solid(self, mesh: Mesh, ground: Ground, distant: Mesh | None = None) -> None:
        """Something to drive on, with the ground's grip and texture and the mesh's colors."""
        self.site.solids[ground].append(self._place_both(mesh, distant))

    def heightfield(self, mesh: Mesh, ground: Ground, distant: Mesh) -> None:
        """The picture of ground that has a body of its own."""
        self.site.heightfields[ground].append(self._place_both(mesh, distant))

    def _place_both(self, mesh: Mesh, distant: Mesh | None) -> Mesh:
        placed = self.place(mesh)
        if distant:
            self.site.stand_ins[placed] = self.place(distant)
        return placed

    def plant(self, plant: Plant, places: Floats, random: np.random.Generator) -> None:
        """A solid copy at each of the (n, 3) places."""
        distant = scatter(plant.distant, places, deepcopy(random))
        self.fixture(scatter(plant.near, places, random))
        on_site = places @ self._turn + (self.x, self.y, 0)
        self.site.groves.append(Grove(on_site, self.site.fixtures[-1], self.place(distant)))

    def detail(self, mesh: Mesh, ground: Ground) -> None:
        """A solid so low that it need not be drawn from far away."""
        self.site.details[ground].append(self.place(mesh))

    def fixture(self, mesh: Mesh) -> None:
        self.site.fixtures.append(self.place(mesh))

    def paint(self, mesh: Mesh) -> None:
        self.site.markings.append(self.place(mesh.moved(z=PAINT_LIFT)))

    def write(self, line: Lettering, x: float, y: float, z: float = 0, pitch: float = 0) -> None:
        """Put lettering on a face that is tilted up by `pitch`: 0 is a road and 90 a sign."""
        cards = self.place(on_face(line, pitch).cards.moved(x, y, z))
        self.site.letterings.append(replace(line, cards=cards))


def on_face(line: Lettering, pitch: float) -> Lettering:
    """The line just clear of a face through the origin that is tilted up by `pitch`."""
    stretch, tilt = 1 + ROAD_STRETCH * max(1 - pitch / 30, 0), rotation(pitch=pitch)
    slanted = line.cards.transformed(np.diag([1, stretch, 1]) @ tilt)
    return replace(line, cards=slanted.moved(*2 * PAINT_LIFT * tilt[2]))
