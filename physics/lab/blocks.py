"""`Blocks`: rows in blocks of a fixed size, so that adding one never copies the others."""

import copy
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

    def row(self, slot: int) -> NDArray[np.uint64]:
        """A view to write to."""
        block, index = divmod(slot, BLOCK_ROWS)
        if block == len(self._blocks):
            self._blocks.append(np.empty(self._shape, np.uint64))
        elif block in self._shared:
            self._shared.remove(block)
            self._blocks[block] = self._blocks[block].copy()
        row: NDArray[np.uint64] = self._blocks[block][index]
        return row

    def read(self, runs: list[range], words: NDArray[np.intp]) -> NDArray[np.uint64]:
        """A copy of some words of each row in these runs of slots."""
        pieces = [np.empty((0, len(words)), np.uint64)]
        for run in filter(None, runs):
            for block in range(run.start // BLOCK_ROWS, (run.stop - 1) // BLOCK_ROWS + 1):
                start = block * BLOCK_ROWS
                rows = self._blocks[block][max(run.start - start, 0) : run.stop - start]
                pieces.append(rows.take(words, 1))
        return np.concatenate(pieces)
