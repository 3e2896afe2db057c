"""What can be recorded: each channel's name and unit, and which stored fields it is made from."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.blueprint import Blueprint
from physics.core.columns import Columns, Leaf, Source
from physics.core.errors import check_kind
from physics.core.fields import Computed, Flag, Vector
from physics.core.records import Layout, Part, Record
from physics.core.roles import CONTROL, DERIVED, READING
from physics.core.views import blank_of, raw
from physics.group import WheelControllerGroup, assembly_of
from physics.solver.chassis import ChassisRecord
from physics.solver.machine import Machine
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
    layout: Layout  # of the whole record
    leaves: tuple[Leaf, ...]  # the stored fields that it needs
    decode: Callable[[Bytes], Floats]  # from their bytes, one row a sample


def group_of(subject: Subject) -> WheelControllerGroup:
    check_kind("subject", subject, Vehicle, WheelControllerGroup)
    return subject.group if isinstance(subject, Vehicle) else subject


def wheel_names(subject: Subject | Blueprint) -> list[str]:
    """Such as `front.left`, or `front` for a single wheel. A bare group's are `wheel0`, ..."""
    if isinstance(subject, WheelControllerGroup):
        return [f"wheel{place}" for place in range(len(subject.wheels))]
    blueprint = subject.blueprint if isinstance(subject, Vehicle) else subject
    return [key.removeprefix("axles.").removesuffix(".wheels") for key in blueprint.wheel_keys]


class Build(NamedTuple):
    """All that decides which channels a vehicle or a group has."""

    parts: tuple[str, ...]
    wheel_names: tuple[str, ...]


def build_of(subject: Subject | Blueprint) -> Build:
    owner = subject if isinstance(subject, Blueprint) else assembly_of(group_of(subject))
    return Build(tuple(_fitted_parts(raw(owner.chassis).machine)), tuple(wheel_names(subject)))


def taps_in(build: Build) -> Iterator[tuple[str, int, Tap]]:
    """Every channel's name, record and tap. The chassis is record 0, and the wheels follow."""
    for part in build.parts:
        for path, tap in _taps(ChassisRecord._layout, ("machine", part)).items():
            yield f"{part}.{path}", 0, tap
    for number, name in enumerate(build.wheel_names, 1):
        for path, tap in _taps(WheelRecord._layout, ()).items():
            yield f"{name}.{path}", number, tap


def _fitted_parts(machine: Machine) -> list[str]:
    """The parts that this vehicle has, by the name that their channels start with."""
    is_fitted = {
        **dict.fromkeys(("controls", "steering"), machine.axle_count > 0),
        "esc": machine.esc.is_available and machine.engine.is_fitted,
        **dict.fromkeys(("engine", "clutch", "gearbox", "cruise"), machine.engine.is_fitted),
        "tracks": machine.tracks.is_fitted,
        "rider": machine.rider.is_fitted,
        "hitch": machine.hitch.kind != "none",
        "turret": machine.turret.rate > 0,
    }
    return [name for name in is_fitted if is_fitted[name]]


@cache
def _taps(layout: Layout, owner: tuple[str, ...]) -> dict[str, Tap]:
    """The numbers that a part reports or is commanded. A stored vector is three channels."""
    record: Record = blank_of(layout.kind)
    for name in owner:
        record = getattr(record, name)
    taps = {}
    for path, _, field in record.walk(READING, CONTROL):
        is_constant = isinstance(field, Flag) and field.role is DERIVED
        if is_constant or (isinstance(field, Computed) and field.kind is not float):
            continue
        channel, steps = Channel(field.unit, field.help), (*owner, *path.split("."))
        for axis, suffix in enumerate((".x", ".y", ".z") if isinstance(field, Vector) else ("",)):
            taps[path + suffix] = _tap(channel, layout, steps, axis)
    return taps


def _tap(channel: Channel, layout: Layout, steps: tuple[str, ...], axis: int) -> Tap:
    """A computed reading: its inputs are recorded, and its formula is applied on decoding."""
    kind: type[Record] = layout.kind
    parts: list[Part[Any]] = []
    for step in steps[:-1]:
        part: Any = kind.fields[step]
        parts.append(part)
        kind = part.kind
    field = kind.fields[steps[-1]]

    def read(source: Source) -> Floats:
        columns = Columns(kind, source, tuple(parts))
        values = columns.evaluate(field) if field.formula else getattr(columns, field.name)
        return np.asarray(values[:, axis] if isinstance(field, Vector) else values, np.float64)

    tracker = _ReadTracker()
    with np.errstate(all="ignore"):
        read(tracker)
    leaves = tuple(tracker.leaves)
    return Tap(channel, layout, leaves, lambda samples: read(_Samples(leaves, samples)))


class _ReadTracker(Source):
    """A source that records which stored fields are read."""

    def __init__(self) -> None:
        self.leaves: dict[Leaf, None] = {}

    def read(self, leaf: Leaf) -> NDArray[Any]:
        self.leaves[leaf] = None
        return np.zeros(1, leaf.field.dtype)


class _Samples(Source):
    """A source that reads fields from recorded bytes instead of rows."""

    def __init__(self, leaves: tuple[Leaf, ...], samples: Bytes) -> None:
        names = {leaf: ".".join(leaf.path) for leaf in leaves}
        dtype = np.dtype([(name, leaf.field.dtype) for leaf, name in names.items()])
        self._names, self._values = names, samples.view(dtype)[:, 0]

    def read(self, leaf: Leaf) -> NDArray[Any]:
        values: NDArray[Any] = self._values[self._names[leaf]]
        return values
