"""Many runs across the machine's cores, or on any executor: a sweep, or every maneuver."""

import itertools
import math
import multiprocessing
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import numba

from physics.blueprint import Blueprint
from physics.blueprint.blueprint import TOP_KEYS
from physics.core.errors import InputError, check_kind, check_table, checked_list
from physics.core.fields import checked_whole
from physics.core.files import Table
from physics.lab.maneuver import Maneuver, Named
from physics.lab.result import ManeuverError, Result
from physics.lab.trial import Preset, checked_values, find_surface, load, run

MAX_RUNS = 1000
MAX_PROCESSES = 61  # the most that Windows can wait for

Progress = Callable[[], object]


class Job(NamedTuple):
    maneuver: Named
    values: Mapping[str, Any]
    parameters: Mapping[str, Any]


class Run(NamedTuple):
    """A job with its result, or with the reason why the vehicle could not do it."""

    maneuver: str
    values: Mapping[str, Any]  # the parameters and the preset's values that were given
    result: Result | None
    failure: str = ""


def sweep_jobs(
    maneuver: Named,
    swept: Mapping[str, Iterable[Any]],
    values: Mapping[str, Any] | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> list[Job]:
    """One for each way to take a value for every swept key, be it a parameter's or the preset's."""
    check_table("swept", swept)
    lists = {key: checked_list(f"The values of {key}", each) for key, each in swept.items()}
    count = math.prod(map(len, lists.values()))
    if not 0 < count <= MAX_RUNS:
        raise InputError(f"A sweep must have 1 to {MAX_RUNS} runs, not {count}.")
    choices = (dict(zip(lists, each, strict=True)) for each in itertools.product(*lists.values()))
    given, own = {} if parameters is None else parameters, Maneuver(maneuver).defaults
    check_table("parameters", given)
    of_preset = [k for k in lists if k not in own and ("." in k or k in TOP_KEYS or not own)]
    return [
        Job(
            maneuver,
            checked_values(values) | {key: choice[key] for key in of_preset},
            {**given, **{key: choice[key] for key in lists if key not in of_preset}},
        )
        for choice in choices
    ]


def check(jobs: Sequence[Job], vehicle: Preset, surface: str | Path | None) -> None:
    """Raises any mistake in the jobs now, before time is spent on the others."""
    blueprint = load(vehicle)
    find_surface(surface)
    for job in jobs:
        Maneuver(job.maneuver).checked(job.parameters)
        load(blueprint, job.values)


def sweep(
    maneuver: Named,
    vehicle: Preset,
    swept: Mapping[str, Iterable[Any]],
    surface: str | Path | None = None,
    values: Mapping[str, Any] | None = None,
    processes: int | None = None,
    parameters: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
) -> list[Run]:
    """Runs a maneuver for each of `swept`'s values, such as `{"body.mass": [1200, 1500]}`.

    A key may also be one of the maneuver's parameters. The runs go to `executor`, which stays open.
    Without one it starts processes, so a script that calls it needs `if __name__ == "__main__":`.
    """
    jobs = sweep_jobs(maneuver, swept, values, parameters)
    check(jobs, vehicle, surface)
    return run_all(jobs, vehicle, surface, processes, executor=executor)


def run_all(
    jobs: Sequence[Job],
    vehicle: Preset,
    surface: str | Path | None = None,
    processes: int | None = None,
    every_channel: bool = True,
    progress: Progress = lambda: None,
    executor: Executor | None = None,
) -> list[Run]:
    """The runs, in the jobs' order. Without `every_channel`, they keep only their charts'."""
    blueprint, ground = load(vehicle), find_surface(surface)
    shared = blueprint.table, blueprint.path, ground and ground.absolute(), every_channel
    if executor is not None:
        check_kind("executor", executor, Executor)
        if processes is not None:
            raise InputError("Give an executor or a number of processes, not both.")
        return _gather([executor.submit(_unpack, _pack(job, *shared)) for job in jobs], progress)
    if processes is None:
        # Numba counts the cores that this process may use, which in a container are not all.
        processes = numba.config.NUMBA_NUM_THREADS
    count = min(checked_whole("processes", processes, (1, math.inf)), len(jobs), MAX_PROCESSES)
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
            futures = [pool.submit(_perform_in_worker, _pack(job, *shared)) for job in jobs]
        finally:
            _hold_interrupts(False)
        return _gather(futures, progress)
    finally:
        pool.shutdown(cancel_futures=True)


def _gather(futures: list[Future[Run]], progress: Progress) -> list[Run]:
    """An error, or Ctrl-C, cancels the runs that have not started."""
    try:
        for future in as_completed(futures):
            future.result()
            progress()
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _pack(*arguments: Any) -> bytes:
    """With the code of a maneuver that a worker could not import, such as a notebook's."""
    try:
        packed: bytes = cloudpickle.dumps(arguments)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"The run cannot go to a worker ({error}). Pass processes=1.") from None
    return packed


def _unpack(packed: bytes) -> Run:
    return _perform(*pickle.loads(packed))


def _hold_interrupts(is_held: bool) -> None:
    """Blocks or unblocks SIGINT. It does nothing on Windows, which has no signal mask."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if is_held else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _hold_interrupts(False)


def _perform_in_worker(packed: bytes) -> Run:
    """Runs a job in a worker, which Ctrl-C ends at once with no traceback.

    SIGINT is ignored while the result is sent, or the pool would wait forever for the rest.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return _unpack(packed)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _perform(job: Job, table: Table, path: Path, surface: Path | None, every_channel: bool) -> Run:
    heading = Maneuver(job.maneuver).name, {**job.parameters, **job.values}
    try:
        result = run(job.maneuver, Blueprint(table, path), surface, job.values, job.parameters)
    except ManeuverError as error:
        return Run(*heading, None, str(error))
    return Run(*heading, result.detached(every_channel))
