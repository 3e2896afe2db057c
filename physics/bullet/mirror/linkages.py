"""Finds the bodies that have joints, and which of them the joints let pass through each other."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletWorld


class Linkages:
    """A linkage is the bodies that are joined, directly or not, with collisions turned off.

    The substeps leave all contacts within one to Bullet.
    """

    def __init__(self, world: BulletWorld, index_of: Callable[[Any], int | None]) -> None:
        self._world, self._index_of = world, index_of
        self.seen: tuple[object, ...] = ()
        self._last: object = None  # held, so that no new joint gets its address

    def update(self, bodies: NDArray[Any], body_count: int) -> None:
        """Compares the count of joints and the last one, since Bullet appends new joints."""
        world: Any = self._world
        count = world.get_num_constraints()
        last = world.get_constraint(count - 1) if count else None
        seen = (count, last.this, body_count) if last else ()
        if seen != self.seen:
            self.seen, self._last = seen, last
            self._number(bodies["linkage"])

    def _number(self, linkages: NDArray[np.int64]) -> None:
        members: dict[int, list[int]] = {}
        for joint in self._world.get_constraints():
            nodes = joint.rigid_body_a, joint.rigid_body_b
            indices = [index for index in map(self._index_of, nodes) if index is not None]
            groups = sorted((members.setdefault(index, [index]) for index in indices), key=len)
            is_new = len(groups) == 2 and groups[0] is not groups[1]
            if is_new and not nodes[0].check_collision_with(nodes[1]):
                groups[1] += groups[0]
                members.update(dict.fromkeys(groups[0], groups[1]))
        linkages[:] = 0
        linkages[list(members)] = [1 + group[0] for group in members.values()]
