"""The drive of a kinematic prop, which follows the clock until something jams it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from panda3d.bullet import BulletPersistentManifold, BulletRigidBodyNode, BulletWorld
from panda3d.core import NodePath, TransformState

from physics import Simulation
from physics.bullet.ownership import owner_of

BACK_OFF = 0.25  # of its usual speed, at which an overloaded drive reverses
RAMP = 0.25  # of its usual speed, that it then regains in each second


class DriveState(NamedTuple):
    time: float = 0.0  # s, of its last move
    delay: float = 0.0  # s by which it is behind the clock
    rate: float = 1.0  # of its usual speed
    is_crushing: bool = False


class Drive:
    """A kinematic body has endless force, and passes through a prop that it crushes.

    A drive that meets more than `max_force`, or crushes a prop with less, backs off and tries again
    instead, as a garage door does.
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
        last, delay, rate, was_crushing = self.state
        dt, is_limited = max(time - last, 0.0), self._max_force < math.inf
        is_crushing = is_limited and self._is_crushing()
        if is_crushing and was_crushing:
            pass  # it goes on backing off
        elif is_crushing or (is_limited and self._resisting_impulse() > self._max_force * dt > 0):
            rate = -math.copysign(BACK_OFF, rate)
        else:
            rate = min(rate + RAMP * dt, 1.0)
        self.state = DriveState(time, delay + (1 - rate) * dt, rate, is_crushing)
        self._body.set_transform(self._motion(time - self.state.delay))

    def _is_crushing(self) -> bool:
        simulation = owner_of(self._world)
        return isinstance(simulation, Simulation) and bool(simulation.crushed_by(self._body))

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
