"""Finds the edited bodies among thousands, by comparing a few words of each one's memory."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.bullet.mirror.memory import WORDS, gather, layout, node_start
from physics.bullet.mirror.proxy import BodyProxy


def edit_words(body: BodyProxy) -> list[int]:
    """They change with a node's pose, parent, tags and mask."""
    return [node_start(body.node) + layout().edit_count]


def activation_words(body: BodyProxy) -> list[int]:
    """They change when a body wakes or sleeps."""
    return [body.memory_start + layout().properties[-1]]


def property_words(body: BodyProxy, is_at_rest: bool) -> list[int]:
    """They change when a body wakes or sleeps, or gets a new mass, inertia, lock or material.

    A body at rest must also keep its velocity and its forces at zero.
    """
    fields, start = layout(), body.memory_start
    offsets = fields.properties + (fields.velocities + fields.loads if is_at_rest else ())
    return [start + offset for offset in offsets]


class Watch:
    """Adding or dropping a body takes the same time however many are watched."""

    def __init__(self) -> None:
        self._slots: dict[BodyProxy, set[int]] = {}  # in the next three
        self._owners: list[BodyProxy] = []  # each holds its node
        self._words, self._seen = array("q"), array("I")
        self._indices: NDArray[np.int64] | None = None  # a copy of `_words`

    def add(self, body: BodyProxy, words: list[int]) -> None:
        first, self._indices = len(self._words), None
        self._slots[body] = set(range(first, first + len(words)))
        self._owners += [body] * len(words)
        self._words.extend(words)
        self._seen.extend(map(WORDS.item, words))

    def drop(self, body: BodyProxy) -> None:
        for slot in sorted(self._slots.pop(body, ()), reverse=True):
            last, self._indices = len(self._owners) - 1, None
            if slot != last:  # which fills the gap
                self._slots[self._owners[last]] ^= {last, slot}
            column: Any
            for column in (self._owners, self._words, self._seen):
                column[slot] = column[last]
                column.pop()

    def edited(self, accept: bool = False) -> list[BodyProxy]:
        """The bodies whose words have changed since `add` or `accept`, once for each word."""
        if not self._owners:
            return []
        indices, seen = self._indices, self._seen
        words = self._read() if indices is None else gather(indices)
        if words.tobytes() == seen.tobytes():
            return []
        if accept:
            self._seen = array("I", words.tobytes())
        return [self._owners[slot] for slot in np.flatnonzero(words != seen).tolist()]

    def edited_among(self, bodies: Iterable[BodyProxy]) -> list[BodyProxy]:
        return [
            body
            for body in bodies
            for slot in self._slots.get(body, ())
            if WORDS.item(self._words[slot]) != self._seen[slot]
        ]

    def accept(self) -> None:
        """Takes every edit so far as seen."""
        self._seen = array("I", self._read().tobytes())

    def _read(self) -> NDArray[np.uint32]:
        if self._indices is None:
            self._indices = np.array(self._words, np.int64)
        return gather(self._indices)
