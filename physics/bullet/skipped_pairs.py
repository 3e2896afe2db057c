"""Makes Bullet skip pairs of bodies: a chassis with its neighbors, or with its own trailers.

Bullet stores "ignore this pair" on the two bodies when a joint between them is attached to any
world. These joints are in one that is never stepped, where they cost nothing.
"""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletSphericalConstraint, BulletWorld
from panda3d.core import LPoint3f

Joints = dict[Node, dict[Node, BulletSphericalConstraint]]
"""A joint does not keep its bodies alive, and must leave its world before them. The keys do."""

_ORIGIN = LPoint3f.zero()


@cache
def _idle_world() -> BulletWorld:
    return BulletWorld()


def _remove_all(joints: Joints) -> None:
    for others in joints.values():
        for joint in others.values():
            _idle_world().remove(joint)


class SkippedPairs:
    def __init__(self, world: BulletWorld) -> None:
        self._world = world
        self._joints: Joints = {}
        self._exposed: set[Node] = set()  # bodies that may have contacts in pairs now skipped
        weakref.finalize(self, _remove_all, self._joints)

    def _is_skipped(self, first: Any, second: Any) -> bool:
        return second in self._joints.get(first, ()) or first in self._joints.get(second, ())

    def would_collide(self, node: Node, other: Node) -> bool:
        """Whether the world's filter and the user's own joints let these two meet."""
        return self._is_skipped(node, other) or (
            self._world.filter_test(node, other) and node.check_collision_with(other)
        )

    def skip(self, node: Node, others: Iterable[Node]) -> None:
        """From now on, of the pairs that `node` is first in, Bullet skips these and no others."""
        former, joints = self._joints.pop(node, {}), {}
        for other in others:
            joint = former.pop(other, None)
            if joint is None:
                joint = BulletSphericalConstraint(node, other, _ORIGIN, _ORIGIN)
                _idle_world().attach_constraint(joint, True)
                self._exposed.add(node)
            joints[other] = joint
        _remove_all({node: former})
        if joints:
            self._joints[node] = joints

    @contextmanager
    def suspended(self, node: Node) -> Iterator[None]:
        """For a contact test of `node`, which would miss a skipped pair of boxes or spheres."""
        joints = self._joints.get(node, {})
        _remove_all({node: joints})
        try:
            yield
        finally:
            for joint in joints.values():
                _idle_world().attach_constraint(joint, True)

    def clear_stale_contacts(self) -> None:
        """Bullet would go on using those that a pair had when it began to be skipped."""
        if self._exposed:
            for manifold in self._world.get_manifolds():
                has_points = manifold.get_num_manifold_points()
                if has_points and self._is_skipped(manifold.node0, manifold.node1):
                    manifold.clear_manifold()
            self._exposed.clear()
