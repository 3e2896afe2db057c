"""`Site`: the ground of a maneuver, and its bodies in Bullet."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from panda3d.bullet import (
    BulletBoxShape,
    BulletPlaneShape,
    BulletRigidBodyNode,
    BulletShape,
    BulletTriangleMesh,
    BulletTriangleMeshShape,
)
from panda3d.core import NodePath, PTA_int, PTA_LVecBase3f, Vec3

from physics.lab.channels import Floats

CURB_TOP = (60.0, 400.0)  # m across and along: more than any run can leave
ROAD_HALF_WIDTH = 6.0  # m
ROAD_ENDS = 300.0  # m of level road behind the start, and past the end of a profile
SPLIT_SIZE = (200.0, 3000.0)  # m across and along each half of split ground


def _nowhere() -> Floats:
    return np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Site:
    """Endless even ground, unless it is a road or is split. The start is the origin, facing +Y."""

    slope: float = 0.0  # degrees, rising toward +Y
    curb_y: float = 0.0  # m; beyond here the ground is higher by curb_height
    curb_height: float = 0.0
    cones: Floats = field(default_factory=_nowhere)  # (n, 2); they are judged, and never collide
    painted_line: Floats = field(default_factory=_nowhere)
    profile: Floats = field(default_factory=_nowhere)  # (n, 2) y and z of an uneven road
    split_y: float = 0.0  # m; beyond here the ground left of the start is split_surface
    split_surface: str | None = None

    @property
    def road(self) -> Floats:
        """The profile with its level ends."""
        (_, first), (end, last) = self.profile[[0, -1]]
        return np.concatenate([[(-ROAD_ENDS, first)], self.profile, [(end + ROAD_ENDS, last)]])

    def bodies(self, surface: str | None) -> Iterator[BulletRigidBodyNode]:
        if len(self.profile):
            yield _body(_strip(self.road), surface)
        elif self.split_surface:
            for side, way in ((1, 1), (1, -1), (-1, -1), (-1, 1)):
                half = Vec3(*SPLIT_SIZE, 1) / 2
                center = Vec3(side * half.x, self.split_y + way * half.y, -half.z)
                own = self.split_surface if (side, way) == (-1, 1) else surface
                yield _body(BulletBoxShape(half), own, center)
        else:
            yield _body(BulletPlaneShape(Vec3.up(), 0), surface, slope=self.slope)
        if self.curb_height:
            half = Vec3(*CURB_TOP, self.curb_height + 1) / 2
            yield _body(BulletBoxShape(half), surface, Vec3(0, self.curb_y + half.y, half.z - 1))


def _body(
    shape: BulletShape, surface: str | None, position: Vec3 | None = None, slope: float = 0.0
) -> BulletRigidBodyNode:
    node = BulletRigidBodyNode("ground")
    node.add_shape(shape)
    if surface:
        node.set_tag("surface", surface)
    NodePath(node).set_pos_hpr(position or Vec3.zero(), Vec3(0, slope, 0))
    return node


def _strip(road: Floats) -> BulletShape:
    sides = [np.insert(road, 0, x, axis=1) for x in (-ROAD_HALF_WIDTH, ROAD_HALF_WIDTH)]
    points, corners = PTA_LVecBase3f(), PTA_int()
    points.set_data(np.stack(sides, axis=1).astype(np.float32).tobytes())
    quads = 2 * np.arange(len(road) - 1)[:, None] + (0, 1, 3, 0, 3, 2)
    corners.set_data(quads.astype(np.int32).tobytes())
    mesh = BulletTriangleMesh()
    mesh.add_array(points, corners)
    return BulletTriangleMeshShape(mesh, dynamic=False)
