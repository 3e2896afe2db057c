"""Calls the kernels for one tick: whole, or split among threads and around Python callbacks."""

from collections.abc import Callable
from functools import partial

import numpy as np

from physics.bullet import tick as phases
from physics.bullet.assembly import Assembly
from physics.bullet.deferred import DeferredCommands
from physics.bullet.islands import Islands
from physics.bullet.mirror import Mirror
from physics.bullet.pile_members import pile_arrays
from physics.bullet.registry import Registry
from physics.bullet.tick import Host, run
from physics.core.tables import row_of
from physics.core.threads import run_in_parts
from physics.ruts import Ruts
from physics.solver.tables import WORKSPACE, Tables
from physics.surfaces import Surfaces
from physics.tire.library import LIBRARY

CHASSIS_PER_THREAD = 100  # fewer do not repay the cost of waking a thread


class Stepper:
    def __init__(
        self,
        registry: Registry,
        islands: Islands,
        mirror: Mirror,
        surfaces: Surfaces,
        ruts: Ruts,
        deferred: DeferredCommands,
    ) -> None:
        self.threads = 1
        self._registry, self._islands, self._mirror = registry, islands, mirror
        self._surfaces, self._ruts, self._deferred = surfaces, ruts, deferred
        self.workspaces = [np.zeros(1, WORKSPACE)]  # for each thread
        self._pile = pile_arrays(1)
        self._gather_arrays()

    def solve(self, dt: float) -> list[int]:
        """Returns the rows of the chassis that have events."""
        tables, count = self._tables, self._registry.chassis.used
        is_too_short = len(tables.workspaces) < self._islands.longest
        if self._registry.has_moved or is_too_short or tables.surfaces is not self._surfaces.array:
            self._gather_arrays()
        if self._islands.stepped_by_python or (
            count >= 2 * CHASSIS_PER_THREAD and self.threads > 1
        ):
            eventful = self._solve_in_parts(count, dt)
        else:
            arrays = self._tables, self._host, self._mirror.exchange, self._mirror.ground
            eventful = run(*arrays, phases.WHOLE_TICK, 0, count, dt)
        return self._host.eventful[:eventful].tolist() if eventful else []

    def _gather_arrays(self) -> None:
        registry = self._registry
        chassis, wheels, registry.has_moved = registry.chassis, registry.wheels, False
        if len(self.workspaces[0]) < self._islands.longest:
            self.workspaces = [np.zeros(self._islands.longest, WORKSPACE)]
            self._pile = pile_arrays(self._islands.longest)
        self._tables = Tables(
            chassis.models,
            chassis.rows,
            wheels.models,
            wheels.rows,
            registry.spans.rows,
            self._surfaces.array,
            LIBRARY.array,
            self._ruts.table(self._surfaces.has_soil),
            self.workspaces[0],
        )
        eventful = np.zeros(len(chassis.rows), np.int64)
        self._host = Host(registry.couplings.rows, eventful, *self._pile)

    def _runner(self, thread: int) -> Callable[..., int]:
        while len(self.workspaces) <= thread:
            self.workspaces.append(np.zeros(len(self.workspaces[0]), WORKSPACE))
        tables = (
            self._tables._replace(workspaces=self.workspaces[thread]) if thread else self._tables
        )
        return partial(run, tables, self._host, self._mirror.exchange, self._mirror.ground)

    def _solve_in_parts(self, count: int, dt: float) -> int:
        run_here = self._runner(0)
        run_here(phases.READ, 0, count, dt)
        parts = max(1, min(self.threads, count // CHASSIS_PER_THREAD))
        runners = list(map(self._runner, range(parts)))
        run_in_parts(lambda part, *rows: runners[part](phases.SOLVE, *rows, dt), count, parts)
        self._deferred.is_open = True
        for lead in self._islands.stepped_by_python:
            self._step_with_callbacks(lead, run_here, dt)
        return run_here(phases.WRITE, 0, count, dt)

    def _step_with_callbacks(self, lead: Assembly, run_here: Callable[..., int], dt: float) -> None:
        train, row, count = (
            self._islands.train_of(lead),
            row_of(lead.chassis),
            lead.chassis.substep_count,
        )
        before = [callback for member in train if (callback := member.substep_callback)]
        events = (member.after_substep for member in train)
        after = [listener for event in events if event for listener in event.listeners]
        run_here(phases.BEGIN, row, row + 1, dt)
        for _ in range(count):
            self._deferred.call(before, dt / count)
            run_here(phases.SUBSTEP, row, row + 1, dt)
            self._deferred.call(after, dt / count)
        run_here(phases.END, row, row + 1, dt)
