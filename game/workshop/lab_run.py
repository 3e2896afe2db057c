"""`LabRun`: maneuvers in a process of their own, which leaves the game its frame rate."""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread

import psutil

from game.workshop import lab_worker
from game.workshop.lab_worker import Job, Outcome

NICENESS, NICEST = 5, 19  # under the game, but not so far under that a busy machine starves it


class LabRun:
    """`outcomes` grows in the order of the jobs. No method waits for the process, but `join`."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.outcomes: list[Outcome] = []
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", lab_worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # Ctrl-C goes to the game alone, which then ends this
        )
        self._reader = Thread(target=self._converse, args=[jobs], daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        return self._reader.is_alive()

    def cancel(self) -> None:
        self.process.kill()

    def join(self) -> None:
        self._reader.join()

    def _converse(self, jobs: Sequence[Job]) -> None:
        # A process that is killed leaves a broken pipe, or half a line.
        with suppress(OSError, ValueError, psutil.Error), self.process as process:
            assert process.stdin and process.stdout
            _lower_priority(psutil.Process(process.pid))
            pickle.dump([tuple(job) for job in jobs], process.stdin)
            process.stdin.close()
            for line in process.stdout:
                self.outcomes.append(json.loads(line))


def _lower_priority(process: psutil.Process) -> None:
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(min(process.nice() + NICENESS, NICEST))
