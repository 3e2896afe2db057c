"""Finds the edited nodes among thousands, without a call into Panda3D for each.

A node counts its edits: of its pose, parent, tags and mask. `get_bam_modified` returns that count
in 90 ns. NumPy gathers the counts from the nodes' own memory in about 5 ns each.
"""

import sys
from array import array
from collections.abc import Callable
from ctypes import c_uint, sizeof
from functools import cache, partial
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode

Key = TypeVar("Key")

WORD = sizeof(c_uint)
_SEARCHED_BYTES = 64  # the count belongs to a node's first base class


@cache
def _count_offset() -> int:
    """Where a node keeps the count, found by watching one."""
    node: Any = BulletRigidBodyNode("probe")
    offsets = set(range(0, _SEARCHED_BYTES, WORD))
    for text in "abc":
        node.set_tag("probe", text)
        count = node.get_bam_modified().seq
        offsets = {at for at in offsets if c_uint.from_address(node.this + at).value == count}
    (offset,) = offsets
    return offset


_ALL_WORDS = {"version": 3, "data": (WORD, True), "shape": (sys.maxsize // WORD,), "typestr": "=u4"}
_MEMORY = SimpleNamespace(__array_interface__=_ALL_WORDS)
"""All memory from the second word on, read-only. Only words known to exist may be read."""


class EditCounts(Generic[Key]):
    """Watching or dropping a node takes the same time however many are watched."""

    def __init__(self) -> None:
        self._slots: dict[Key, int] = {}  # in the next three
        self._watched: list[tuple[Key, Any]] = []  # a node is held, so that its address is valid
        self._indices, self._seen = array("q"), array("I")
        self._read: Callable[[], NDArray[np.uint32]] | None = None  # all counts, in that order

    def watch(self, key: Key, node: Any) -> None:
        self.drop(key)
        self._slots[key], self._read = len(self._watched), None
        self._watched.append((key, node))
        self._indices.append((node.this + _count_offset()) // WORD - 1)
        self._seen.append(node.get_bam_modified().seq)

    def drop(self, key: Key) -> None:
        if key in self._slots:
            slot = self._slots[self._watched[-1][0]] = self._slots[key]  # the last fills the gap
            column: Any
            for column in (self._watched, self._indices, self._seen):
                column[slot] = column[-1]
                column.pop()
            del self._slots[key]
            self._read = None

    def edited(self, accept: bool = False) -> list[Key]:
        """The keys of the nodes that were edited since `watch` or `accept`."""
        if not self._watched:
            return []
        counts, seen = (self._read or self._prepare())(), self._seen
        if counts.tobytes() == seen.tobytes():
            return []
        if accept:
            self._seen = array("I", counts.tobytes())
        return [self._watched[slot][0] for slot in np.flatnonzero(counts != seen).tolist()]

    def accept(self) -> None:
        """Takes every edit so far as seen."""
        self._seen = array("I", (self._read or self._prepare())().tobytes())

    def _prepare(self) -> Callable[[], NDArray[np.uint32]]:
        self._read = partial(np.asarray(_MEMORY).__getitem__, np.array(self._indices))
        return self._read
