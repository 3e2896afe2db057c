"""`SamplePlan`: which words of a train's rows make a sample, and where each channel is in one."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.columns import Leaf
from physics.core.copies import offsets_of
from physics.core.errors import InputError, nearest
from physics.core.records import Layout
from physics.core.roles import MODEL_TABLE
from physics.lab.channels import Build, Channel, Tap, taps_in
from physics.lab.motion import BODY_CHANNELS, MOTION_LEAVES
from physics.solver.chassis import ChassisRecord

TIME = Channel("s", "The simulation's clock.")
WILDCARD = re.compile(r"[*?[]")
WORD = 8  # bytes. Fields are aligned, so a sample is gathered in whole words


class Place(NamedTuple):
    """Where some fields are: their words in a sample, and their bytes in those words."""

    words: NDArray[np.intp]
    picks: NDArray[np.intp]


TIME_PLACE = Place(np.zeros(1, np.intp), np.arange(WORD))
Buffer = tuple[int, bool]  # a record's number, and whether it is its model or its row


def _sources(train: tuple[Build, ...]) -> Iterator[tuple[str, Channel, int, Tap | str]]:
    """Each channel with its name, its record's number, and its tap or its `BODY_CHANNELS` key."""
    first = 0
    for place, build in enumerate(train):
        prefix = "trailer." * place
        for name, (channel, _) in BODY_CHANNELS.items():
            yield prefix + name, channel, first, name
        for name, number, tap in taps_in(build):
            yield prefix + name, tap.channel, first + number, tap
        first += 1 + len(build.wheel_names)


def channels_of(train: tuple[Build, ...]) -> dict[str, Channel]:
    """All that can be recorded."""
    return {"time": TIME} | {name: channel for name, channel, _, _ in _sources(train)}


class SamplePlan:
    """The records are numbered through the train: each chassis, and then its wheels.

    A sample starts as the time and the bytes of `pieces`, joined. `gather` picks its words.
    """

    def __init__(self, train: tuple[Build, ...], patterns: tuple[str, ...]) -> None:
        self.channels = {"time": TIME}
        self.wheel_names = [
            "trailer." * place + name
            for place, each in enumerate(train)
            for name in each.wheel_names
        ]
        self.bodies: dict[str, tuple[Place, str]] = {}
        self.taps: dict[str, tuple[Place, Tap]] = {}
        self._needed: dict[tuple[Buffer, int], int] = {}  # each word's place in a sample
        self._choose(train, patterns)
        self.pieces, self.gather = self._plan_gather()

    def _choose(self, train: tuple[Build, ...], patterns: tuple[str, ...]) -> None:
        names = {pattern for pattern in patterns if not WILDCARD.search(pattern)}
        wild = (fnmatch.translate(pattern) for pattern in patterns if pattern not in names)
        matches = re.compile("|".join(wild) or "$").match
        for name, channel, number, source in _sources(train):
            if name not in names and not matches(name):
                continue
            self.channels[name] = channel
            if isinstance(source, Tap):
                self.taps[name] = self._reserve(number, source.layout, source.leaves), source
            else:
                motion = self._reserve(number, ChassisRecord._layout, MOTION_LEAVES)
                self.bodies[name] = motion, source
        for pattern in patterns:
            if "*" in pattern or pattern in self.channels or fnmatch.filter(self.channels, pattern):
                continue
            offer = nearest(pattern, channels_of(train))
            raise InputError(f"There is no channel '{pattern}'. {offer}")

    def _reserve(self, number: int, layout: Layout, leaves: tuple[Leaf, ...]) -> Place:
        """Adds these fields of a record to every sample, and says where they are in it."""
        needed, words = self._needed, []
        for leaf in leaves:
            buffer = number, leaf.table == MODEL_TABLE
            words += [
                needed.setdefault((buffer, word), len(needed) + 1)
                for word in _words_of(layout, leaf)
            ]
        return Place(np.array(words, np.intp), _picks_of(layout, leaves))

    def _plan_gather(self) -> tuple[list[tuple[int, bool, int, int]], NDArray[np.intp]]:
        """The span of each buffer to copy, and where the needed words then are."""
        by_buffer = defaultdict(list)
        for buffer, offset in self._needed:
            by_buffer[buffer].append(offset)
        pieces, shifts, joined = [], {}, 1
        for buffer, offsets in by_buffer.items():
            start, stop = min(offsets), max(offsets) + 1
            pieces.append((*buffer, WORD * start, WORD * stop))
            shifts[buffer], joined = joined - start, joined + stop - start
        words = (shifts[buffer] + offset for buffer, offset in self._needed)
        return pieces, np.array([0, *words], np.intp)


plan_samples = lru_cache(maxsize=32)(SamplePlan)
"""Each attempt of a maneuver records the same channels, so they share a plan."""


@cache
def _words_of(layout: Layout, leaf: Leaf) -> list[int]:
    """The words of a row, or of a model, that hold a field."""
    return sorted(set((offsets_of(layout, leaf) // WORD).tolist()))


@cache
def _picks_of(layout: Layout, leaves: tuple[Leaf, ...]) -> NDArray[np.intp]:
    """Where these fields' bytes are, once the words of each are put in a row."""
    picks, start = [], 0
    for leaf in leaves:
        words, offsets = _words_of(layout, leaf), offsets_of(layout, leaf)
        picks += (
            WORD * (start + np.searchsorted(words, offsets // WORD)) + offsets % WORD
        ).tolist()
        start += len(words)
    return np.array(picks, np.intp)
