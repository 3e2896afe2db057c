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
from panda3d.core import NodePath, PandaNode

from physics.core.errors import InputError, check_kind
from physics.core.fields import FINITE, checked_number, checked_vector, checked_whole
from physics.core.strict import Strict
from physics.core.vectors import ZERO
from physics.events import EventSlot
from physics.ground.layout import Ground
from physics.ground.surfaces import Surface
from physics.group import WheelControllerGroup, node_of
from physics.runtime.backlog import do_all
from physics.runtime.clock import Clock
from physics.runtime.kinematics import KinematicMotion
from physics.runtime.news import News
from physics.runtime.ownership import claim
from physics.runtime.runtime import Runtime
from physics.setup.wheels import GRAVITY

if TYPE_CHECKING:
    from physics.scene.visuals import Visuals

TICK_RATES, SUBSTEP_RATES = (20, 2000), (20, 10000)  # Hz


class Simulation(Strict):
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
    on_remove = EventSlot("Called with each group that has left.")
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
        substep_rate = checked_number("substep_rate", substep_rate, SUBSTEP_RATES, "Hz")
        clock = Clock(checked_number("tick_rate", tick_rate, TICK_RATES, "Hz"))
        self._clock, self._news = clock, News(self.on_add, self.on_remove)
        self._runtime = Runtime(world, clock, substep_rate, self._news)
        self._visuals: Visuals | None = None
        self._before, self._after = self.before_tick, self.after_tick
        self.threads = (os.cpu_count() or 1) if threads is None else threads
        self._kinematics = KinematicMotion(self._runtime.mirror)
        claim(world, self)

    @property
    def world(self) -> BulletWorld:
        return self._runtime.world

    @property
    def runtime(self) -> Runtime:
        """The workings, for the library's own parts. They may change in any release."""
        return self._runtime

    @property
    def groups(self) -> tuple[WheelControllerGroup, ...]:
        return tuple(self._runtime.roster.by_node.values())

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
        return self._clock.dt

    @property
    def tick_count(self) -> int:
        return self._clock.ticks

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self._clock.time

    @property
    def tick_rate(self) -> float:
        """Ticks per second."""
        return self._clock.rate

    @tick_rate.setter
    def tick_rate(self, rate: float) -> None:
        rate = checked_number("tick_rate", rate, TICK_RATES, "Hz")
        self.between_ticks(partial(self._set_tick_rate, rate))

    def _set_tick_rate(self, rate: float) -> None:
        if rate != self._clock.rate:
            self._clock.set_rate(rate)
            self._refit_all()

    @property
    def substep_rate(self) -> float:
        """Substeps per second, for groups with no rate of their own. Rounds up to fit a tick."""
        return self._runtime.substep_rate

    @substep_rate.setter
    def substep_rate(self, rate: float) -> None:
        rate = checked_number("substep_rate", rate, SUBSTEP_RATES, "Hz")
        if rate != self._runtime.substep_rate:
            self._runtime.substep_rate = rate
            self._refit_all()

    def _refit_all(self) -> None:
        for group in self.groups:
            group.mark_changed()

    @property
    def threads(self) -> int:
        return self._runtime.stepper.threads

    @threads.setter
    def threads(self, count: int) -> None:
        self._runtime.stepper.threads = checked_whole("threads", count, (1, 1024))

    @property
    def is_in_substep(self) -> bool:
        """Whether this is asked from inside a substep callback."""
        return self._runtime.backlog.is_open

    def add(self, group: WheelControllerGroup) -> None:
        """Starts to simulate a group, whose chassis must be in this world."""
        check_kind("The argument of add", group, WheelControllerGroup)
        self._change_groups(partial(self._admit, group))

    def _admit(self, group: WheelControllerGroup) -> None:
        if group.simulation not in (None, self):
            raise InputError("This group is in another simulation. Remove it there first.")
        if group.simulation is None:
            if group.node in self._runtime.roster.by_node:
                raise InputError(f"The body '{group.node.name}' already has a group of wheels.")
            group.enter(self)
            self._news.has_joined(group)

    def remove(self, group: WheelControllerGroup) -> None:
        """Stops simulating a group, and leaves its body in the world. Its readings then raise."""
        check_kind("The argument of remove (a vehicle has its own)", group, WheelControllerGroup)
        if group.simulation not in (None, self):
            raise InputError("This group is in another simulation.")
        self._change_groups(partial(self._runtime.drop, group))

    def _change_groups(self, change: Callable[[], None]) -> None:
        """Earlier news is told first, while it is still true."""
        self.between_ticks(partial(do_all, (self._news.tell, change, self._news.tell)))

    def between_ticks(self, action: Callable[[], object]) -> None:
        """Runs `action` now or, from inside a substep callback, as soon as the tick has ended."""
        if not callable(action):
            raise InputError(f"between_ticks takes a function, not {action!r}.")
        self._runtime.backlog.run(action)

    def group_of(self, body: BulletBodyNode | NodePath[Any]) -> WheelControllerGroup | None:
        """The group whose chassis this is, such as a node of a Bullet contact. See `.vehicle`."""
        check_kind("The argument of group_of", body, PandaNode, NodePath)
        return self._runtime.roster.by_node.get(node_of(body))

    def ground_of(self, body_index: int) -> tuple[BulletBodyNode, str | None, Surface] | None:
        """The node, surface name and surface of a body that a wheel touched, unless it has left."""
        mirror, surfaces = self._runtime.mirror, self._runtime.surfaces
        if not mirror.holds(body_index):
            return None
        surface = mirror.ground.bodies["surface"][body_index]
        return mirror.node(body_index), surfaces.names[surface], surfaces.records[surface]

    def cast_ray(
        self, start: Any, direction: Any, reach: float
    ) -> tuple[float, BulletBodyNode] | None:
        """The distance to the first body along a ray, and that body, as the last tick saw them.

        A vehicle that was spawned, reset or hitched since then is found where it now is.
        It is exact where Bullet's own ray test is centimeters off or misses, as on a large box.
        """
        start = checked_vector("start", start, FINITE, "m")
        direction = checked_vector("direction", direction, FINITE, "")
        if direction == ZERO:
            raise InputError("A ray's direction cannot be zero.")
        mirror = self._runtime.mirror
        if (mirror.is_outdated or mirror.has_newcomers()) and not self.is_in_substep:
            mirror.sync()
        hit = mirror.ray(start, direction, checked_number("reach", reach, (0, math.inf), "m"))
        return (hit.distance, mirror.node(hit.body)) if hit else None

    def wheel_rows(self) -> NDArray[Any]:
        """Every wheel's row, to read with NumPy until the next tick. Unused rows are zeros."""
        return self._runtime.roster.wheels.array[: self._runtime.roster.wheels.used]

    def group_rows(self) -> NDArray[Any]:
        """Every group's row, in the same way."""
        return self._runtime.roster.groups.array[: self._runtime.roster.groups.used]

    def ground_rows(self) -> Ground:
        """The bodies and shapes that wheels are cast against, at the start of the last tick."""
        return self._runtime.mirror.ground

    def surface_rows(self, body_indices: NDArray[Any]) -> NDArray[Any]:
        """The surface of each of these bodies, such as `wheel_rows()["contact"]["body"]`."""
        surfaces: NDArray[np.int64] = self._runtime.mirror.ground.bodies["surface"][body_indices]
        return self._runtime.surfaces.array[surfaces]

    def advance(self, frame_dt: float) -> int:
        """Runs the ticks that a frame's time has made due, poses visuals, and counts the ticks."""
        clock, start = self._clock, self._clock.share
        due = clock.take_due(checked_number("frame_dt", frame_dt, (0, math.inf), "s"))
        with self._kinematics.frame(due + clock.share - start, clock.dt) as move_kinematic_bodies:
            for number in range(1, due + 1):
                if number == due:
                    if self._visuals:
                        self._visuals.keyframe()
                    self.on_keyframe()
                move_kinematic_bodies(number - start)
                self.tick()
            if self._visuals:
                self._visuals.pose(clock.share)
        self.on_frame(clock.share)
        return due

    def tick(self, n: int = 1) -> None:
        """Runs `n` ticks, each with Bullet's own step."""
        runtime, news, before, after = self._runtime, self._news, self._before, self._after
        if not (type(n) is int or isinstance(n, np.integer)) or n < 0:
            raise InputError(f"The number of ticks must be a whole one, 0 or more, not {n!r}.")
        if runtime.backlog.is_open:
            raise InputError("A substep callback cannot tick its own simulation.")
        for _ in range(n):
            if before.listeners:
                before()
            for group in runtime.tick():
                if group.simulation is self:  # an earlier listener may have removed it
                    group.on_static_friction_broke()
            if news.untold:
                news.tell()
            if after.listeners:
                after()
