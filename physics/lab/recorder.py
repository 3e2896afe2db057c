"""`Recorder`: telemetry from a vehicle or a group, as named NumPy channels.

Taking a sample only copies bytes out of the solver's rows, in one gather. Channels are made from
those bytes when they are asked for.
"""

import copy
import fnmatch
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from physics.core.columns import Leaf
from physics.core.copies import offsets_of
from physics.core.errors import InputError, check_kind, checked_names, nearest
from physics.core.fields import FINITE, checked_flag, checked_whole
from physics.core.records import Layout, Record
from physics.core.roles import MODEL_TABLE
from physics.core.storage import Storage
from physics.group import WheelControllerGroup
from physics.lab.blocks import Blocks
from physics.lab.channels import (
    Bytes,
    Channel,
    Floats,
    Subject,
    Tap,
    group_of,
    taps_in,
    wheel_names,
)
from physics.lab.motion import BODY_CHANNELS, MOTION_LEAVES, Motion
from physics.lab.spreadsheet import csv_header, csv_rows
from physics.vehicle import Vehicle

TIME = Channel("s", "The simulation's clock.")
WORD = 8  # bytes. Fields are aligned, so a sample is gathered in whole words
MAX_CAPACITY = 1_000_000
NUMBER = struct.Struct("d")


class _Decoded(NamedTuple):
    """A channel's decoded values by slot, valid for the samples before `end`."""

    values: Floats
    end: int


class _Columns(NamedTuple):
    """Where some fields are: their words in a sample, and their bytes in those words."""

    words: NDArray[np.intp]
    picks: NDArray[np.intp]


_TIME_COLUMNS = _Columns(np.zeros(1, np.intp), np.arange(WORD))
_Buffer = tuple[Storage, bool]  # a record's storage, and whether it is its model or its row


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


def _plan_gather(
    needed: Iterable[tuple[_Buffer, int]],
) -> tuple[list[tuple[Storage, bool, int, int]], NDArray[np.intp]]:
    """The span of each buffer to copy, and where the needed words are once those follow the time.

    A row moves when its table grows, and an edit replaces a model, so spans are cut afresh for
    each sample.
    """
    by_buffer = defaultdict(list)
    for buffer, offset in needed:
        by_buffer[buffer].append(offset)
    pieces, shifts, joined = [], {}, 1
    for buffer, offsets in by_buffer.items():
        start, stop = min(offsets), max(offsets) + 1
        pieces.append((*buffer, WORD * start, WORD * stop))
        shifts[buffer], joined = joined - start, joined + stop - start
    return pieces, np.array([0, *(shifts[buffer] + offset for buffer, offset in needed)], np.intp)


class Recorder(Mapping[str, Floats]):
    """Records from now until `stop`, and gives each channel by name, oldest sample first.

    `channels` are names, or patterns with `*`. With `substeps` it samples every substep instead
    of every tick. With a `capacity` it keeps only that many of the newest samples.
    """

    def __init__(
        self,
        subject: Subject,
        channels: Iterable[str] = ("*",),
        substeps: bool = False,
        capacity: int | None = None,
    ) -> None:
        self._group = group_of(subject)
        if self._group.simulation is None:
            raise InputError("Only a vehicle or a group in a simulation can be recorded.")
        self._simulation = self._group.simulation
        self._clock = self._simulation.runtime.clock
        self.channels = {"time": TIME}
        self.wheel_names: list[str] = []
        self._needed: dict[tuple[_Buffer, int], int] = {}  # each word's place in a sample
        self._bodies: dict[str, tuple[_Columns, str]] = {}
        self._taps: dict[str, tuple[_Columns, Tap]] = {}
        self._decoded: dict[str, _Decoded] = {}
        self._choose(subject, checked_names("channels", channels))

        if capacity is not None:
            capacity = checked_whole("capacity", capacity, (1, MAX_CAPACITY))
        self._room, self._samples = capacity or sys.maxsize, Blocks(1 + len(self._needed), capacity)
        self._pieces, self._gather = _plan_gather(self._needed)
        self._first = self._end = 0  # counted from the start; a sample's slot is that modulo room
        simulation = self._simulation
        self._listening = [
            (self._group.on_substep_complete, self._sample_substep)
            if checked_flag("substeps", substeps)
            else (simulation.after_tick, self.sample),
            (simulation.on_restore, self._drop_future),
            (simulation.on_remove, self._notice_removal),
        ]
        for event, listener in self._listening:
            event.keep(listener)

    def _choose(self, subject: Subject, patterns: list[str]) -> None:
        is_wanted = re.compile("|".join(map(fnmatch.translate, patterns)) or "$").match
        members: Sequence[Subject] = subject.train if isinstance(subject, Vehicle) else [subject]
        known = ["time"]
        for place, member in enumerate(members):
            prefix, group = "trailer." * place, group_of(member)
            motion = self._reserve(group, MOTION_LEAVES)
            for name, (channel, _) in BODY_CHANNELS.items():
                known.append(prefix + name)
                if is_wanted(prefix + name):
                    self.channels[prefix + name] = channel
                    self._bodies[prefix + name] = motion, name
            self.wheel_names += [prefix + name for name in wheel_names(member)]
            for name, record, tap in taps_in(member):
                known.append(prefix + name)
                if is_wanted(prefix + name):
                    self.channels[prefix + name] = tap.channel
                    self._taps[prefix + name] = self._reserve(record, tap.leaves), tap
        for pattern in patterns:
            if "*" not in pattern and not fnmatch.filter(self.channels, pattern):
                raise InputError(f"There is no channel '{pattern}'. {nearest(pattern, known)}")

    def _reserve(self, record: Record, leaves: tuple[Leaf, ...]) -> _Columns:
        """Adds these fields of a record to every sample, and says where they are in it."""
        needed, layout, columns = self._needed, record._layout, []
        for leaf in leaves:
            buffer = record._storage, leaf.table == MODEL_TABLE
            columns += [
                needed.setdefault((buffer, word), len(needed) + 1)
                for word in _words_of(layout, leaf)
            ]
        return _Columns(np.array(columns, np.intp), _picks_of(layout, leaves))

    @property
    def sample_count(self) -> int:
        return self._end - self._first

    @property
    def units(self) -> dict[str, str]:
        return {name: channel.unit for name, channel in self.channels.items()}

    def sample(self, elapsed: float = 0.0) -> None:
        """Takes one sample, `elapsed` seconds into the tick."""
        pieces: list[bytes | memoryview] = [NUMBER.pack(self._clock.time + elapsed)]
        for own, is_model, start, stop in self._pieces:
            base = own.base
            pieces.append(
                own.model[start:stop] if is_model else own.data[base + start : base + stop]
            )
        end, joined = self._end, np.frombuffer(b"".join(pieces), np.uint64)
        joined.take(self._gather, None, self._samples.row(end % self._room), "clip")  # unbuffered
        self._end = end + 1
        if end - self._first == self._room:
            self._first += 1

    def _sample_substep(self, _: float) -> None:
        self.sample(self._group.elapsed)

    def stop(self) -> None:
        """Takes no more samples, and keeps those that it has."""
        for event, listener in self._listening:
            event.remove(listener)

    def copy(self) -> Self:
        """A stopped recorder with the samples so far, which later ones and rewinds leave alone."""
        other = copy.copy(self)
        other._samples, other._decoded, other._listening = self._samples.copy(), {}, []
        return other

    def clear(self) -> None:
        self._first = self._end = 0
        self._decoded.clear()

    def _drop_future(self) -> None:
        """After a rewind, drops the samples that are later than the present."""
        kept = np.searchsorted(self["time"], self._simulation.time + 1e-9)
        self._end = self._first + int(kept)
        for name, (values, end) in self._decoded.items():
            self._decoded[name] = _Decoded(values, min(end, self._end))

    def _notice_removal(self, group: WheelControllerGroup) -> None:
        if group is self._group:
            self.stop()

    def _slots(self, first: int) -> list[range]:
        """Those of the samples from `first` on. They are two runs if a ring has wrapped."""
        first = max(first, self._first)
        start, stop = first % self._room, first % self._room + max(self._end - first, 0)
        return [range(start, min(stop, self._room)), range(max(stop - self._room, 0))]

    def _read(self, first: int, columns: _Columns) -> Bytes:
        words = self._samples.read(self._slots(first), columns.words)
        return words.view(np.uint8).take(columns.picks, 1)

    def __getitem__(self, name: str) -> Floats:
        return self.newest(name, self.sample_count)

    def newest(self, name: str, count: int) -> Floats:
        """The last `count` samples of a channel, or all if there are fewer."""
        check_kind("A channel's name", name, str)
        count = checked_whole("count", count, FINITE)
        values, runs = self._by_slot(name), self._slots(self._end - max(count, 0))
        return np.concatenate([values[run.start : run.stop] for run in runs])

    def _by_slot(self, name: str) -> Floats:
        """A scrolling plot asks in every frame, so each sample is decoded only once."""
        if name not in self.channels:
            raise KeyError(f"No channel '{name}' was recorded. {nearest(name, self.channels)}")
        values, end = self._decoded.get(name) or (np.empty(0), 0)
        if len(values) < min(self._end, self._room):
            values = np.concatenate([values, np.empty(min(self._end, self._room - len(values)))])
        if end < self._end:
            fresh, (run, wrapped) = self._decode(name, end), self._slots(end)
            turn = len(fresh) - len(wrapped)
            values[run.start : run.stop] = fresh[turn - len(run) : turn]
            values[: len(wrapped)] = fresh[turn:]
        self._decoded[name] = _Decoded(values, self._end if self.sample_count > 1 else 0)
        return values

    def _decode(self, name: str, first: int) -> Floats:
        """A channel's values from the sample `first` on, or from the one before."""
        if name == "time":
            return self._read(first, _TIME_COLUMNS).view(np.float64)[:, 0]
        if name in self._taps:
            columns, tap = self._taps[name]
            return tap.decode(self._read(first, columns))
        # An acceleration needs the sample before, and the very first one the next.
        (columns, own_name), times = self._bodies[name], self._decode("time", first - 1)
        return BODY_CHANNELS[own_name][1](Motion(times, self._read(first - 1, columns)))

    def __contains__(self, name: object) -> bool:
        return name in self.channels

    def __iter__(self) -> Iterator[str]:
        return iter(self.channels)

    def __len__(self) -> int:
        return len(self.channels)

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def to_csv(self) -> str:
        """One row a sample, with units in the header."""
        return csv_header(self, self.units) + csv_rows(self.values())
