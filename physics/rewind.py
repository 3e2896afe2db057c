"""`Rewind`: the last seconds of a simulation, to play backward and to go on from."""

import math
from bisect import bisect_left
from collections import deque
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath, TransformState

from physics.blending import turn_between, whole_turns
from physics.core.errors import check_kind
from physics.core.fields import checked_number
from physics.simulation import Simulation
from physics.snapshot import Snapshot, movable_bodies

SNAPSHOT_INTERVAL = 0.5  # s between the moments that a run can go on from
GLIMPSE_INTERVAL = 0.05  # s between the poses that are shown on the way there
FASTEST = 150.0  # m/s; a body that seems faster was put somewhere else
SAME_TIME = 1e-6  # s
LENGTH, SPIN_ANGLE, SPIN_RATE, AXLE = 0, 1, 2, slice(3, 6)  # the columns of a glimpse's wheels


class _Glimpse(NamedTuple):
    """Just enough of a moment to draw it."""

    time: float
    poses: dict[BulletRigidBodyNode, TransformState]
    wheels: NDArray[np.float32]


class _Stretch(NamedTuple):
    start: Snapshot
    glimpses: list[_Glimpse]


class Rewind:
    """Keeps the last `seconds` from now on. Do not tick between `go_back` and `resume`."""

    def __init__(self, sim: Simulation, seconds: float = 30.0) -> None:
        check_kind("sim", sim, Simulation)
        seconds = checked_number("seconds", seconds, (SNAPSHOT_INTERVAL, 600), "s")
        self._sim = sim
        self._stretches: deque[_Stretch] = deque(maxlen=math.ceil(seconds / SNAPSHOT_INTERVAL) + 1)
        self._shown_time: float | None = None
        self._start_over()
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
        return self._stretches[0].start.time

    @property
    def resume_time(self) -> float:
        """Where `resume` would go on from: the last snapshot that is not after `time`."""
        return self._stretches[-1].start.time

    def go_back(self, seconds: float) -> None:
        """Shows an earlier moment, or the earliest. What came after it is lost."""
        seconds = checked_number("seconds", seconds, (0, math.inf), "s")
        self._sim.between_ticks(partial(self._go_back, seconds))

    def resume(self) -> None:
        """Ends the rewind. Ticks then go on from `resume_time`."""
        self._sim.between_ticks(self._resume)

    def clear(self) -> None:
        """Makes the present the earliest moment."""
        self._sim.between_ticks(self._start_over)

    def stop(self) -> None:
        """Records no more."""
        self._sim.after_tick.remove(self._record)
        self._sim.on_restore.remove(self._notice_restore)

    def _go_back(self, seconds: float) -> None:
        self._notice_restore()
        time = max(self.time - seconds, self.earliest)
        stretches, needs_restoring = self._stretches, not self.is_rewinding
        if needs_restoring:
            stretches[-1].glimpses.append(self._glimpse())
        while stretches[-1].start.time > time + SAME_TIME:
            later = stretches.pop()
            stretches[-1].glimpses.append(later.glimpses[0])
            needs_restoring = True
        if needs_restoring:
            self._restore(exact=False)
        self._shown_time = time
        glimpses = stretches[-1].glimpses
        place = bisect_left(glimpses, time, 1, len(glimpses) - 1, key=lambda seen: seen.time)
        self._show(glimpses[place - 1], glimpses[place], time)
        if needs_restoring:
            self._sim.on_restore()

    def _resume(self) -> None:
        self._notice_restore()
        if self.is_rewinding:
            self._restore(exact=True)
            del self._stretches[-1].glimpses[1:]
            self._shown_time = None
            self._sim.on_restore()

    def _start_over(self) -> None:
        stretch = self._new_stretch()
        self._stretches.clear()
        self._stretches.append(stretch)
        self._shown_time, self._restores = None, self._sim.runtime.restores

    def _record(self) -> None:
        if self.is_rewinding:  # what was only shown has been simulated, so it is the present now
            self._start_over()
        time, stretch = self._sim.time + SAME_TIME, self._stretches[-1]
        if time >= stretch.start.time + SNAPSHOT_INTERVAL:
            self._stretches.append(self._new_stretch())
        elif time >= stretch.glimpses[-1].time + GLIMPSE_INTERVAL:
            stretch.glimpses.append(self._glimpse())

    def _new_stretch(self) -> _Stretch:
        self._bodies = movable_bodies(self._sim)
        return _Stretch(Snapshot(self._sim, exact=True), [self._glimpse()])

    def _restore(self, exact: bool) -> None:
        self._stretches[-1].start.put_back(exact)
        self._bodies, self._restores = movable_bodies(self._sim), self._sim.runtime.restores

    def _notice_restore(self) -> None:
        """After any restore but its own, what it has kept is no longer the past."""
        if self._restores != self._sim.runtime.restores:
            self._start_over()

    def _glimpse(self) -> _Glimpse:
        rows, bodies = self._sim.runtime.wheel_columns(), self._bodies
        wheels = np.empty((len(rows.load), AXLE.stop), np.float32)
        wheels[:, LENGTH], wheels[:, AXLE] = rows.spring.length, rows.alignment.axle
        wheels[:, SPIN_ANGLE] = np.radians(rows.angular_position)
        wheels[:, SPIN_RATE] = rows.angular_velocity
        poses = dict(zip(bodies, map(BulletRigidBodyNode.get_transform, bodies), strict=True))
        return _Glimpse(self._sim.time, poses, wheels)

    def _show(self, before: _Glimpse, after: _Glimpse, time: float) -> None:
        duration = after.time - before.time
        share = min(max((time - before.time) / duration, 0.0), 1.0) if duration else 0.0
        for node, first in before.poses.items():
            pose = _between(first, after.poses.get(node, first), share, FASTEST * duration)
            if pose != node.get_transform():
                NodePath.any_path(node).set_transform(pose)
        known = min(len(before.wheels), len(after.wheels))
        places = [row for row in self._stretches[-1].start.wheel_rows() if row < known]
        wheels = _wheels_between(before.wheels[places], after.wheels[places], share, duration)
        rows = self._sim.runtime.wheel_columns()
        rows.spring.length[places] = wheels[:, LENGTH]
        rows.angular_position[places] = np.degrees(wheels[:, SPIN_ANGLE])
        rows.alignment.axle[places] = wheels[:, AXLE]


def _between(
    first: TransformState, last: TransformState, share: float, farthest: float
) -> TransformState:
    stride = last.get_pos() - first.get_pos()
    if first == last or stride.length() > farthest:
        return first
    turn = turn_between(first.get_norm_quat(), last.get_norm_quat(), share)
    return TransformState.make_pos_quat_scale(
        first.get_pos() + stride * share, turn, first.get_scale()
    )


def _wheels_between(
    first: NDArray[Any], last: NDArray[Any], share: float, duration: float
) -> NDArray[Any]:
    change, mean_rate = last - first, (first[:, SPIN_RATE] + last[:, SPIN_RATE]) / 2
    change[:, SPIN_ANGLE] += whole_turns(change[:, SPIN_ANGLE], mean_rate, duration)
    wheels: NDArray[Any] = first + change * share
    return wheels
