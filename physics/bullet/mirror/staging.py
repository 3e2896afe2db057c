"""Mirrors bodies before they join the world, so that another thread can do that work."""

from collections.abc import Iterable

from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld

from physics.bullet.mirror.parents import follow_parent
from physics.bullet.mirror.pool import GeometryPool
from physics.bullet.mirror.proxy import BodyProxy
from physics.bullet.mirror.store import Store


class StagedBodies:
    """Bodies mirrored into a store of their own, which shares only the thread-safe pool."""

    def __init__(self, nodes: Iterable[Node], world: BulletWorld, pool: GeometryPool) -> None:
        self.store = Store(pool)
        self.surface_names = [""]  # by the index that the staged rows hold
        self.bodies = [BodyProxy(node, self.store.add_body()) for node in nodes]
        for body in self.bodies:  # all of them first, since it may resize the shapes they share
            follow_parent(world, body)
        for body in self.bodies:
            body.read_properties(self.store, self._surface_index)
            body.read_pose(self.store)

    def _surface_index(self, name: str) -> int:
        if name not in self.surface_names:
            self.surface_names.append(name)
        return self.surface_names.index(name)
