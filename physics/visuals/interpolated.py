"""A node that shows a Bullet body where it was between the last two ticks."""

from __future__ import annotations

import math
from typing import Any

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import (
    LPoint3,
    LQuaternion,
    LVecBase3,
    LVector3,
    NodePath,
    TransformState,
)

from physics.blending import nlerp

WORLD: NodePath[Any] = NodePath()

# How far a tick may carry a body beyond what its speed explains, before it counts as a teleport.
# Bullet pushes overlapping bodies apart by less, and a shorter jump is too small to smear.
TELEPORT_DISTANCE = 0.5  # m
TELEPORT_ANGLE = 0.3  # rad
UNSCALED = LVecBase3(1)

_Motion = tuple[LPoint3, LVector3, LQuaternion, LQuaternion]  # start, displacement, both rotations


class InterpolatedNode:
    """Bullet owns a body's own transform, so what is drawn needs a node of its own.

    `remove_node` empties the NodePath that it is called on, so users are given only copies.
    """

    def __init__(self, body: NodePath[Any], keeps_scale: bool) -> None:
        self.has_jumped = False
        """Whether the last `pose` found the body teleported, and so did not interpolate."""
        self._body, self._node = NodePath(body), NodePath(f"{body.name} visual")
        self.body_node, self._keeps_scale = body.node(), keeps_scale
        self.snap()

    @property
    def node(self) -> NodePath[Any]:
        return NodePath(self._node)

    def body_pose(self) -> TransformState:
        return self._body.get_net_transform()

    def snap(self) -> None:
        """Shows the body where it is, and forgets where it came from."""
        self.show(self.body_pose())

    def show(self, now: TransformState) -> None:
        """Shows it at any pose. The next `pose` takes the way back as a teleport."""
        self._before = self._after = now
        self._motion: _Motion | None = None
        self._scale = LVecBase3(now.get_scale()) if self._keeps_scale else UNSCALED
        self._put(now.get_pos(), now.get_norm_quat())

    def _put(self, position: LPoint3, rotation: LQuaternion) -> None:
        """`set_pos_quat_scale` would first work out the pose that it replaces."""
        pose = TransformState.make_pos_quat_scale(position, rotation, self._scale)
        self._node.set_transform(WORLD, pose)

    def keyframe(self) -> None:
        self._before = self._body.get_net_transform()

    def pose(self, alpha: float, dt: float, is_new_tick: bool) -> None:
        """Shows the body `alpha` of the way through the last tick."""
        now = self._body.get_net_transform()
        if is_new_tick and now != self._before:
            self._after, self._motion = now, self._motion_to(now, dt)
            has_jumped, has_stopped = self._motion is None, False
        else:
            has_jumped, has_stopped = now != self._after, is_new_tick and self._motion is not None
        if has_jumped or has_stopped:
            self.snap()
        elif self._motion:
            start, displacement, first, last = self._motion
            self._put(start + displacement * alpha, nlerp(first, last, alpha))
        self.has_jumped = has_jumped

    def _motion_to(self, after: TransformState, dt: float) -> _Motion | None:
        """The motion since the keyframe, or None if the body was teleported."""
        start, first = self._before.get_pos(), self._before.get_norm_quat()
        displacement, last = after.get_pos() - start, after.get_norm_quat()
        distance, angle = displacement.length(), 2 * math.acos(min(abs(first.dot(last)), 1.0))
        if distance > TELEPORT_DISTANCE or angle > TELEPORT_ANGLE:
            if isinstance(body := self._body.node(), BulletRigidBodyNode):
                distance -= body.linear_velocity.length() * dt
                angle -= body.angular_velocity.length() * dt
            if distance > TELEPORT_DISTANCE or angle > TELEPORT_ANGLE:
                return None
        if self._keeps_scale:
            self._scale = LVecBase3(after.get_scale())
        return LPoint3(start), displacement, LQuaternion(first), LQuaternion(last)
