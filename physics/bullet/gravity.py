"""Passes a change of the world's gravity on to sleeping bodies, which Bullet skips."""

from panda3d.bullet import BulletWorld
from panda3d.core import LVector3


def spread_gravity(world: BulletWorld, former: LVector3) -> None:
    """Wakes each dynamic body that still has the `former` gravity, and gives it the new one."""
    gravity = world.get_gravity()
    for node in world.get_rigid_bodies():
        if not (node.static or node.kinematic) and node.get_gravity() == former:
            node.set_gravity(gravity)
            node.set_active(True)
