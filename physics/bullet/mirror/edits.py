"""Finds the edited nodes among thousands, without a call into Panda3D for each.

A node counts its edits: of its pose, parent, tags and mask. `get_bam_modified` returns that count
in 90 ns. NumPy gathers the counts from the nodes' own memory in about 5 ns each.
"""

from collections.abc import Callable
from ctypes import c_uint, sizeof
from functools import cache, partial
from itertools import compress
from types import SimpleNamespace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode

Key = TypeVar("Key")

_SEARCHED_BYTES = 64  # the count belongs to a node's first base class


@cache
def _count_offset() -> int:
    """Where a node keeps the count, found by watching one."""
    node: Any = BulletRigidBodyNode("probe")
    offsets = set(range(0, _SEARCHED_BYTES, sizeof(c_uint)))
    for text in "abc":
        node.set_tag("probe", text)
        count = node.get_bam_modified().seq
        offsets = {at for at in offsets if c_uint.from_address(node.this + at).value == count}
    (offset,) = offsets
    return offset


def _words_from(first: int, last: int) -> NDArray[np.uint32]:
    """All memory between two addresses, read-only. Only words known to exist may be read."""
    shape = ((last - first) // sizeof(c_uint) + 1,)
    interface = {"version": 3, "data": (first, True), "shape": shape, "typestr": "=u4"}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


class _Watch(NamedTuple):
    node: BulletRigidBodyNode  # held, so that the address stays valid
    address: int
    edits: int


class EditCounts(Generic[Key]):
    def __init__(self) -> None:
        self._watched: dict[Key, _Watch] = {}
        self._read: Callable[[], NDArray[np.uint32]] | None = None  # all counts, in that order
        self._seen = b""

    def watch(self, key: Key, node: Any) -> None:
        self._watched[key] = _Watch(node, node.this + _count_offset(), node.get_bam_modified().seq)
        self._read = None

    def drop(self, key: Key) -> None:
        if self._watched.pop(key, None):
            self._read = None

    def edited(self) -> list[Key]:
        """The keys of the nodes that were edited since `watch`."""
        if not self._watched:
            return []
        counts = (self._read or self._prepare())()
        if counts.tobytes() == self._seen:
            return []
        differs = counts != np.frombuffer(self._seen, np.uint32)
        return list(compress(self._watched, differs.tolist()))

    def _prepare(self) -> Callable[[], NDArray[np.uint32]]:
        _, addresses, counts = zip(*self._watched.values(), strict=True)
        first = min(addresses)
        indices = (np.array(addresses) - first) // sizeof(c_uint)
        self._read = partial(_words_from(first, max(addresses)).__getitem__, indices)
        self._seen = np.array(counts, np.uint32).tobytes()
        return self._read
