"""What can be recorded: each channel's name and unit, and which bytes of which row it needs."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.blueprint import Blueprint
from physics.chassis.parts import Machine
from physics.core.errors import check_kind
from physics.core.fields import Vector
from physics.core.records import CONTROL, READING, Field, Part, Record
from physics.group import WheelControllerGroup
from physics.vehicle import Vehicle
from physics.wheel.record import WheelRecord

Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Subject = Vehicle | WheelControllerGroup


class Channel(NamedTuple):
    """What a recorded series is."""

    unit: str
    help: str


class Tap(NamedTuple):
    """Where a channel comes from, in any record of one kind."""

    channel: Channel
    offsets: tuple[int, ...]  # of the bytes that it needs, from the record's start
    decode: Callable[[Bytes], Floats]  # from those bytes, one row a sample


_TAPS: dict[type[Record], dict[str, Tap]] = {}


def group_of(subject: Subject) -> WheelControllerGroup:
    check_kind("subject", subject, Vehicle, WheelControllerGroup)
    return subject.group if isinstance(subject, Vehicle) else subject


def wheel_names(subject: Subject | Blueprint) -> list[str]:
    """Such as `front.left`, or `front` for a single wheel. A bare group's are `wheel0`, ..."""
    if isinstance(subject, WheelControllerGroup):
        return [f"wheel{place}" for place in range(len(subject.wheels))]
    blueprint = subject.blueprint if isinstance(subject, Vehicle) else subject
    return [key.removeprefix("axles.").removesuffix(".wheels") for key in blueprint.wheel_keys]


def taps_in(subject: Subject) -> Iterator[tuple[str, Record, Tap]]:
    """Every channel of its parts and wheels: the name, the record, and the tap on that."""
    group = group_of(subject)
    wheels = zip(wheel_names(subject), group.wheels, strict=True)
    for owner, record in (*_fitted_parts(group.machine).items(), *wheels):
        kind = WheelRecord if isinstance(record, WheelRecord) else type(record)
        if kind not in _TAPS:
            _TAPS[kind] = dict(_find_taps(kind))
        for path, tap in _TAPS[kind].items():
            yield f"{owner}.{path}", record, tap


def _fitted_parts(machine: Machine) -> dict[str, Record]:
    """The parts that this vehicle has, by the name that their channels start with."""
    is_fitted = {
        "controls": machine.is_fitted,
        "engine": machine.has_engine,
        "clutch": machine.has_engine,
        "gearbox": machine.has_engine,
        "tracks": machine.has_tracks,
        "rider": machine.has_rider,
        "hitch": machine.hitch.kind != "none",
        "turret": machine.turret.rate > 0,
    }
    return {name: getattr(machine, name) for name in is_fitted if is_fitted[name]}


def _find_taps(kind: type[Record]) -> Iterator[tuple[str, Tap]]:
    """Every reading and control of a kind of record. A vector is three channels."""
    for path, part, field in kind().walk(READING, CONTROL):
        channel, start = Channel(field.unit, field.help), part.row_offset + field.offset
        if field.dtype is None:
            yield path, _computed(channel, kind, path)
        elif isinstance(field, Vector):
            number = field.dtype.base
            for place, axis in enumerate("xyz"):
                yield f"{path}.{axis}", _stored(channel, start + place * number.itemsize, number)
        else:
            yield path, _stored(channel, start, field.dtype)


def _stored(channel: Channel, start: int, dtype: np.dtype[Any]) -> Tap:
    offsets = tuple(range(start, start + dtype.itemsize))
    return Tap(channel, offsets, lambda samples: samples.view(dtype)[:, 0].astype(np.float64))


def _computed(channel: Channel, kind: type[Record], path: str) -> Tap:
    """A reading with no slot is worked out later, by its own formula, from the slots it reads."""
    read, needed = attrgetter(path), set[int]()
    read(_Witness(kind(), needed))
    offsets = np.array(sorted(needed))

    def decode(samples: Bytes) -> Floats:
        record, values = kind(), np.empty(len(samples))
        row = np.frombuffer(record.memory, np.uint8)
        for index, sample in enumerate(samples):
            row[offsets] = sample
            values[index] = read(record)
        return values

    return Tap(channel, tuple(offsets.tolist()), decode)


class _Witness:
    """Stands in for a record, and notes the bytes behind each stored field that is read."""

    def __init__(self, record: Record, needed: set[int]) -> None:
        self._record, self._needed = record, needed

    def __getattr__(self, name: str) -> Any:
        field: Field[Any] = self._record.fields[name]
        if isinstance(field, Part):
            return _Witness(field.load(self._record), self._needed)
        if field.dtype is None:
            return field.load(self)  # type: ignore[arg-type]
        start = self._record.row_offset + field.offset
        self._needed.update(range(start, start + field.dtype.itemsize))
        return field.load(self._record)
