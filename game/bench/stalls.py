"""The longest tick of a long run with a `Recorder`, and of one with `Rewind`."""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from game.bench.figure import Figure
from game.bench.fleets import our_fleet
from physics import Rewind, Simulation
from physics.lab import Recorder

RECORDED_TIME = 20 * 60  # s
REWIND_TIME = 35  # s, so that the history fills and begins to be dropped
CRAWLING = 0.1  # throttle, at which the fleet stays on the mesh


def _tick_times(sim: Simulation, seconds: float) -> NDArray[np.float64]:
    """In ms of this thread's time, since one pause of the whole process would be the longest."""
    times = np.empty(round(seconds / sim.dt))
    for index in range(len(times)):
        start = time.thread_time()
        sim.tick()
        times[index] = time.thread_time() - start
    return times * 1000


def stalls() -> Iterator[Figure]:
    (car,) = our_fleet(1, throttle=0.15)
    car.controls.steer = 0.4
    car.simulation.tick(10)
    recorder = Recorder(car)
    longest = _tick_times(car.simulation, RECORDED_TIME).max()
    note = f"{len(recorder)} channels"
    yield Figure("The longest tick of a 20-minute recording", longest, "ms", 5, note=note)
    recorder.stop()
    del recorder

    sim = our_fleet(300, throttle=CRAWLING)[0].simulation
    sim.tick(100)
    Rewind(sim)
    times = _tick_times(sim, REWIND_TIME)
    longest, usual = times.max(), float(np.median(times))
    case, note = "The longest tick with Rewind and 300 sedans", f"{longest:.1f} and {usual:.1f} ms"
    yield Figure(case, longest / usual, "× a usual tick", 3, note=note)
