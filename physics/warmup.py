"""Compiles or loads the kernels ahead of their first use, such as behind a loading screen."""

import math
import threading
from collections.abc import Callable

from numba.core import event

from physics.batch import Batch
from physics.core.errors import InputError
from physics.core.fields import checked_flag
from physics.simulation import Simulation
from physics.vehicle import Vehicle

COMPILES_PER_STEP = 350  # functions, in which the progress covers 63% of what is left


class _CompileCounter(event.Listener):  # type: ignore[misc]
    """Estimates progress from the functions compiled, since Numba does not know their total."""

    def __init__(self, progress: Callable[[float], object]) -> None:
        self._progress, self._count, self._thread = progress, 0, threading.get_ident()

    def on_start(self, _: object) -> None:
        if threading.get_ident() == self._thread:
            self._count += 1
            self._progress(1.0 - math.exp(-self._count / COMPILES_PER_STEP))

    def on_end(self, _: object) -> None:
        pass


def warm_up(progress: Callable[[float], object] | None = None, batches: bool = False) -> None:
    """Compiles or loads the kernels now, so that no later call stalls.

    `progress` is called on this thread with a rising fraction, first 0 and last 1. `batches` adds
    those of `Batch` and of `Fleet.cast_rays`, which few games use and which take as long again.
    """
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of one fraction, not {progress!r}.")
    report = progress or (lambda fraction: None)
    report(0.0)
    with event.install_listener("numba:compile", _CompileCounter(report)):
        _call_every_entry(checked_flag("batches", batches))
    report(1.0)


def _call_every_entry(batches: bool) -> None:
    simulation = Simulation()
    Vehicle.spawn(simulation, "sedan")
    simulation.tick()
    simulation.cast_ray((0, 0, 10), (0, 0, -1), 20)
    if batches:
        batch = Batch(simulation.world, "sedan")
        batch.tick()
        batch.cast_rays([(0, 1, 0)], 20)
