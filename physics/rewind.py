"""`Rewind`: records the last seconds of a simulation, to play backward and to resume from."""

import gc
import math
from bisect import bisect_left
from collections import deque
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import (
    LQuaternion,
    NodePath,
    PTA_LVecBase3f,
    PTA_LVecBase4f,
    TransformState,
)

from physics.bullet.motions import Motions, movable_bodies
from physics.core.errors import check_kind
from physics.core.fields import checked_number
from physics.keyframes import (
    SAME_TIME,
    Pose,
    pose_between,
    read_wheels,
    wheels_between,
    write_wheels,
)
from physics.simulation import Simulation
from physics.snapshot import Snapshot, audit

SNAPSHOT_INTERVAL = 0.5  # s between the snapshots that a run can resume from
KEYFRAME_INTERVAL = 0.05  # s between the keyframes that are shown while rewinding


class _Poses:
    """Keeps no `TransformState`s, since Panda3D's sweeps of its cache visit each of those."""

    def __init__(self, bodies: list[BulletRigidBodyNode]) -> None:
        transforms: Any = list(map(BulletRigidBodyNode.get_transform, bodies))
        self._bodies = bodies
        self._positions: Any = PTA_LVecBase3f(list(map(TransformState.get_pos, transforms)))
        rotations: Any = list(map(TransformState.get_quat, transforms))
        self._rotations: Any = PTA_LVecBase4f(rotations)

    def poses(self) -> dict[BulletRigidBodyNode, Pose]:
        poses = zip(self._positions, map(LQuaternion, self._rotations), strict=True)
        return dict(zip(self._bodies, poses, strict=True))


class _Keyframe(NamedTuple):
    """The poses of the bodies and wheels at one time: enough to draw it, but not to resume."""

    time: float
    bodies: _Poses | Motions
    wheels: NDArray[np.float32]


class _AuditedSnapshot(Snapshot):
    """One whose audit was done a tick earlier, so that two ticks share the work."""

    def _audit(self) -> None:
        pass


class _Segment(NamedTuple):
    """A snapshot, and the keyframes up to the next one."""

    start: Snapshot
    keyframes: list[_Keyframe]


class Rewind:
    """Keeps the last `seconds` from now on. Do not tick between `go_back` and `resume`."""

    def __init__(self, sim: Simulation, seconds: float = 30.0) -> None:
        check_kind("sim", sim, Simulation)
        seconds = checked_number("seconds", seconds, (SNAPSHOT_INTERVAL, 600), "s")
        self._sim = sim
        self._segments: deque[_Segment] = deque(maxlen=math.ceil(seconds / SNAPSHOT_INTERVAL) + 1)
        self._oldest: _Segment | None = None  # held, so that a quiet tick pays for freeing it
        self._shown_time: float | None = None
        self._restart()
        sim.after_tick.keep(self._record)
        sim.on_restore.keep(self._notice_restore)

    @property
    def is_rewinding(self) -> bool:
        return self._shown_time is not None

    @property
    def time(self) -> float:
        """The moment that the bodies show."""
        return self._sim.time if self._shown_time is None else self._shown_time

    @property
    def earliest(self) -> float:
        return self._segments[0].start.time

    @property
    def resume_time(self) -> float:
        """Where `resume` would go on from: the last snapshot that is not after `time`."""
        return self._segments[-1].start.time

    def go_back(self, seconds: float) -> None:
        """Shows an earlier moment, or the earliest. What came after it is lost."""
        seconds = checked_number("seconds", seconds, (0, math.inf), "s")
        self._sim.between_ticks(partial(self._go_back, seconds))

    def resume(self) -> None:
        """Ends the rewind. Ticks then go on from `resume_time`."""
        self._sim.between_ticks(self._resume)

    def clear(self) -> None:
        """Makes the present the earliest moment."""
        self._sim.between_ticks(self._restart)

    def stop(self) -> None:
        """Records no more."""
        self._sim.after_tick.remove(self._record)
        self._sim.on_restore.remove(self._notice_restore)

    def _go_back(self, seconds: float) -> None:
        self._notice_restore()
        time = max(self.time - seconds, self.earliest)
        segments, needs_restoring = self._segments, not self.is_rewinding
        if needs_restoring:
            segments[-1].keyframes.append(self._keyframe())
        while segments[-1].start.time > time + SAME_TIME:
            later = segments.pop()
            segments[-1].keyframes.append(later.keyframes[0])
            needs_restoring = True
        if needs_restoring:
            self._restore(exact=False)
        self._shown_time = time
        keyframes = segments[-1].keyframes
        index = bisect_left(
            keyframes, time, 1, len(keyframes) - 1, key=lambda keyframe: keyframe.time
        )
        self._show(keyframes[index - 1], keyframes[index], time)
        if needs_restoring:
            self._sim.on_restore()

    def _resume(self) -> None:
        self._notice_restore()
        if self.is_rewinding:
            self._restore(exact=True)
            del self._segments[-1].keyframes[1:]
            self._shown_time = None
            self._sim.on_restore()

    def _restart(self) -> None:
        segment = self._new_segment(Snapshot)
        self._segments.clear()
        self._segments.append(segment)
        self._shown_time, self._restores = None, self._sim.runtime.restores

    def _record(self) -> None:
        if self.is_rewinding:  # a tick ran from the shown poses, so they are now the present
            self._restart()
        time, segment = self._sim.time + SAME_TIME, self._segments[-1]
        # On the clock's own grid, so that the replay of any other snapshot meets the same ones.
        due = ((segment.start.time + SAME_TIME) // SNAPSHOT_INTERVAL + 1) * SNAPSHOT_INTERVAL
        if time >= due:
            self._add_segment()
        elif time >= segment.keyframes[-1].time + KEYFRAME_INTERVAL:
            segment.keyframes.append(self._keyframe())
        elif len(segment.keyframes) > 1:  # the tick after a snapshot is slow enough
            segment.start.shrink(steps=1)
            self._oldest = None
        if time < due <= time + self._sim.dt:
            audit(self._sim, segment.start.is_exact)

    def _add_segment(self) -> None:
        """This is the longest tick, so it leaves any garbage collection to the next."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            self._segments[-1].start.shrink(steps=None)  # what is left, if ticks are very long
            self._oldest = self._segments[0]
            self._segments.append(self._new_segment(_AuditedSnapshot))
        finally:
            if was_collecting:
                gc.enable()

    def _new_segment(self, kind: type[Snapshot]) -> _Segment:
        start = kind(self._sim, exact=True)
        self._bodies = start.motions.bodies
        return _Segment(start, [self._keyframe(start.motions)])

    def _restore(self, exact: bool) -> None:
        self._segments[-1].start.put_back(exact)
        self._bodies, self._restores = movable_bodies(self._sim.world), self._sim.runtime.restores

    def _notice_restore(self) -> None:
        """Drops the history if something else has restored a snapshot."""
        if self._restores != self._sim.runtime.restores:
            self._restart()

    def _keyframe(self, bodies: Motions | None = None) -> _Keyframe:
        wheels = read_wheels(self._sim.runtime.wheel_columns())
        return _Keyframe(self._sim.time, bodies or _Poses(self._bodies), wheels)

    def _show(self, before: _Keyframe, after: _Keyframe, time: float) -> None:
        duration = after.time - before.time
        alpha = min(max((time - before.time) / duration, 0.0), 1.0) if duration else 0.0
        lasts = after.bodies.poses()
        for node, first in before.bodies.poses().items():
            pose = pose_between(first, lasts.get(node, first), alpha, duration)
            transform = node.get_transform()
            if pose != (transform.get_pos(), transform.get_quat()):
                NodePath.any_path(node).set_pos_quat(*pose)
        known = min(len(before.wheels), len(after.wheels))
        indices = [row for row in self._segments[-1].start.wheel_rows() if row < known]
        wheels = wheels_between(before.wheels[indices], after.wheels[indices], alpha, duration)
        write_wheels(self._sim.runtime.wheel_columns(), indices, wheels)
