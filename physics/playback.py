"""`Playback`: records the last seconds of a simulation, to watch again without disturbing it."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from panda3d.bullet import BulletBodyNode
from panda3d.core import LPoint3, LQuaternion, TransformState

from physics.core.copies import snapshot_bytes
from physics.core.errors import InputError, check_kind
from physics.core.fields import FINITE, checked_number
from physics.kept_rows import KeptRows
from physics.keyframes import (
    SAME_TIME,
    Pose,
    pose_between,
    read_wheels,
    wheels_between,
    write_wheels,
)
from physics.simulation import Simulation
from physics.vehicle import Vehicle

KEYFRAME_INTERVAL = 0.04  # s


class _Keyframe(NamedTuple):
    time: float
    poses: dict[BulletBodyNode, Pose]
    rows: KeptRows


class Playback:
    """Keeps the last `seconds` from now on, of every group and every body that `visuals` follows.

    It never moves a Bullet body, so the run goes on bit for bit as if nobody had watched.
    """

    def __init__(self, sim: Simulation, seconds: float = 30.0) -> None:
        check_kind("sim", sim, Simulation)
        self._seconds = checked_number("seconds", seconds, (1, 600), "s")
        self._sim = sim
        self._keyframes: list[_Keyframe] = []
        self.clear()
        sim.after_tick.keep(self._record)
        sim.on_restore.keep(self._drop_the_future)

    @property
    def earliest(self) -> float:
        return self._keyframes[0].time

    @property
    def latest(self) -> float:
        return self._keyframes[-1].time

    def path_of(self, vehicle: Vehicle) -> list[tuple[float, LPoint3]]:
        """The times of the recording, each with the place of the vehicle's center of mass."""
        check_kind("vehicle", vehicle, Vehicle)
        node = vehicle.group.node
        return [(k.time, LPoint3(k.poses[node][0])) for k in self._keyframes if node in k.poses]

    @contextmanager
    def at(self, time: float) -> Iterator[None]:
        """Inside it, the clock and the solver's readings are those of that moment.

        Call `sim.advance(0)` there to pose the visuals and the gizmos. A tick there raises.
        """
        sim, keyframes = self._sim, self._keyframes
        time = min(max(checked_number("time", time, FINITE, "s"), self.earliest), self.latest)
        if sim.is_in_substep:
            raise InputError("Play back between ticks, not inside a substep callback.")
        index = bisect_left(keyframes, time, key=attrgetter("time"))
        before, after = keyframes[max(index - 1, 0)], keyframes[index]
        duration = after.time - before.time
        alpha = (time - before.time) / duration if duration else 0.0
        poses = self._first_poses | before.poses
        for node, last in after.poses.items():
            poses[node] = pose_between(before.poses.get(node, last), last, alpha, duration)
        transforms = {
            node: TransformState.make_pos_quat_scale(*pose, self._transforms[node].get_scale())
            for node, pose in poses.items()
            if node in self._transforms
        }
        present = [
            (record, bytes(snapshot_bytes(record)))
            for assembly in sim.runtime.assemblies
            for record in assembly.records
        ]
        refuse = partial(_refuse_to_tick)  # its own listener, as these may nest
        sim.before_tick.keep(refuse)
        try:
            self._write_between(before, after, alpha)
            with sim.runtime.clock.showing(time), sim.visuals.showing(transforms):
                yield
        finally:
            for record, content in present:
                snapshot_bytes(record)[:] = content
            sim.before_tick.remove(refuse)

    def clear(self) -> None:
        """Makes the present the earliest moment."""
        self._keyframes.clear()
        self._transforms: dict[BulletBodyNode, TransformState] = {}  # at the last keyframe
        self._first_poses: dict[BulletBodyNode, Pose] = {}  # of bodies that came later
        self._add_keyframe()

    def stop(self) -> None:
        """Records no more."""
        self._sim.after_tick.remove(self._record)
        self._sim.on_restore.remove(self._drop_the_future)

    def _record(self) -> None:
        keyframes = self._keyframes
        if self._sim.time + SAME_TIME >= keyframes[-1].time + KEYFRAME_INTERVAL:
            self._add_keyframe()
            while keyframes[1].time <= self._sim.time - self._seconds:
                del keyframes[0]

    def _add_keyframe(self) -> None:
        """What is at rest shares its pose with the keyframe before."""
        transforms, runtime = self._sim.visuals.body_poses(), self._sim.runtime
        last = self._keyframes[-1] if self._keyframes else None
        former, rows = last.poses if last else {}, KeptRows.of(runtime.registry, last and last.rows)
        for assembly in runtime.assemblies:
            transforms[assembly.node] = assembly.path.get_net_transform()
        known, self._transforms = self._transforms, transforms
        poses = {
            node: former[node] if node in known and known[node] == now else _pose_of(now)
            for node, now in transforms.items()
        }
        if poses.keys() != former.keys():
            first = self._first_poses
            self._first_poses = {node: first.get(node, pose) for node, pose in poses.items()}
        self._keyframes.append(_Keyframe(self._sim.time, poses, rows))

    def _drop_the_future(self) -> None:
        keyframes, now = self._keyframes, self._sim.time
        del keyframes[bisect_left(keyframes, now - SAME_TIME, key=attrgetter("time")) :]
        self._transforms = {}
        self._add_keyframe()

    def _write_between(self, before: _Keyframe, after: _Keyframe, alpha: float) -> None:
        """The readings are those of the nearer keyframe. The wheels move smoothly."""
        columns, wheels = self._sim.runtime.wheel_columns(), []
        for keyframe in (before, after):
            keyframe.rows.write(self._sim.runtime.registry)
            wheels.append(read_wheels(columns))
        if alpha < 0.5:
            before.rows.write(self._sim.runtime.registry)
        used = [row for each in self._sim.runtime.assemblies for row in np.r_[each.wheel_rows]]
        between = wheels_between(wheels[0], wheels[1], alpha, after.time - before.time)
        write_wheels(columns, used, between[used])


def _pose_of(transform: TransformState) -> Pose:
    return LPoint3(transform.get_pos()), LQuaternion(transform.get_norm_quat())


def _refuse_to_tick() -> None:
    raise InputError("The simulation cannot tick inside `Playback.at`. Use `sim.advance(0)` there.")
