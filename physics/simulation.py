"""`Simulation`: the fixed tick over a Bullet world."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from panda3d.bullet import BulletBodyNode, BulletWorld
from panda3d.core import NodePath, PandaNode

from physics.bullet.clock import Clock
from physics.bullet.deferred import do_all
from physics.bullet.kinematics import KinematicMotion
from physics.bullet.nodes import node_of
from physics.bullet.ownership import claim
from physics.bullet.participants import Participants
from physics.bullet.runtime import Runtime
from physics.core.errors import InputError, check_kind
from physics.core.fields import FINITE, checked_number, checked_vector, checked_whole
from physics.core.strict import Strict
from physics.core.threads import THREADS
from physics.core.units import GRAVITY
from physics.core.vectors import ZERO
from physics.events import EventSlot
from physics.group import WheelControllerGroup, assembly_of
from physics.ruts import Ruts
from physics.visuals.visuals import Visuals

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
        self._clock, self._runtime = clock, Runtime(self, world, clock, substep_rate)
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
        return tuple(assembly.group for assembly in self._runtime.assemblies)

    @property
    def participants(self) -> Participants:
        """Objects whose state snapshots save and restore. `add` one with `save` and `restore`."""
        return self._runtime.participants

    @property
    def ruts(self) -> Ruts:
        """What wheels have pressed into soil."""
        return self._runtime.ruts

    @property
    def visuals(self) -> Visuals:
        """The nodes that `advance` poses. A simulation that never asks for one pays nothing."""
        if self._visuals is None:
            self._visuals = Visuals(self, self._clock)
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
        for assembly in self._runtime.assemblies:
            assembly.mark_changed()

    @property
    def threads(self) -> int:
        return self._runtime.stepper.threads

    @threads.setter
    def threads(self, count: int) -> None:
        self._runtime.stepper.threads = checked_whole("threads", count, THREADS)

    @property
    def is_in_substep(self) -> bool:
        """Whether this is asked from inside a substep callback."""
        return self._runtime.deferred.is_open

    def add(self, group: WheelControllerGroup) -> None:
        """Starts to simulate a group, whose chassis must be in this world."""
        check_kind("The argument of add", group, WheelControllerGroup)
        self._change_groups(partial(self._admit, group))

    def _admit(self, group: WheelControllerGroup) -> None:
        if group.simulation not in (None, self):
            raise InputError("This group is in another simulation. Remove it there first.")
        if group.simulation is None:
            if group.vehicle:
                group.vehicle._check_may_join(self)
            if group.node in self._runtime.registry.by_node:
                raise InputError(f"The body '{group.node.name}' already has a group of wheels.")
            self._runtime.add(assembly_of(group))
            group._entered()
            self._runtime.events.post(self.on_add, group)

    def remove(self, group: WheelControllerGroup) -> None:
        """Stops simulating a group, and leaves its body in the world. Its readings then raise."""
        check_kind("The argument of remove (a vehicle has its own)", group, WheelControllerGroup)
        if group.simulation not in (None, self):
            raise InputError("This group is in another simulation.")
        self._change_groups(partial(self._runtime.drop, assembly_of(group)))

    def _change_groups(self, change: Callable[[], None]) -> None:
        """Earlier events are sent first, while they are still true."""
        flush = self._runtime.events.flush
        self.between_ticks(partial(do_all, (flush, change, flush)))

    def between_ticks(self, action: Callable[[], object]) -> None:
        """Runs `action` now or, from inside a substep callback, as soon as the tick has ended."""
        if not callable(action):
            raise InputError(f"between_ticks takes a function, not {action!r}.")
        self._runtime.deferred.run(action)

    def group_of(self, body: BulletBodyNode | NodePath[Any]) -> WheelControllerGroup | None:
        """The group whose chassis this is, such as a node of a Bullet contact. See `.vehicle`."""
        check_kind("The argument of group_of", body, PandaNode, NodePath)
        assembly = self._runtime.registry.by_node.get(node_of(body))
        return assembly.group if assembly else None

    def crushed_by(self, body: BulletBodyNode | NodePath[Any]) -> tuple[BulletBodyNode, ...]:
        """The loose props that this body has crushed, and is now passing through."""
        check_kind("The argument of crushed_by", body, PandaNode, NodePath)
        return self._runtime.jams.crushed_by(node_of(body))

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
        if (mirror.is_outdated or mirror.has_body_list_changed()) and not self.is_in_substep:
            mirror.sync()
        hit = mirror.ray(start, direction, checked_number("reach", reach, (0, math.inf), "m"))
        return (hit.distance, mirror.node(hit.body)) if hit else None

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
        runtime, events, before, after = (
            self._runtime,
            self._runtime.events,
            self._before,
            self._after,
        )
        if not (type(n) is int or isinstance(n, np.integer)) or n < 0:
            raise InputError(f"The number of ticks must be a whole one, 0 or more, not {n!r}.")
        if runtime.deferred.is_open:
            raise InputError("A substep callback cannot tick its own simulation.")
        for _ in range(n):
            if before.listeners:
                before()
            for assembly in runtime.tick():
                if assembly.host is runtime:  # an earlier listener may have removed it
                    assembly.group.on_static_friction_broke()
            if events.waiting:
                events.flush()
            if after.listeners:
                after()
