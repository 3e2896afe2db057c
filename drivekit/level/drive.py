"""The drive of a kinematic prop, which follows the clock until something jams it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from panda3d.bullet import BulletPersistentManifold, BulletRigidBodyNode, BulletWorld
from panda3d.core import NodePath, TransformState

BACK_OFF = 0.25  # of its usual speed, at which an overloaded drive reverses
RAMP = 0.25  # of its usual speed, that it then regains in each second


class DriveState(NamedTuple):
    time: float = 0.0  # s, of its last move
    delay: float = 0.0  # s by which it is behind the clock
    rate: float = 1.0  # of its usual speed


class Drive:
    """Bullet gives a kinematic body endless force, which would press a prop into the ground.

    So a drive that meets more than `max_force` backs off and tries again, as a garage door does.
    """

    def __init__(
        self,
        world: BulletWorld,
        body: "NodePath[BulletRigidBodyNode]",
        motion: Callable[[float], TransformState],
        max_force: float,
    ) -> None:
        self.state = DriveState()
        self._world, self._body, self._motion, self._max_force = world, body, motion, max_force

    def move(self, time: float) -> None:
        last, delay, rate = self.state
        dt = max(time - last, 0.0)
        if self._max_force < math.inf and self._resisting_impulse() > self._max_force * dt > 0:
            rate = -math.copysign(BACK_OFF, rate)
        else:
            rate = min(rate + RAMP * dt, 1.0)
        self.state = DriveState(time, delay + (1 - rate) * dt, rate)
        self._body.set_transform(self._motion(time - self.state.delay))

    def _resisting_impulse(self) -> float:
        """What Bullet's contacts gave the body against its velocity, in the last step."""
        node, total = self._body.node(), 0.0
        way = node.linear_velocity.normalized()
        manifolds = self._world.get_manifolds() if way.length() else ()
        for manifold in filter(BulletPersistentManifold.get_num_manifold_points, manifolds):
            if side := (manifold.node1 == node) - (manifold.node0 == node):
                for point in manifold.manifold_points:
                    total += side * point.applied_impulse * point.normal_world_on_b.dot(way)
        return total
