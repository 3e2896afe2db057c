"""Compiles or loads the kernels ahead of their first use, such as behind a loading screen."""

import math
from collections.abc import Callable
from concurrent.futures import wait
from functools import partial

from numba.core import event

from physics.batch import Batch
from physics.core.errors import InputError
from physics.core.fields import checked_flag
from physics.core.threads import in_background
from physics.simulation import Simulation
from physics.vehicle import Vehicle

COMPILES_PER_STEP = 450  # functions, in which the progress covers 63% of what is left
REPORT_TIME = 0.1  # s between reports
COMPILES_PER_REPORT = 1  # that time itself counts for, so that it also rises while LLVM optimizes


class _CompileCounter(event.Listener):  # type: ignore[misc]
    """Counts the functions compiled. Numba does not know their total."""

    count = 0

    def on_start(self, _: object) -> None:
        self.count += 1

    def on_end(self, _: object) -> None:
        pass


def warm_up(progress: Callable[[float], object] | None = None, batches: bool = False) -> None:
    """Compiles or loads the kernels now, so that no later call stalls.

    `progress` is called on this thread with a rising fraction, first 0 and last 1. `batches` adds
    all the others: those of `Batch`, `Fleet.cast_rays` and the lab. They take as long again.
    """
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of one fraction, not {progress!r}.")
    work = partial(_call_every_entry, checked_flag("batches", batches))
    _with_progress(work, progress) if progress else work()


def _with_progress(work: Callable[[], None], progress: Callable[[float], object]) -> None:
    """LLVM takes seconds for a single call, so the work gets a thread of its own."""
    progress(0.0)
    outcome, counter = in_background(work), _CompileCounter()
    with event.install_listener("numba:compile", counter):
        while not wait([outcome], REPORT_TIME).done:
            counter.count += COMPILES_PER_REPORT
            progress(1.0 - math.exp(-counter.count / COMPILES_PER_STEP))
    outcome.result()
    progress(1.0)


def _call_every_entry(batches: bool) -> None:
    simulation = Simulation()
    Vehicle.spawn(simulation, "sedan")
    simulation.tick()
    simulation.cast_ray((0, 0, 10), (0, 0, -1), 20)
    if batches:
        batch = Batch(simulation.world, "sedan")
        batch.tick()
        batch.set_values({"body.mass": 1000})
        batch.cast_rays([(0, 1, 0)], 20)
        from physics.lab import run  # which would slow every import of the library

        for maneuver in ("braking", "drawbar"):
            run(maneuver, "sedan")
