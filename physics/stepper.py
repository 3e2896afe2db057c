"""Calls the kernels for one tick: whole, or split among threads and around Python callbacks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise

import numpy as np

from physics.chassis.record import BECAME_STILL, BROKE_FREE, STIRRED
from physics.group import WheelControllerGroup
from physics.mirror import Mirror
from physics.roster import Roster
from physics.solver import tick as stages
from physics.solver.tables import Tables
from physics.solver.tick import run
from physics.surfaces import Surfaces

GROUPS_PER_THREAD = 100  # fewer do not repay the cost of waking a thread


@cache
def _workers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="contact-patch")


class Stepper:
    def __init__(self, roster: Roster, mirror: Mirror, surfaces: Surfaces) -> None:
        self.threads = 1
        self.postponed: list[Callable[[], object]] | None = None  # a list while callbacks run
        self._roster, self._mirror, self._surfaces = roster, mirror, surfaces
        self._failure: BaseException | None = None  # of a callback, raised when the tick ends
        self._tables = self._current_tables()

    def solve(self, dt: float) -> int:
        """Returns how many groups have an event."""
        roster, tables, count = self._roster, self._tables, self._roster.groups.used
        if (
            tables.groups is not roster.groups.array
            or tables.wheels is not roster.wheels.array
            or tables.surfaces is not self._surfaces.array
        ):
            tables = self._tables = self._current_tables()
        if roster.stepped_by_python or (count >= 2 * GROUPS_PER_THREAD and self.threads > 1):
            return self._solve_in_parts(count, dt)
        return run(tables, self._mirror.ground, stages.WHOLE_TICK, 0, count, dt)

    def take_events(self, count: int) -> list[WheelControllerGroup]:
        """Tells Bullet who may sleep and who may not. Returns the groups whose hold has broken."""
        broke_free = []
        for row in self._tables.eventful[:count].tolist():
            group = self._roster.by_row[row]
            events, group.events = group.events, 0
            if events & STIRRED:
                self._roster.stir(group)
            elif events & BECAME_STILL:
                self._roster.let_doze(group)
            if events & BROKE_FREE:
                broke_free.append(group)
        return broke_free

    def catch_up(self) -> None:
        """Does what callbacks asked for during the tick, and raises what one of them raised."""
        failure, self._failure = self._failure, None
        actions, self.postponed = self.postponed or [], None
        for action in actions:
            action()
        if failure:
            raise failure

    def _current_tables(self) -> Tables:
        groups, wheels = self._roster.groups.array, self._roster.wheels.array
        return Tables(groups, wheels, self._surfaces.array, np.zeros(len(groups), np.int64))

    def _solve_in_parts(self, count: int, dt: float) -> int:
        stage = partial(run, self._tables, self._mirror.ground)
        stage(stages.NOTICE, 0, 0, dt)
        parts = max(1, min(self.threads, count // GROUPS_PER_THREAD))
        ranges = list(pairwise(count * part // parts for part in range(parts + 1)))
        jobs = [_workers().submit(stage, stages.SOLVE, *span, dt) for span in ranges[1:]]
        stage(stages.SOLVE, *ranges[0], dt)
        for job in jobs:
            job.result()
        self.postponed = []
        for lead in self._roster.stepped_by_python:
            self._step_with_callbacks(lead, stage, dt)
        return stage(stages.REACT, 0, count, dt)

    def _step_with_callbacks(
        self, lead: WheelControllerGroup, stage: Callable[..., int], dt: float
    ) -> None:
        members, row, count = self._roster.island(lead), lead._row.index, lead.substep_count
        before = [group._substep_callback for group in members if group._substep_callback]
        after = [listener for group in members for listener in group.on_substep_complete.listeners]
        stage(stages.BY_PYTHON | stages.BEGIN, row, row + 1, dt)
        for _ in range(count):
            self._call(before, dt / count)
            stage(stages.BY_PYTHON | stages.ONE_SUBSTEP, row, row + 1, dt)
            self._call(after, dt / count)
        stage(stages.BY_PYTHON | stages.END, row, row + 1, dt)

    def _call(self, callbacks: list[Callable[[float], object]], step: float) -> None:
        """After one has raised, the tick is finished without any."""
        try:
            for callback in () if self._failure else callbacks:
                callback(step)
        except BaseException as error:
            self._failure = error
