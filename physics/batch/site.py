"""`Site`: a batch's own copy of a world's fixed ground, and the hulls that meet it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode, BulletWorld

from physics.blueprint import Blueprint
from physics.bullet.mirror import Mirror
from physics.bullet.mirror.staging import StagedBodies
from physics.core.tables import blank_rows
from physics.core.vectors import Vec3
from physics.ground.rays import Search
from physics.ground.triangles import CastFilter, TriangleBatch
from physics.surfaces import Surfaces
from physics.vehicle.hulls import fit_body


def with_room(array: NDArray[Any], count: int) -> NDArray[Any]:
    """The array if it has this many rows, or else a longer copy that ends in zeros."""
    if count <= len(array):
        return array
    longer = np.zeros((count + len(array) // 2, *array.shape[1:]), array.dtype)
    longer[: len(array)].view(np.uint8)[:] = array.view(np.uint8)
    return longer


class Site:
    """The world is read once. Dynamic bodies are left out, and kinematic ones stay as they are."""

    def __init__(self, world: BulletWorld) -> None:
        self.world, self.gravity = world, Vec3(*world.get_gravity())
        self.surfaces = Surfaces(lambda: None)
        self.mirror = Mirror(world, self.surfaces.index)
        self.mirror.sync()
        self.mirror.sort()
        bodies, colliders, tree, _, _ = self.ground = self.mirror.ground
        colliders["is_present"] &= ~bodies["is_dynamic"][colliders["body"]]
        colliders["is_movable"] = tree["has_movable"] = bodies["is_kinematic"] = False
        self.first_hull = len(bodies)

    def read_hull(self, blueprint: Blueprint, has_legs: bool) -> StagedBodies:
        """One body whose hull is in this ground's geometry, for as long as the result is kept."""
        node = BulletRigidBodyNode(blueprint.name)
        fit_body(node, blueprint, has_legs)
        return self.mirror.stage([node])

    def set_hulls(self, first: int, hulls: Sequence[StagedBodies]) -> None:
        """Makes these the bodies from `first_hull + first` on. With no colliders, none is seen."""
        bodies = with_room(self.ground.bodies, self.first_hull + first + len(hulls))
        for index, hull in enumerate(hulls, self.first_hull + first):
            bodies[index] = hull.store.ground.bodies[0]
        self.ground = self.ground._replace(bodies=bodies, geometry=hulls[-1].store.pool.floats)

    def search(self, mask: int) -> Search:
        """For one thread's queries."""
        return Search(self.ground, blank_rows(CastFilter, 1), blank_rows(TriangleBatch, 1), mask)
