"""Runs work on other threads. Entries release the GIL, so they run side by side."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")
THREADS = (1, 1024)


@cache
def _workers(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked one inherits a pool without its threads."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="contact-patch")


def run_in_parts(work: Callable[[int, int, int], object], count: int, parts: int) -> None:
    """Calls `work(part, first, last)` for each part of `count` rows: part 0 on this thread."""
    own, *others = pairwise(count * part // parts for part in range(parts + 1))
    jobs = [_workers(os.getpid()).submit(work, part, *rows) for part, rows in enumerate(others, 1)]
    try:
        work(0, *own)
    finally:
        wait(jobs)
    for job in jobs:
        job.result()


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """On a daemon thread, so that a program that is closed need not wait for it."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome
