"""A node that shows a Bullet body where it was between the last two ticks."""

from __future__ import annotations

import math
from typing import Any

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import LQuaternion, NodePath, TransformState

WORLD: NodePath[Any] = NodePath()

# How far a tick may carry a body beyond what its speed explains, before it counts as a teleport.
# Bullet pushes overlapping bodies apart by less, and a shorter jump is too small to smear.
LEAP_DISTANCE = 0.5  # m
LEAP_ANGLE = 0.3  # rad


class Twin:
    """Bullet owns a body's own transform, so what is drawn needs a node of its own."""

    def __init__(self, body: NodePath[Any], keeps_scale: bool) -> None:
        self.body, self.node = body, NodePath(f"{body.name} visual")
        self._keeps_scale = keeps_scale
        self._shown: TransformState | None = None
        self.snap()

    def snap(self) -> None:
        """Shows the body where it is, and forgets where it came from."""
        self._before = self._after = self.body.get_net_transform()
        self._show_still()

    def keyframe(self) -> None:
        self._before = self.body.get_net_transform()

    def pose(self, share: float, dt: float, is_new_tick: bool) -> bool:
        """Returns whether the body has jumped, in which case it is shown where it landed."""
        now = self.body.get_net_transform()
        if is_new_tick:
            self._after = now
        if now != self._after or (is_new_tick and now != self._before and self._has_leaped(dt)):
            self.snap()
            return True
        if now == self._before:
            self._show_still()
            return False
        start, first, last = self._before.get_pos(), self._before.get_quat(), now.get_quat()
        # A rotation has two quaternions, of which the nearer gives the short way round.
        turn = LQuaternion(first * (1 - share) + last * math.copysign(share, first.dot(last)))
        turn.normalize()
        self._show(start + (now.get_pos() - start) * share, turn)
        self._shown = None
        return False

    def _show_still(self) -> None:
        if self._shown is None or self._shown != self._after:
            self._shown = self._after
            self._show(self._after.get_pos(), self._after.get_norm_quat())

    def _show(self, position: Any, turn: LQuaternion) -> None:
        scale = self._after.get_scale() if self._keeps_scale else (1, 1, 1)
        self.node.set_pos_quat_scale(WORLD, position, turn, scale)

    def _has_leaped(self, dt: float) -> bool:
        before, after, body = self._before, self._after, self.body.node()
        distance = (after.get_pos() - before.get_pos()).length()
        angle = 2 * math.acos(min(abs(after.get_norm_quat().dot(before.get_norm_quat())), 1.0))
        if distance < LEAP_DISTANCE and angle < LEAP_ANGLE:
            return False
        if isinstance(body, BulletRigidBodyNode):
            distance -= body.linear_velocity.length() * dt
            angle -= body.angular_velocity.length() * dt
        return distance > LEAP_DISTANCE or angle > LEAP_ANGLE
