"""`Site`: a batch's own copy of a world's fixed ground, and the hulls that meet it."""

from collections.abc import Sequence

from panda3d.bullet import BulletRigidBodyNode, BulletWorld

from physics.blueprint import Blueprint
from physics.bullet.mirror import Mirror
from physics.bullet.mirror.staging import StagedBodies
from physics.core.tables import blank_rows
from physics.core.vectors import Vec3
from physics.ground.layout import Body
from physics.ground.rays import Search
from physics.ground.triangles import CastFilter, TriangleBatch
from physics.surfaces import Surfaces
from physics.vehicle.hulls import fit_body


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

    def set_hulls(self, hulls: Sequence[StagedBodies]) -> None:
        """Makes these the bodies from `first_hull` on. They have no colliders, so none is seen."""
        bodies = blank_rows(Body, self.first_hull + len(hulls))
        bodies[: self.first_hull] = self.mirror.ground.bodies
        for index, hull in enumerate(hulls, self.first_hull):
            bodies[index] = hull.store.ground.bodies[0]
        self.ground = self.ground._replace(bodies=bodies, geometry=hulls[-1].store.pool.floats)

    def search(self, mask: int) -> Search:
        """For one thread's queries."""
        return Search(self.ground, blank_rows(CastFilter, 1), blank_rows(TriangleBatch, 1), mask)
