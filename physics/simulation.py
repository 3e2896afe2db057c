"""`Simulation`: the fixed tick over a Bullet world."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletBodyNode, BulletWorld
from panda3d.core import TransformState

from physics.core.fields import checked_number
from physics.events import EventSlot
from physics.ground.layout import Ground
from physics.ground.surfaces import Surface
from physics.group import WheelControllerGroup
from physics.mirror import Mirror
from physics.roster import Roster
from physics.setup.wheels import GRAVITY
from physics.stepper import Stepper
from physics.surfaces import Surfaces
from presets.errors import InputError, check_kind, nearest

if TYPE_CHECKING:
    from physics.scene.visuals import Visuals

MAX_FRAME_TIME = 0.25  # s; a longer stall drops time, or catching up would cause the next stall
CHORE_INTERVAL = 8  # ticks between sweeps of Panda3D's transform cache, which nobody else may do


class Simulation:
    """Drives a `BulletWorld`, and the wheels on its bodies. Do not step the world yourself.

    `threads` is the most that a large fleet may use. Results are the same with any number.
    """

    before_tick = EventSlot("Called before each tick: the place to set controls and move ground.")
    after_tick = EventSlot("Called after each tick.")
    on_keyframe = EventSlot("Called by `advance` before its last tick, for what is interpolated.")
    on_frame = EventSlot(
        "Called by `advance` with how far the frame is into the last tick, 0 to 1."
    )
    on_add = EventSlot("Called with each group that joins.")
    on_remove = EventSlot("Called with each group that leaves.")
    on_restore = EventSlot("Called when a snapshot has been restored.")

    def __init__(
        self,
        world: BulletWorld | None = None,
        tick_rate: float = 100,
        substep_rate: float = 400,
        threads: int | None = None,
    ) -> None:
        if world is None:
            world = BulletWorld()
            world.set_gravity((0, 0, -GRAVITY))
        check_kind("world", world, BulletWorld)
        self._world, self._surfaces = world, Surfaces()
        self._mirror = Mirror(world, self._surfaces.index)
        self._roster = Roster(self._mirror)
        self._groups: dict[WheelControllerGroup, None] = {}
        self._stale: dict[WheelControllerGroup, None] = {}
        self._stepper = Stepper(self._roster, self._mirror, self._surfaces)
        self._ticks, self._time_before, self._ticks_before, self._unspent = 0, 0.0, 0, 0.0
        self._dt = 0.01
        self._visuals: Visuals | None = None
        self._before, self._after = self.before_tick, self.after_tick
        self.tick_rate, self.substep_rate = tick_rate, substep_rate
        self.threads = threads or os.cpu_count() or 1

    def __setattr__(self, name: str, value: object) -> None:
        if name[0] != "_" and not hasattr(type(self), name):
            known = (key for key in dir(type(self)) if key[0] != "_")
            raise AttributeError(f"Simulation has no '{name}'. {nearest(name, known)}")
        object.__setattr__(self, name, value)

    @property
    def world(self) -> BulletWorld:
        return self._world

    @property
    def groups(self) -> tuple[WheelControllerGroup, ...]:
        return tuple(self._groups)

    @property
    def visuals(self) -> Visuals:
        """The nodes that `advance` poses. A simulation that never asks for one pays nothing."""
        if self._visuals is None:
            from physics.scene.visuals import Visuals  # which is built on this module

            self._visuals = Visuals(self)
        return self._visuals

    @property
    def dt(self) -> float:
        """The length of a tick, in seconds."""
        return self._dt

    @property
    def tick_count(self) -> int:
        return self._ticks

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self._time_before + (self._ticks - self._ticks_before) * self._dt

    @property
    def _clock(self) -> tuple[int, float]:
        return self._ticks, self.time

    @_clock.setter
    def _clock(self, clock: tuple[int, float]) -> None:
        self._ticks = clock[0]
        if not math.isclose(self.time, clock[1]):  # the tick rate has changed since
            self._ticks_before, self._time_before = clock

    @property
    def tick_rate(self) -> float:
        """Ticks per second."""
        return self._tick_rate

    @tick_rate.setter
    def tick_rate(self, rate: float) -> None:
        self._tick_rate = checked_number("tick_rate", rate, (20, 2000), "Hz")
        self._time_before, self._ticks_before, self._dt = self.time, self._ticks, 1 / rate
        for group in self._groups:
            group._changed()

    @property
    def substep_rate(self) -> float:
        """Substeps per second, for groups with no rate of their own. Rounds up to fit a tick."""
        return self._substep_rate

    @substep_rate.setter
    def substep_rate(self, rate: float) -> None:
        self._substep_rate = checked_number("substep_rate", rate, (20, 10000), "Hz")
        self._stale.update(self._groups)

    @property
    def threads(self) -> int:
        return self._stepper.threads

    @threads.setter
    def threads(self, count: int) -> None:
        self._stepper.threads = int(checked_number("threads", count, (1, 1024), ""))

    def add(self, group: WheelControllerGroup) -> None:
        """Starts to simulate a group, whose chassis must be in this world."""
        check_kind("The argument of add", group, WheelControllerGroup)
        if group.simulation is self:
            return
        if group.simulation is not None:
            raise InputError("This group is in another simulation. Remove it there first.")
        if self._stepper.postponed is not None:
            self._stepper.postponed.append(partial(self.add, group))
            return
        if group._node in self._roster.by_node:
            raise InputError(f"The body '{group._node.name}' already has a group of wheels.")
        for record in (group, *group.wheels):
            record._row.refused = ()
        group.refresh()
        self._roster.seat(group)
        self._groups[group], group._simulation = None, self
        self._stale[group] = None
        if self._dt != 0.01:
            group._changed()
        for wheel in group.wheels:
            wheel._ask_for_gizmos()
        if group._twin:
            self.visuals.add(group)
        self.on_add(group)

    def remove(self, group: WheelControllerGroup) -> None:
        """Stops simulating a group, and leaves its body in the world. Its readings then raise."""
        check_kind("The argument of remove (a vehicle has its own)", group, WheelControllerGroup)
        if group.simulation is None:  # a tick drops a group whose body has left the world
            return
        if group.simulation is not self:
            raise InputError("This group is in another simulation.")
        if self._stepper.postponed is not None:
            self._stepper.postponed.append(partial(self.remove, group))
            return
        self.on_remove(group)
        if group.vehicle:
            group.vehicle._let_go()
        if self._visuals:
            self._visuals.remove(group)
        self._roster.unseat(group)
        del self._groups[group]
        self._stale.pop(group, None)
        group._simulation = None

    def between_ticks(self, action: Callable[[], object]) -> None:
        """Runs `action` now or, from inside a substep callback, as soon as the tick has ended."""
        action() if self._stepper.postponed is None else self._stepper.postponed.append(action)

    def ground_of(self, body_index: int) -> tuple[BulletBodyNode, str | None, Surface]:
        """The node, surface name and surface of a body that a wheel has touched."""
        surface = self._mirror.ground.bodies["surface"][body_index]
        names, records = self._surfaces.names, self._surfaces.records
        return self._mirror.node(body_index), names[surface], records[surface]

    def cast_ray(
        self, start: Any, direction: Any, reach: float
    ) -> tuple[float, BulletBodyNode] | None:
        """The distance to the first body along a ray, and that body, as the last tick saw them.

        It is exact where Bullet's own ray test is centimeters off or misses, as on a large box.
        """
        hit = self._mirror.ray(start, direction, reach)
        return hit and (hit[0], self._mirror.node(hit[2]))

    def wheel_rows(self) -> NDArray[Any]:
        """Every wheel's row, to read with NumPy until the next tick. Unused rows are zeros."""
        return self._roster.wheels.array[: self._roster.wheels.used]

    def group_rows(self) -> NDArray[Any]:
        """Every group's row, in the same way."""
        return self._roster.groups.array[: self._roster.groups.used]

    def ground_rows(self) -> Ground:
        """The bodies and shapes that wheels are cast against, at the start of the last tick."""
        return self._mirror.ground

    def surface_rows(self, body_indices: NDArray[Any]) -> NDArray[Any]:
        """The surface of each of these bodies, such as `wheel_rows()["contact"]["body"]`."""
        surfaces: NDArray[np.int64] = self._mirror.ground.bodies["surface"][body_indices]
        return self._surfaces.array[surfaces]

    def advance(self, frame_dt: float) -> int:
        """Runs the ticks that a frame's time has made due, poses visuals, and counts the ticks."""
        frame_dt = checked_number("frame_dt", frame_dt, (0, math.inf), "s")
        self._unspent += min(frame_dt, MAX_FRAME_TIME)
        due = int(self._unspent / self._dt + 1e-9)
        self._unspent = max(self._unspent - due * self._dt, 0.0)
        if due:
            self.tick(due - 1)
            if self._visuals:
                self._visuals.keyframe()
            self.on_keyframe()
            self.tick()
        if self._visuals:
            self._visuals.pose(self._unspent / self._dt)
        self.on_frame(self._unspent / self._dt)
        return due

    def tick(self, n: int = 1) -> None:
        """Runs `n` ticks, each with Bullet's own step."""
        if n < 0:
            raise InputError(f"The number of ticks must be 0 or more, not {n!r}.")
        if self._stepper.postponed is not None:
            raise InputError("A substep callback cannot tick its own simulation.")
        mirror, roster, stepper, state = self._mirror, self._roster, self._stepper, self.__dict__
        for _ in range(n):
            if self._before.listeners:
                self._before()
            dt = self._dt
            mirror.read(dt)
            if self._stale or mirror.lost or mirror.reweighed or roster.ignoring:
                self._take_in_changes()
            try:
                eventful = stepper.solve(dt)
                mirror.write()
                broke_free = stepper.take_events(eventful) if eventful else ()
                self._world.do_physics(dt, 0)
                state["_ticks"] += 1  # past the check for misspelled names, which takes time
                if roster.dozing:
                    roster.notice_sleepers()
                if self._ticks % CHORE_INTERVAL == 0:
                    self._do_chores()
            finally:
                if stepper.postponed is not None:
                    stepper.catch_up()
            for group in broke_free:
                group.on_static_friction_broke()
            if self._after.listeners:
                self._after()

    def _take_in_changes(self) -> None:
        mirror, roster = self._mirror, self._roster
        while mirror.lost:
            if group := roster.by_node.get(mirror.lost.pop()):
                self.remove(group)
        while mirror.reweighed:
            if group := roster.by_node.get(mirror.reweighed.pop()):
                group._changed()
        for group in list(self._stale):
            roster.refit(group, self._substep_rate, self._dt)
            group._design_mass = group._design_mass or group.mass
        self._stale.clear()
        roster.resolve_ignored()

    def _do_chores(self) -> None:
        TransformState.garbage_collect()
        turn = self._ticks // CHORE_INTERVAL % max(self._roster.groups.used, 1)
        if group := self._roster.by_row.get(turn):
            self._roster.read_body_traits(group)
