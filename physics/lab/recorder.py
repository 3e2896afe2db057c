"""`Recorder`: telemetry from a vehicle or a group, as named NumPy channels.

Taking a sample only copies bytes out of the solver's rows, in one gather. Channels are made from
those bytes when they are asked for.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.columns import Leaf
from physics.core.copies import offsets_of
from physics.core.errors import InputError, check_kind, checked_names, nearest
from physics.core.fields import FINITE, checked_flag, checked_whole
from physics.core.records import Record
from physics.core.roles import MODEL_TABLE
from physics.core.storage import Storage
from physics.group import WheelControllerGroup
from physics.lab.channels import Channel, Floats, Subject, Tap, group_of, taps_in, wheel_names
from physics.lab.motion import BODY_CHANNELS, MOTION_LEAVES, Motion
from physics.lab.spreadsheet import csv_header, csv_rows
from physics.vehicle import Vehicle

TIME = Channel("s", "The simulation's clock.")
FIRST_CAPACITY = 1024  # samples; it doubles when full, unless the recorder is a ring
MAX_CAPACITY = 1_000_000


class _Decoded(NamedTuple):
    """A channel's decoded values by slot, valid for the samples before `end`."""

    values: Floats
    end: int


_Buffer = tuple[Storage, bool]  # a record's storage, and whether it is its model or its row


def _plan_gather(
    needed: list[tuple[_Buffer, int]],
) -> tuple[list[tuple[Storage, bool, int, int]], NDArray[np.intp]]:
    """The span of each buffer to copy, and where the needed bytes are once those are joined.

    A row moves when its table grows, and an edit replaces a model, so spans are cut afresh for
    each sample.
    """
    by_buffer = defaultdict(list)
    for buffer, offset in needed:
        by_buffer[buffer].append(offset)
    pieces, shifts, joined = [], {}, 0
    for buffer, offsets in by_buffer.items():
        start, stop = min(offsets), max(offsets) + 1
        pieces.append((*buffer, start, stop))
        shifts[buffer], joined = joined - start, joined + stop - start
    return pieces, np.array([shifts[buffer] + offset for buffer, offset in needed], np.intp)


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
        self.channels = {"time": TIME}
        self.wheel_names: list[str] = []
        self._needed: list[tuple[_Buffer, int]] = []  # the place of each byte of a sample
        self._bodies: dict[str, tuple[slice, str]] = {}
        self._taps: dict[str, tuple[slice, Tap]] = {}
        self._decoded: dict[str, _Decoded] = {}
        self._choose(subject, checked_names("channels", channels))

        self._is_ring = capacity is not None
        room = checked_whole("capacity", capacity, (1, MAX_CAPACITY)) if self._is_ring else 0
        self._times = np.empty(room or FIRST_CAPACITY)
        self._samples = np.empty((len(self._times), len(self._needed)), np.uint8)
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

    def _reserve(self, record: Record, leaves: tuple[Leaf, ...]) -> slice:
        """Adds these fields of a record to every sample, and says where they are in it."""
        start = len(self._needed)
        for leaf in leaves:
            buffer = record._storage, leaf.table == MODEL_TABLE
            self._needed += [
                (buffer, offset) for offset in offsets_of(record._layout, leaf).tolist()
            ]
        return slice(start, len(self._needed))

    @property
    def sample_count(self) -> int:
        return self._end - self._first

    @property
    def units(self) -> dict[str, str]:
        return {name: channel.unit for name, channel in self.channels.items()}

    def sample(self, elapsed: float = 0.0) -> None:
        """Takes one sample, `elapsed` seconds into the tick."""
        room = len(self._times)
        if self._end - self._first == room:
            if self._is_ring:
                self._first += 1
            else:
                room = self._grow()
        slot = self._end % room
        pieces = [
            own.model[start:stop] if is_model else own.data[own.base + start : own.base + stop]
            for own, is_model, start, stop in self._pieces
        ]
        joined = np.frombuffer(b"".join(pieces), np.uint8)
        joined.take(self._gather, None, self._samples[slot], "clip")  # "raise" would buffer
        self._times[slot] = self._simulation.time + elapsed
        self._end += 1

    def _sample_substep(self, _: float) -> None:
        self.sample(self._group.elapsed)

    def _grow(self) -> int:
        self._times = np.concatenate([self._times, np.empty_like(self._times)])
        samples = np.empty((len(self._times), len(self._gather)), np.uint8)
        samples[: self._end], self._samples = self._samples, samples
        self._decoded.clear()
        return len(self._times)

    def stop(self) -> None:
        """Takes no more samples, and keeps those that it has."""
        for event, listener in self._listening:
            event.remove(listener)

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

    def _slots(self, first: int) -> NDArray[np.intp]:
        return np.arange(max(first, self._first), self._end) % len(self._times)

    def __getitem__(self, name: str) -> Floats:
        return self.newest(name, self.sample_count)

    def newest(self, name: str, count: int) -> Floats:
        """The last `count` samples of a channel, or all if there are fewer."""
        check_kind("A channel's name", name, str)
        count = checked_whole("count", count, FINITE)
        values = self._times if name == "time" else self._by_slot(name)
        count, room = min(max(count, 0), self.sample_count), len(values)
        start = (self._end - count) % room
        wrapped = max(start + count - room, 0)
        return np.concatenate([values[start : start + count], values[:wrapped]])

    def _by_slot(self, name: str) -> Floats:
        """A scrolling plot asks in every frame, so each sample is decoded only once."""
        if name not in self.channels:
            raise KeyError(f"No channel '{name}' was recorded. {nearest(name, self.channels)}")
        values, end = self._decoded.get(name) or (np.empty_like(self._times), 0)
        fresh = self._slots(end)
        if name in self._taps:
            columns, tap = self._taps[name]
            values[fresh] = tap.decode(np.ascontiguousarray(self._samples[fresh, columns]))
        else:  # an acceleration needs the sample before, and the very first one the next
            (columns, own_name), wider = self._bodies[name], self._slots(end - 1)
            motion = Motion(self._times[wider], np.ascontiguousarray(self._samples[wider, columns]))
            values[fresh] = BODY_CHANNELS[own_name][1](motion)[len(wider) - len(fresh) :]
        self._decoded[name] = _Decoded(values, self._end if self.sample_count > 1 else 0)
        return values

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
