"""Allocates the geometry of all shapes in one array, which any thread may add to."""

import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.bullet.mirror.bam import Floats

GROWTH = 1.5
"""A full pool is replaced by one this many times the size that is needed."""


@dataclass(eq=False)
class Geometry:
    """Describes stored triangles or heights, which all bodies with the same shape share."""

    aabb_min: NDArray[Any]  # its AABB
    aabb_max: NDArray[Any]
    layout: dict[str, int]  # the fields of a collider that say how to read the floats
    start: int = 0  # in the pool


Build = Callable[[], tuple[Any, Floats]]
"""Makes a `Geometry` and its floats."""


class GeometryPool:
    """A first-fit allocator. A geometry keeps its block for as long as anything refers to it.

    Blocks never move. Growing replaces `floats` with a longer copy, so kernels can go on reading
    the old array while another thread adds to the new one.
    """

    def __init__(self) -> None:
        self.floats: Floats = np.zeros(0, np.float32)
        self._lock = threading.Lock()
        self._by_key: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        self._kept: set[Geometry] = set()
        self._free: list[tuple[int, int]] = []  # (start, end) in order, before `_end`
        self._released: deque[tuple[int, int]] = deque()  # appended to without the lock
        self._end = 0

    def shared(self, key: Hashable, build: Build) -> Any:
        """The geometry with a key, which is built and stored if there is none."""
        if (geometry := self._by_key.get(key)) is not None:
            return geometry
        geometry, floats = build()
        with self._lock:
            geometry.start = start = self._allocate(len(floats))
            self.floats[start : start + len(floats)] = floats
            weakref.finalize(geometry, self._released.append, (start, start + len(floats)))
            return self._by_key.setdefault(key, geometry)

    def keep(self, geometry: Geometry) -> None:
        """Holds on to a geometry until its room is needed, in case its shape comes back."""
        self._kept.add(geometry)

    def _allocate(self, size: int) -> int:
        start = self._take(size)
        if start is None:
            self._kept = set()
            start = self._take(size)
        if start is None:
            start, self._end = self._end, self._end + size
            grown = np.zeros(int(GROWTH * self._end), np.float32)
            grown[:start] = self.floats[:start]
            self.floats = grown
        return start

    def _take(self, size: int) -> int | None:
        """The start of a block, if there is room for it without growing."""
        if self._released:
            self._merge_released()
        for index, (start, end) in enumerate(self._free):
            if end - start >= size:
                self._free[index : index + 1] = [(start + size, end)] if start + size < end else []
                return start
        if self._end + size > len(self.floats):
            return None
        self._end += size
        return self._end - size

    def _merge_released(self) -> None:
        released = [self._released.popleft() for _ in range(len(self._released))]
        merged: list[tuple[int, int]] = []
        for start, end in sorted(block for block in self._free + released if block[0] < block[1]):
            if merged and merged[-1][1] == start:
                start = merged.pop()[0]
            merged.append((start, end))
        if merged and merged[-1][1] == self._end:
            self._end = merged.pop()[0]
        self._free = merged
