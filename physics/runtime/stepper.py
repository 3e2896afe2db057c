"""Calls the kernels for one tick: whole, or split among threads and around Python callbacks."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise

import numpy as np

from physics.group import WheelControllerGroup as Group
from physics.mirror import Mirror
from physics.runtime.backlog import Backlog
from physics.runtime.islands import Islands
from physics.runtime.roster import Roster
from physics.solver import tick as stages
from physics.solver.tables import Tables
from physics.solver.tick import run
from physics.surfaces import Surfaces

GROUPS_PER_THREAD = 100  # fewer do not repay the cost of waking a thread


@cache
def _workers(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked one inherits a pool without its threads."""
    return ThreadPoolExecutor(thread_name_prefix="contact-patch")


class Stepper:
    def __init__(
        self, roster: Roster, islands: Islands, mirror: Mirror, surfaces: Surfaces, backlog: Backlog
    ) -> None:
        self.threads = 1
        self._roster, self._islands, self._mirror = roster, islands, mirror
        self._surfaces, self._backlog = surfaces, backlog
        self._tables = self._current_tables()

    def solve(self, dt: float) -> list[int]:
        """Returns the rows of the groups that have an event."""
        roster, tables, count = self._roster, self._tables, self._roster.groups.used
        if (
            tables.groups is not roster.groups.array
            or tables.wheels is not roster.wheels.array
            or tables.surfaces is not self._surfaces.array
        ):
            tables = self._tables = self._current_tables()
        is_large = count >= 2 * GROUPS_PER_THREAD and self.threads > 1
        if is_large or self._islands.stepped_by_python:
            eventful = self._solve_in_parts(count, dt)
        else:
            eventful = run(tables, self._mirror.ground, stages.WHOLE_TICK, 0, count, dt)
        return tables.eventful[:eventful].tolist() if eventful else []

    def _current_tables(self) -> Tables:
        groups, wheels = self._roster.groups.array, self._roster.wheels.array
        return Tables(groups, wheels, self._surfaces.array, np.zeros(len(groups), np.int64))

    def _solve_in_parts(self, count: int, dt: float) -> int:
        stage = partial(run, self._tables, self._mirror.ground)
        stage(stages.NOTICE, 0, 0, dt)
        parts = max(1, min(self.threads, count // GROUPS_PER_THREAD))
        own, *others = pairwise(count * part // parts for part in range(parts + 1))
        jobs = [_workers(os.getpid()).submit(stage, stages.SOLVE, *span, dt) for span in others]
        stage(stages.SOLVE, *own, dt)
        for job in jobs:
            job.result()
        self._backlog.is_open = True
        for lead in self._islands.stepped_by_python:
            self._step_with_callbacks(lead, stage, dt)
        return stage(stages.REACT, 0, count, dt)

    def _step_with_callbacks(self, lead: Group, stage: Callable[..., int], dt: float) -> None:
        train, row, count = self._islands.train_of(lead), lead.row, lead.substep_count
        before = [callback for group in train if (callback := group.substep_callback)]
        after = [listener for group in train for listener in group.on_substep_complete.listeners]
        stage(stages.BY_PYTHON | stages.BEGIN, row, row + 1, dt)
        for _ in range(count):
            self._backlog.call(before, dt / count)
            stage(stages.BY_PYTHON | stages.ONE_SUBSTEP, row, row + 1, dt)
            self._backlog.call(after, dt / count)
        stage(stages.BY_PYTHON | stages.END, row, row + 1, dt)
