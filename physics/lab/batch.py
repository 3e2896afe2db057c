"""Many runs across the machine's cores: a sweep of preset values, or every maneuver."""

import itertools
import math
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

import numba

from physics.blueprint import Blueprint
from physics.core.errors import InputError, check_table, checked_list
from physics.core.fields import checked_whole
from physics.core.files import Table
from physics.lab.result import ManeuverError, Result
from physics.lab.trial import Preset, checked_values, find_surface, load, run
from physics.maneuver_names import find_maneuver

MAX_RUNS = 1000
MAX_PROCESSES = 61  # the most that Windows can wait for

Progress = Callable[[], object]


class Job(NamedTuple):
    maneuver: str
    values: Mapping[str, Any]


class Run(NamedTuple):
    """A job with its result, or with the reason why the vehicle could not do it."""

    maneuver: str
    values: Mapping[str, Any]
    result: Result | None
    failure: str = ""


def sweep_jobs(
    maneuver: str, swept: Mapping[str, Iterable[Any]], values: Mapping[str, Any] | None = None
) -> list[Job]:
    """One for each way to take a value for every swept key."""
    check_table("swept", swept)
    lists = {key: checked_list(f"The values of {key}", each) for key, each in swept.items()}
    count = math.prod(map(len, lists.values()))
    if not 0 < count <= MAX_RUNS:
        raise InputError(f"A sweep must have 1 to {MAX_RUNS} runs, not {count}.")
    choices = (dict(zip(lists, each, strict=True)) for each in itertools.product(*lists.values()))
    return [Job(maneuver, checked_values(values) | choice) for choice in choices]


def check(jobs: Sequence[Job], vehicle: Preset, surface: str | Path | None) -> None:
    """Raises any mistake in the jobs now, before time is spent on the others."""
    blueprint = load(vehicle)
    find_surface(surface)
    for job in jobs:
        find_maneuver(job.maneuver)
        load(blueprint, job.values)


def sweep(
    maneuver: str,
    vehicle: Preset,
    swept: Mapping[str, Iterable[Any]],
    surface: str | Path | None = None,
    values: Mapping[str, Any] | None = None,
    processes: int | None = None,
) -> list[Run]:
    """Runs a maneuver for each of `swept`'s values, such as `{"body.mass": [1200, 1500]}`.

    It starts processes, so a script that calls it needs `if __name__ == "__main__":`.
    """
    jobs = sweep_jobs(maneuver, swept, values)
    check(jobs, vehicle, surface)
    return run_all(jobs, vehicle, surface, processes)


def run_all(
    jobs: Sequence[Job],
    vehicle: Preset,
    surface: str | Path | None = None,
    processes: int | None = None,
    every_channel: bool = True,
    progress: Progress = lambda: None,
) -> list[Run]:
    """The runs, in the jobs' order. Without `every_channel`, they keep only their charts'."""
    blueprint, ground = load(vehicle), find_surface(surface)
    if processes is None:
        # Numba counts the cores that this process may use, which in a container are not all.
        processes = numba.config.NUMBA_NUM_THREADS
    count = min(checked_whole("processes", processes, (1, math.inf)), len(jobs), MAX_PROCESSES)
    shared = blueprint.table, blueprint.path, ground, every_channel
    if count <= 1:
        runs = []
        for job in jobs:
            runs.append(_perform(job, *shared))
            progress()
        return runs
    # Spawned everywhere: Windows has no fork, and a forked Bullet or thread pool is not safe.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(count, context, _start_worker)
    try:
        _hold_interrupts(True)  # workers inherit the mask, so Ctrl-C cannot hit their start
        try:
            futures = [pool.submit(_perform_in_worker, job, *shared) for job in jobs]
        finally:
            _hold_interrupts(False)
        for future in as_completed(futures):
            future.result()
            progress()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def _hold_interrupts(is_held: bool) -> None:
    """Blocks or unblocks SIGINT. It does nothing on Windows, which has no signal mask."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if is_held else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _hold_interrupts(False)


def _perform_in_worker(*arguments: Any) -> Run:
    """Runs a job in a worker, which Ctrl-C ends at once with no traceback.

    SIGINT is ignored while the result is sent, or the pool would wait forever for the rest.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return _perform(*arguments)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _perform(job: Job, table: Table, path: Path, surface: Path | None, every_channel: bool) -> Run:
    try:
        result = run(job.maneuver, Blueprint(table, path), surface, job.values)
    except ManeuverError as error:
        return Run(*job, None, str(error))
    return Run(*job, result.detached(every_channel))
