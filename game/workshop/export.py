"""`Export`: writes a running recording as a CSV file, a little in each frame."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from physics.core.files import write_atomically
from physics.lab import Recorder
from physics.lab.channels import Floats
from physics.lab.spreadsheet import csv_header, csv_rows

FRAME_SHARE = 0.006  # s of each frame
CELLS_AT_ONCE = 8000  # numbers that are put into text between two looks at the clock
READING_SHARE = 0.15  # of the whole work


class Export:
    """Takes the `seconds` up to now. Call `advance` once a frame, until it returns true.

    A thread would not do for the text, since it would hold Python's lock against the game.
    Only the disk is left to one.
    """

    def __init__(self, recorder: Recorder, seconds: float, path: Path) -> None:
        self.path, self.progress = path, 0.0
        self._recorder, times = recorder, recorder["time"]
        self._times = times[times > times.max(initial=0.0) - seconds]
        self._steps = self._work()
        self._writing: Future[None] | None = None

    def advance(self) -> bool:
        """Whether the file is there. Raises `InputError` if it could not be written."""
        end = time.perf_counter() + FRAME_SHARE
        for _ in self._steps:
            if time.perf_counter() > end:
                break
        if self._writing and self._writing.done():
            self._writing.result()
            return True
        return False

    def _work(self) -> Iterator[None]:
        recorder = self._recorder
        columns: list[tuple[int, Floats]] = []  # each with the number of its first row
        first, end = 0, len(self._times)  # the rows that every column has
        for name in recorder:
            # Meanwhile the recording goes on and drops old rows, and a rewind drops new ones.
            times, wanted = recorder["time"], self._times[:end]
            start = int(np.searchsorted(wanted, times[0])) if len(times) else end
            skipped = int(np.searchsorted(times, wanted[0])) if end else 0
            values = recorder[name][skipped : skipped + end - start]
            columns.append((start, values))
            first, end = max(first, start), min(end, start + len(values))
            self.progress = READING_SHARE * len(columns) / len(recorder)
            yield
        pieces = [csv_header(recorder, recorder.units).encode()]
        stride = CELLS_AT_ONCE // len(columns) + 1
        for row in range(first, end, stride):
            last = min(row + stride, end)
            pieces.append(csv_rows(own[row - at : last - at] for at, own in columns).encode())
            self.progress = READING_SHARE + (1 - READING_SHARE) * last / end
            yield
        writer = ThreadPoolExecutor(1)
        self._writing = writer.submit(lambda: write_atomically(self.path, b"".join(pieces)))
        writer.shutdown(wait=False)
