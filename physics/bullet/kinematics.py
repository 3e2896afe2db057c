"""Spreads the move that a game gives a kinematic body once a frame over that frame's ticks.

Otherwise the first tick would get the whole move and the others none, and the body's velocity
would swing too fast for any tire to follow.

The pose that a body has when `advance` is called belongs to the end of that frame. Each of the
frame's ticks ends between the last frame's end and this one's, so its pose is interpolated between
those two. It is set on the node itself, where both Bullet and the mirror read it. The game's own
pose is put back afterward.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from panda3d.core import LVector3, NodePath, TransformState

from physics.blending import nlerp
from physics.bullet.mirror import Mirror
from physics.bullet.mirror.exchange import TELEPORT_ANGLE, TELEPORT_SPEED
from physics.bullet.mirror.proxy import BodyProxy

WORLD: NodePath[Any] = NodePath()
AT_REST = LVector3.zero()


class _History(NamedTuple):
    """A body at the end of the last frame, in world space."""

    frame_pose: TransformState  # as the game set it
    tick_pose: TransformState  # at the last tick's end, which is up to a tick earlier
    velocity: LVector3  # m a tick


class _Move:
    """One body's way through one frame."""

    def __init__(self, path: NodePath[Any], start: TransformState, end: TransformState) -> None:
        self.path, self._start, self._end = path, start, end
        self._given = self._local = path.get_transform()
        self.pose = end

    def interpolate(self, fraction: float) -> None:
        start, end = self._start, self._end
        position = start.get_pos() + (end.get_pos() - start.get_pos()) * fraction
        self.place(position, nlerp(start.get_norm_quat(), end.get_norm_quat(), fraction))

    def place(self, position: Any, rotation: Any) -> None:
        self.path.set_pos_quat(WORLD, position, rotation)
        self._local, self.pose = self.path.get_transform(), self.path.get_net_transform()

    def is_overridden(self) -> bool:
        """Whether a listener has moved the body since it was last placed."""
        return self.path.get_net_transform() != self.pose

    def undo(self) -> None:
        if self.path.get_transform() == self._local:
            self.path.set_transform(self._given)


class KinematicMotion:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._histories: dict[BodyProxy, _History] = {}
        self._revision = -1  # the mirror's, when the histories were written

    @contextmanager
    def frame(self, length: float, dt: float) -> Iterator[Callable[[float], None]]:
        """Wraps a frame of `length` ticks, with the bodies where the last tick left them.

        It yields a function to call before each tick, with the ticks from the frame's start to
        that tick's end.
        """
        moves, velocities = self._plan(length, dt)

        def go_to(elapsed: float) -> None:
            for body in [body for body, move in moves.items() if move.is_overridden()]:
                moves.pop(body).undo()
            for move in moves.values():
                move.interpolate(min(elapsed / length, 1.0) if length > 0 else 1.0)

        try:
            yield go_to
        finally:
            reached = {body: move.pose for body, move in moves.items() if not move.is_overridden()}
            for move in moves.values():
                move.undo()
            self._histories, self._revision = {}, self._mirror.revision
            for body in self._mirror.kinematic_bodies:
                pose, velocity = body.path.get_net_transform(), velocities.get(body, AT_REST)
                self._histories[body] = _History(pose, reached.get(body, pose), velocity)

    def _plan(
        self, length: float, dt: float
    ) -> tuple[dict[BodyProxy, _Move], dict[BodyProxy, LVector3]]:
        mirror, planned, velocities = self._mirror, [], {}
        histories = self._histories if self._revision == mirror.revision else {}
        for body in mirror.kinematic_bodies:
            pose, last = body.path.get_net_transform(), histories.get(body)
            if last is None:  # it is new, or a bare tick or a restore came between the frames
                known = mirror.last_pose(body)
                last = _History(known, known, AT_REST)
            if pose != last.frame_pose:
                if length <= 0:
                    continue
                velocities[body] = (pose.get_pos() - last.frame_pose.get_pos()) / length
                if _is_teleport(last, pose, length, dt):
                    continue
            elif pose == last.tick_pose:
                continue
            planned.append((body, _Move(body.path, last.frame_pose, pose), last.tick_pose))
        planned.sort(key=lambda plan: plan[1].path.get_num_nodes())  # parents before children
        for _, move, tick_pose in planned:
            move.place(tick_pose.get_pos(), tick_pose.get_norm_quat())
        return {body: move for body, move, _ in planned}, velocities


def _is_teleport(last: _History, pose: TransformState, length: float, dt: float) -> bool:
    """A move that would be a jump in one tick, unless the body was already going that fast."""
    shift = pose.get_pos() - last.frame_pose.get_pos()
    surprise = min(shift.length(), (shift - last.velocity * length).length())
    alignment = abs(pose.get_norm_quat().dot(last.frame_pose.get_norm_quat()))
    return surprise > TELEPORT_SPEED * dt or alignment < math.cos(TELEPORT_ANGLE / 2)
