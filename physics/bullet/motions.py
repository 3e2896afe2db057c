"""Reads and writes the motion of whatever can move in a Bullet world."""

from collections.abc import Iterator
from struct import Struct
from typing import Any, cast

from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld
from panda3d.core import LQuaternion, LVecBase3, NodePath, PandaNode, TransformState

ASIDE = TransformState.make_pos((0, 0, 1))
VECTORS = (
    Node.get_linear_velocity,
    Node.get_angular_velocity,
    Node.get_total_force,  # applied since the last step
    Node.get_total_torque,
)

COMPONENTS = Struct("10f")
"""A position, a quaternion and a scale. Tuples of them would bring on garbage collections."""


class Motions:
    """The rigid bodies' motion, and the poses of ghosts and characters, at one time."""

    def __init__(self, world: BulletWorld) -> None:
        self.bodies = bodies = movable_bodies(world)
        # The garbage collector stops visiting a tuple of plain values, but not a list of them.
        self._transforms: tuple[TransformState | bytes, ...] = (*map(Node.get_transform, bodies),)
        self._vectors = tuple(tuple(map(read, bodies)) for read in VECTORS)
        self._are_active = tuple(map(Node.is_active, bodies))
        self._rest_times = tuple(map(Node.get_deactivation_time, bodies))
        ghosts = [ghost for ghost in world.get_ghosts() if not ghost.static]
        self._poses = {node: node.get_transform() for node in (*ghosts, *world.get_characters())}

    def poses(self) -> dict[Node, tuple[LVecBase3, LQuaternion]]:
        transforms = zip(self.bodies, map(_composed, self._transforms), strict=True)
        return {
            node: (LVecBase3(each.get_pos()), LQuaternion(each.get_quat()))
            for node, each in transforms
        }

    def shrink(self) -> Iterator[None]:
        """Lets go of the `TransformState`s, since each sweep of Panda3D's cache visits them all."""
        self._transforms = tuple(map(_components, self._transforms))
        yield

    def write(self) -> None:
        """Puts everything back as it was."""
        for node, transform, velocity, spin, force, torque in zip(
            self.bodies, self._transforms, *self._vectors, strict=True
        ):
            is_kinematic = node.kinematic
            node.kinematic = False  # or Bullet would give it the velocity of this jump
            NodePath.any_path(node).set_transform(_composed(transform))
            node.kinematic = is_kinematic
            node.linear_velocity, node.angular_velocity = velocity, spin
            node.clear_forces()
            node.apply_central_force(force)
            node.apply_torque(torque)
        self.round_off()

    def round_off(self) -> None:
        """Drops what Bullet knows beyond this record: the last bits of poses, and stages of sleep.

        Ghosts come last, since one may hang from a body.
        """
        for node, is_active, rest_time in zip(
            self.bodies, self._are_active, self._rest_times, strict=True
        ):
            if node.is_kinematic():
                node.set_kinematic(False)
                node.set_transform_dirty()
                node.set_kinematic(True)
            else:
                node.set_transform_dirty()
            node.set_active(is_active)
            node.set_deactivation_time(rest_time)
        for other, transform in self._poses.items():
            _write_pose(other, transform)


def _components(transform: Any) -> TransformState | bytes:
    """One that was made in another way stays as it is, since it would not come back exactly."""
    if not transform.quat_given() or transform.has_nonzero_shear():
        return cast(TransformState, transform)
    return COMPONENTS.pack(*transform.get_pos(), *transform.get_quat(), *transform.get_scale())


def _composed(transform: TransformState | bytes) -> TransformState:
    if isinstance(transform, TransformState):
        return transform
    numbers = COMPONENTS.unpack(transform)
    position, scale = LVecBase3(*numbers[:3]), LVecBase3(*numbers[7:])
    return TransformState.make_pos_quat_scale(position, LQuaternion(*numbers[3:7]), scale)


def movable_bodies(world: BulletWorld) -> list[Node]:
    return [
        node for node in world.get_rigid_bodies() if not node.is_static() or node.is_kinematic()
    ]


def _write_pose(node: PandaNode, transform: TransformState) -> None:
    """Panda3D tells Bullet of no move that is within rounding, so this goes by a detour."""
    node.set_transform(ASIDE.compose(transform))
    node.set_transform(transform)
