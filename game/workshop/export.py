"""`Export`: writes a running recording as a CSV file, a little in each frame."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from physics.core.files import write_atomically
from physics.lab import Recorder
from physics.lab.spreadsheet import csv_header, csv_rows

FRAME_SHARE = 0.01  # s of each frame
CELLS_AT_ONCE = 8000  # numbers that are put into text between two looks at the clock
READING_SHARE = 0.15  # of the whole work


class Export:
    """Takes the samples up to now. Call `advance` once a frame, until it returns true.

    A thread would not do for the text, since it would hold Python's lock against the game.
    Only the disk is left to one.
    """

    def __init__(self, recorder: Recorder, path: Path) -> None:
        self.path, self.progress = path, 0.0
        self._steps = self._work(recorder.copy())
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

    def _work(self, recorder: Recorder) -> Iterator[None]:
        columns = []
        for column in recorder.values():
            columns.append(column)
            self.progress = READING_SHARE * len(columns) / len(recorder)
            yield
        pieces, count = [csv_header(recorder, recorder.units).encode()], recorder.sample_count
        stride = CELLS_AT_ONCE // len(columns) + 1
        for row in range(0, count, stride):
            pieces.append(csv_rows(column[row : row + stride] for column in columns).encode())
            self.progress = READING_SHARE + (1 - READING_SHARE) * row / count
            yield
        writer = ThreadPoolExecutor(1)
        self._writing = writer.submit(lambda: write_atomically(self.path, b"".join(pieces)))
        writer.shutdown(wait=False)
