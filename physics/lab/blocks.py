"""`Blocks`: rows in blocks of a fixed size, so that adding one never copies the others."""

import copy
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 1024


class Blocks:
    """Rows of 64-bit words. Each has a slot, and a block is made when its first slot is needed."""

    def __init__(self, width: int, capacity: int | None = None) -> None:
        self._shape = min(capacity or BLOCK_ROWS, BLOCK_ROWS), width
        self._blocks: list[NDArray[np.uint64]] = []
        self._shared: set[int] = set()  # the blocks that a copy reads too

    def copy(self) -> Self:
        """It takes no time, since a block is only copied when either side next writes to it."""
        other, numbers = copy.copy(self), range(len(self._blocks))
        other._blocks, other._shared, self._shared = list(self._blocks), set(numbers), set(numbers)
        return other

    def write(self, runs: list[range], rows: NDArray[np.uint64]) -> None:
        """Fills these runs of slots."""
        for block, span in _spans(runs):
            if block == len(self._blocks):
                self._blocks.append(np.empty(self._shape, np.uint64))
            elif block in self._shared:
                self._shared.remove(block)
                self._blocks[block] = self._blocks[block].copy()
            count = span.stop - span.start
            self._blocks[block][span], rows = rows[:count], rows[count:]

    def read(self, runs: list[range], words: NDArray[np.intp]) -> NDArray[np.uint64]:
        """A copy of some words of each row in these runs of slots."""
        pieces = (self._blocks[block][span].take(words, 1) for block, span in _spans(runs))
        return np.concatenate([np.empty((0, len(words)), np.uint64), *pieces])


def _spans(runs: list[range]) -> Iterator[tuple[int, slice]]:
    """The blocks that hold these slots, each with its rows."""
    for run in filter(None, runs):
        for block in range(run.start // BLOCK_ROWS, (run.stop - 1) // BLOCK_ROWS + 1):
            start = block * BLOCK_ROWS
            yield block, slice(max(run.start - start, 0), min(run.stop - start, BLOCK_ROWS))
