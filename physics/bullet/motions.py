"""Reads and writes the motion of whatever can move in a Bullet world."""

from typing import NamedTuple

from panda3d.bullet import BulletRigidBodyNode, BulletWorld
from panda3d.core import LVector3, NodePath, PandaNode, TransformState

ASIDE = TransformState.make_pos((0, 0, 1))


class BodyMotion(NamedTuple):
    transform: TransformState
    velocity: LVector3
    angular_velocity: LVector3
    force: LVector3  # applied since the last step
    torque: LVector3
    is_active: bool
    deactivation_time: float


class Motions:
    """The rigid bodies' motion, and the poses of ghosts and characters, at one time."""

    def __init__(self, world: BulletWorld) -> None:
        self._bodies = {node: _read_motion(node) for node in movable_bodies(world)}
        ghosts = [ghost for ghost in world.get_ghosts() if not ghost.static]
        self._poses = {node: node.get_transform() for node in (*ghosts, *world.get_characters())}

    def write(self) -> None:
        """Ghosts come last, since one may hang from a body."""
        for body, motion in self._bodies.items():
            _write_motion(body, motion)
        for node, transform in self._poses.items():
            _write_pose(node, transform)


def movable_bodies(world: BulletWorld) -> list[BulletRigidBodyNode]:
    return [node for node in world.get_rigid_bodies() if node.kinematic or not node.static]


def _read_motion(node: BulletRigidBodyNode) -> BodyMotion:
    return BodyMotion(
        node.get_transform(),
        node.get_linear_velocity(),
        node.get_angular_velocity(),
        node.get_total_force(),
        node.get_total_torque(),
        node.active,
        node.deactivation_time,
    )


def _write_motion(node: BulletRigidBodyNode, motion: BodyMotion) -> None:
    is_kinematic = node.kinematic
    node.kinematic = False  # or Bullet would give it the velocity of this jump
    NodePath.any_path(node).set_transform(motion.transform)
    node.set_transform_dirty()
    node.kinematic = is_kinematic
    node.linear_velocity, node.angular_velocity = motion.velocity, motion.angular_velocity
    node.clear_forces()
    node.apply_central_force(motion.force)
    node.apply_torque(motion.torque)
    node.set_active(motion.is_active)
    node.deactivation_time = motion.deactivation_time


def _write_pose(node: PandaNode, transform: TransformState) -> None:
    """Panda3D tells Bullet of no move that is within rounding, so this goes by a detour."""
    node.set_transform(ASIDE.compose(transform))
    node.set_transform(transform)
