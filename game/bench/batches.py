"""What a `Batch` costs, and the learning environment on top of it."""

import time
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from game.bench.figure import Figure
from game.bench.fleets import BATCH, THROTTLE, baseline_fleet, our_fleet, seconds_per_tick
from game.bench.grounds import world_with
from game.bench.ticks import MICRO, RATIO
from physics import Batch, Fleet, InputError

COUNT = 1000
STEP_TICKS = 5


def batch() -> Iterator[Figure]:
    """The sedans of the `fleets` section. A single tick finds their rows out of the cache."""
    cars, world = our_fleet(COUNT), world_with("mesh")
    batches = [Batch(world, "sedan", COUNT, threads=threads) for threads in (1, 2, 1)]
    for each in batches:
        each.reset(Fleet(cars).positions)
        each.set_controls(throttle=THROTTLE)

    def tick_singly(count: int) -> None:
        for _ in range(count):
            batches[2].tick()

    tickers = batches[0].tick, batches[1].tick, tick_singly, baseline_fleet(cars, "mesh").tick
    one, two, singly, theirs = (cost * MICRO / (4 * COUNT) for cost in seconds_per_tick(*tickers))
    for case, ours in ((f"{BATCH} ticks", one), ("1 tick", singly)):
        note = f"{ours:.2f} against {theirs:.2f} µs a wheel"
        yield Figure(
            f"{COUNT} sedans in a Batch, {case} a call", ours / theirs, RATIO, 0.4, 0.24, note
        )
    is_same = np.array_equal(batches[0].positions, batches[1].positions)
    note = "identical results" if is_same else "RESULTS DIFFER"
    yield Figure(
        f"{COUNT} sedans in a Batch, two threads", one / two, "× faster", 1.6, 1.9, note, True
    )


def learning() -> Iterator[Figure]:
    """Steps of sedans that follow the line at 12 m/s, against the ticks inside those steps."""
    if not find_spec("gymnasium"):
        raise InputError('It needs Gymnasium: pip install "contact-patch[learning]".')
    from physics.learning import CircuitVectorEnv

    envs = CircuitVectorEnv(COUNT, ticks=STEP_TICKS, threads=1)
    observations, _ = envs.reset(seed=0)
    tick, ticking, stepping = envs.batch.tick, [], []

    def timed_tick(n: int) -> None:
        start = time.perf_counter()
        tick(n)
        ticking.append(time.perf_counter() - start)

    vars(envs.batch)["tick"] = timed_tick
    for _ in range(150):
        speed, offset, ahead = observations[:, [0, 5, 7]].T
        actions = np.column_stack([0.6 * ahead - 0.4 * offset, 10 * (0.4 - speed)])
        start = time.perf_counter()
        observations = envs.step(actions)[0]
        stepping.append(time.perf_counter() - start)
    step, ticks = float(np.median(stepping)), float(np.median(ticking))
    yield Figure("An environment step of 5 ticks and 16 rays", step / ticks, "× its ticks", 2)
    yield Figure(
        "Environment steps, on one thread",
        COUNT / step / 1e3,
        "thousand a second",
        25,
        None,
        "",
        True,
    )
