"""The settings that a vehicle has, in sections, and the changes that set each in its preset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from game.interface.menu import title_of
from game.workshop.tuning import wheel_tables
from physics import Blueprint
from physics.blueprint.blueprint import PLACED_BY_AXLE
from physics.blueprint.changes import Changes, Key, stated
from physics.blueprint.layers import RIVALS
from physics.core.descriptor import Field
from physics.core.records import Record
from physics.core.roles import SETTING
from physics.wheel.record import WheelRecord

ALL_WHEELS: Key = ("wheels",)
WHEEL_SECTIONS = {
    "Springs": "spring",
    "Dampers": "damper",
    "Bump stops": "bump_stop max_suspension",
    "Anti-roll": "arb roll_center force_app",
    "Alignment": "camber toe caster use_camber swivel",
    "Tires": "friction load_rating rolling",
    "Rims": "wheel.",
    "ABS and traction control": "stability_control",
    "Damage": "damage",
    "Ground and drawing": "",
}
"""The starts of the names in each. The last takes the rest, so that a new setting always shows."""
INITIALS = {"abs", "tcs", "arb", "esc"}


@dataclass(frozen=True)
class Entry:
    """One setting, of one part or of several wheels at once."""

    table: Key
    name: str  # dotted, from the record
    field: Field[Any]
    records: Sequence[Record]
    narrower: Sequence[Key] = ()  # the tables whose values would override this one's
    wider: Sequence[Key] = ()

    @cached_property
    def key(self) -> Key:
        return (*self.table, *self.name.split("."))

    @cached_property
    def dotted(self) -> str:
        return ".".join(self.key)

    @cached_property
    def all_values(self) -> list[Any]:
        """One for each record."""
        return list(map(attrgetter(self.name), self.records))

    @cached_property
    def values(self) -> list[Any]:
        """Each different value, in the records' order."""
        return list(dict.fromkeys(self.all_values))

    @cached_property
    def is_derived(self) -> bool:
        owner, _, name = self.name.rpartition(".")
        name = name if self.field.dtype is not None else RIVALS[name]
        parts = map(attrgetter(owner), self.records) if owner else self.records
        return all(part.is_derived(name) for part in parts)

    def set_to(self, value: Any) -> Changes:
        """The changes that give all of its records this value, or a derived one for `None`."""
        return dict.fromkeys(self._keys_in(self.table, *self.narrower)) | {self.key: value}

    def set_each(self, values: Sequence[Any]) -> Changes:
        """The changes that give each wheel its own value, stated once where an axle's agree."""
        changes: dict[Key, Any] = {}
        left = list(values)
        for axle in (t for t in (self.table, *self.narrower) if t[2:] == ("wheels",)):
            sides = [table for table in self.narrower if table[1] == axle[1] and table != axle]
            own, left = left[: len(sides) or 1], left[len(sides) or 1 :]
            changes |= replace(self, table=axle, narrower=sides).set_to(own[0])
            if own[-1] != own[0]:
                changes |= replace(self, table=sides[-1], narrower=()).set_to(own[-1])
        return changes

    def has_effect(self, blueprint: Blueprint) -> bool:
        """False for the few settings of every wheel that this kind of vehicle ignores."""
        if self.name.startswith(("arb", "roll_center")):
            return any(axle.track for axle in blueprint.axles.values())
        if self.name.startswith(("friction.lateral.", "friction.longitudinal.")):
            return not all(wheel.friction.file for wheel in blueprint.wheels)
        return not (self.name.startswith("stability") and blueprint.machine.tracks.is_fitted)

    def as_in(self, preset: Blueprint) -> Changes:
        return {key: stated(preset.table, key) for key in self._keys_in(self.table, *self.narrower)}

    def is_among(self, changes: Changes) -> bool:
        return bool(changes) and not changes.keys().isdisjoint(self._bearing_keys)

    def can_be_derived(self, blueprint: Blueprint) -> bool:
        """Not if a wider table, such as `[wheels]`, states a value that this one would inherit."""
        is_inherited = any(
            stated(blueprint.table, k) is not None for k in self._keys_in(*self.wider)
        )
        is_derivable = self.field.derived or self.name == "spring.rate"
        return is_derivable and not (is_inherited or self.is_derived)

    @cached_property
    def _bearing_keys(self) -> list[Key]:
        return self._keys_in(self.table, *self.narrower, *self.wider)

    def _keys_in(self, *tables: Key) -> list[Key]:
        *owner, name = self.name.split(".")
        names = (name, RIVALS[name]) if owner == ["spring"] and name in RIVALS else (name,)
        return [(*table, *owner, each) for table in tables for each in names]


class Section(NamedTuple):
    title: str
    entries: list[Entry]


class Sheet:
    """`scope` is the table that wheel settings go to: all wheels', an axle's or one wheel's."""

    def __init__(self, blueprint: Blueprint, scope: Key) -> None:
        self.blueprint, self._tables = blueprint, wheel_tables(blueprint)
        self.scope = scope if scope in self._tables else ALL_WHEELS
        self.scopes = {table: _scope_title(table) for table in self._tables}
        self.places = _places(blueprint, self.scope)

    @cached_property
    def wheel_sections(self) -> list[Section]:
        wheels = [self.blueprint.wheels[place] for place in self.places]
        wider = [table for table, inner in self._tables.items() if self.scope in inner]
        narrower = self._tables[self.scope]
        return [
            Section(title, [Entry(self.scope, *each, wheels, narrower, wider) for each in fields])
            for title, fields in _wheel_fields().items()
        ]

    @cached_property
    def part_sections(self) -> list[Section]:
        return [
            Section(title, [Entry(table, name, field, [record]) for name, field in fields])
            for title, table, record, fields in self._parts()
        ]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By dotted key."""
        sections = self.wheel_sections + self.part_sections
        return {entry.dotted: entry for section in sections for entry in section.entries}

    def _parts(self) -> Iterator[tuple[str, Key, Record, list[tuple[str, Field[Any]]]]]:
        blueprint, machine = self.blueprint, self.blueprint.machine
        has_shafts = machine.engine.is_fitted and not machine.tracks.is_fitted
        driven = [axle for axle in blueprint.axles.values() if axle.drive_share]
        fitted = {
            "engine": machine.engine.is_fitted,
            "clutch": machine.engine.is_fitted,
            "gearbox": machine.engine.is_fitted,
            "center_differential": has_shafts and len(driven) > 1,
            "tracks": machine.tracks.is_fitted,
            "steering": any(axle.steer for axle in blueprint.axles.values()),
            "brakes": True,
            "esc": machine.engine.is_fitted and machine.esc.is_available,
            "cruise": machine.engine.is_fitted,
            "arcade": machine.engine.is_fitted,
            "rider": machine.rider.is_fitted,
            "turret": "turret" in blueprint.table,
            "hitch": "hitch" in blueprint.table,
            "coupler": "coupler" in blueprint.table,
        }
        records: dict[str, Record] = {"body": blueprint.body, "air": blueprint.chassis.air}
        records |= {name: getattr(machine, name) for name in fitted if fitted[name]}
        records |= {} if blueprint.model else {"look": blueprint.look}
        for name, record in records.items():
            yield label_of(name), (name,), record, _fields(record)
        for name, axle in blueprint.axles.items():
            has_differential = has_shafts and axle.drive_share and axle.track
            parts = {"drive_share": has_shafts, "differential": has_differential}
            lacks = tuple(part for part, is_there in parts.items() if not is_there)
            fields = [each for each in _fields(axle) if not each[0].startswith(lacks)]
            yield f"{title_of(name)} axle", ("axles", name), axle, fields


@cache
def label_of(name: str) -> str:
    """A setting's name as a row shows it, under its section's title."""
    *owners, last = name.split(".")
    kept = [owner for owner in owners if owner in ("longitudinal", "lateral", "differential")]
    words = "_".join((*kept, last)).split("_")
    return title_of(" ".join(word.upper() if word in INITIALS else word for word in words))


def _scope_title(table: Key) -> str:
    if table == ALL_WHEELS:
        return "All wheels"
    return f"{title_of(table[1])} {'axle' if table[2] == 'wheels' else table[2]}"


def _places(blueprint: Blueprint, table: Key) -> range:
    if table == ALL_WHEELS:
        return range(len(blueprint.wheels))
    axle = blueprint.axles[table[1]]
    first = axle.right if table[2] == "right" else axle.left
    return range(first, (axle.left if table[2] == "left" else axle.right) + 1)


def _fields(record: Record) -> list[tuple[str, Field[Any]]]:
    return [(name, field) for name, _, field in record.walk(SETTING)]


@cache
def _wheel_fields() -> dict[str, list[tuple[str, Field[Any]]]]:
    sections: dict[str, list[tuple[str, Field[Any]]]] = {title: [] for title in WHEEL_SECTIONS}
    for name, field in _fields(WheelRecord()):
        if name not in PLACED_BY_AXLE:
            starts = ((title, tuple(text.split(" "))) for title, text in WHEEL_SECTIONS.items())
            sections[next(title for title, s in starts if name.startswith(s))].append((name, field))
    return sections
