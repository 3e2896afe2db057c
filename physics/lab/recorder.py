"""`Recorder`: telemetry from a vehicle or a group, as named NumPy channels.

Taking a sample only copies bytes out of the solver's rows. Channels are made from
those bytes when they are asked for.
"""

import copy
import struct
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from physics.core.errors import InputError, check_kind, checked_names, nearest
from physics.core.fields import FINITE, checked_flag, checked_whole
from physics.group import WheelControllerGroup, assembly_of
from physics.lab.blocks import Blocks
from physics.lab.channels import (
    Bytes,
    Floats,
    Subject,
    build_of,
    group_of,
)
from physics.lab.motion import BODY_CHANNELS, Motion
from physics.lab.sample_plan import TIME_PLACE, Place, plan_samples
from physics.lab.spreadsheet import csv_header, csv_rows
from physics.vehicle import Vehicle

MAX_CAPACITY = 1_000_000
BATCH = 32  # samples whose words are picked together
NUMBER = struct.Struct("d")


class _Decoded(NamedTuple):
    """A channel's decoded values by slot, valid for the samples before `end`."""

    values: Floats
    end: int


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
        members: Sequence[Subject] = subject.train if isinstance(subject, Vehicle) else [subject]
        patterns = tuple(checked_names("channels", channels))
        self._plan = plan = plan_samples(tuple(map(build_of, members)), patterns)
        self.channels, self.wheel_names = dict(plan.channels), list(plan.wheel_names)
        units = (assembly_of(group_of(member)) for member in members)
        storages = [record._storage for unit in units for record in (unit.chassis, *unit.wheels)]
        self._pieces = [(storages[piece[0]], *piece[1:]) for piece in plan.pieces]
        self._decoded: dict[str, _Decoded] = {}
        if capacity is not None:
            capacity = checked_whole("capacity", capacity, (1, MAX_CAPACITY))
        self._room, self._samples = capacity or sys.maxsize, Blocks(len(plan.gather), capacity)
        self._waiting: list[bytes] = []  # the newest samples, which are not in their slots yet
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

    @property
    def sample_count(self) -> int:
        return self._end - self._first

    @property
    def units(self) -> dict[str, str]:
        return {name: channel.unit for name, channel in self.channels.items()}

    def sample(self, elapsed: float = 0.0) -> None:
        """Takes one sample, `elapsed` seconds into the tick."""
        pieces: list[bytes | memoryview] = [NUMBER.pack(self._clock.time + elapsed)]
        for own, is_model, start, stop in self._pieces:  # a row may move, and a model be replaced
            base = own.base
            pieces.append(
                own.model[start:stop] if is_model else own.data[base + start : base + stop]
            )
        self._waiting.append(b"".join(pieces))
        self._end += 1
        if self._end - self._first > self._room:
            self._first += 1
        if len(self._waiting) == BATCH:
            self._store()

    def _store(self) -> None:
        """Puts the waiting samples in their slots."""
        if kept := self._waiting[-self._room :]:
            joined = np.frombuffer(b"".join(kept), np.uint64).reshape(len(kept), -1)
            words = joined.take(self._plan.gather, 1)
            self._samples.write(self._slots(self._end - len(kept)), words)
            self._waiting = []

    def _sample_substep(self, _: float) -> None:
        self.sample(self._group.elapsed)

    def stop(self) -> None:
        """Takes no more samples, and keeps those that it has."""
        for event, listener in self._listening:
            event.remove(listener)

    def copy(self) -> Self:
        """A stopped recorder with the samples so far, which later ones and rewinds leave alone."""
        self._store()
        other = copy.copy(self)
        other._waiting = []
        other._samples, other._decoded, other._listening = self._samples.copy(), {}, []
        return other

    def clear(self) -> None:
        self._first = self._end = 0
        self._decoded.clear()
        self._waiting.clear()

    def _drop_future(self) -> None:
        """After a rewind, drops the samples that are later than the present."""
        self._store()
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

    def _read(self, first: int, place: Place) -> Bytes:
        self._store()
        words = self._samples.read(self._slots(first), place.words)
        is_whole = len(place.picks) == words.itemsize * len(place.words)
        return words.view(np.uint8) if is_whole else words.view(np.uint8).take(place.picks, 1)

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
            return self._read(first, TIME_PLACE).view(np.float64)[:, 0]
        if name in self._plan.taps:
            place, tap = self._plan.taps[name]
            return tap.decode(self._read(first, place))
        # An acceleration needs the sample before, and the very first one the next.
        (place, own_name), times = self._plan.bodies[name], self._decode("time", first - 1)
        return BODY_CHANNELS[own_name][1](Motion(times, self._read(first - 1, place)))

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
