"""`Blueprint`: a checked preset. It never changes; `with_values` makes another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from physics.blueprint import derived, layers, rules
from physics.blueprint.changes import FITTED_BY_TABLE
from physics.blueprint.layers import TRAILER_VALUES, WHEEL_TABLES
from physics.blueprint.parts import Body, Hull, Look, read_hull
from physics.core import library
from physics.core.descriptor import Field
from physics.core.errors import InputError, check_table, nearest
from physics.core.fields import checked_number
from physics.core.files import Table
from physics.core.records import Part, Record, nearest_field
from physics.core.roles import MODEL_TABLE, SETTING
from physics.core.vectors import Vec3
from physics.core.views import copy_of, copy_tables, raw, working_view
from physics.model.tires import derive_size, file_of
from physics.powertrain.records import MAX_AXLES, Axle
from physics.solver.chassis import ChassisRecord
from physics.solver.machine import Machine
from physics.tire.magic_formula import MagicFormula
from physics.wheel.record import WheelRecord

MACHINE_PARTS = tuple(
    name
    for name, field in Machine.fields.items()
    if isinstance(field, Part) and field.role is SETTING and name != "controls"
)
TOP_KEYS = (
    "description",
    "extends",
    "trailer",
    TRAILER_VALUES,
    "look",
    "model",
    "body",
    "collision",
    "air",
    "wheels",
    "axles",
    *MACHINE_PARTS,
)
MODEL_KEYS = ("file", "scale", "forward", "wheels")
MODEL_SCALES = (1e-9, 1e9)
PLACED_BY_AXLE = ("position", "spring.anchor")
MAX_SHAPES = 32


Wheels = dict[tuple[str, ...], WheelRecord]
"""Wheels as they were read, by the keys of the tables that made them."""


class Setting(NamedTuple):
    """One value that a preset can state, under its dotted key."""

    key: str
    field: Field[Any]
    value: Any
    is_derived: bool


class Blueprint:
    """What a vehicle is built from.

    `body.center_of_mass`, `hulls` and `hubs` are in the preset's frame, whose origin is on the
    ground. The `wheels`' positions are in the chassis frame, whose origin is the center of mass.
    """

    @classmethod
    def load(cls, preset: str | Path, values: Mapping[str, Any] | None = None) -> Blueprint:
        """Reads a preset by name or path. `values` override it, by dotted key."""
        blueprint = _load(library.find(preset, "vehicles", "trailers"), ())
        return blueprint if values is None else blueprint.with_values(values)

    def __init__(
        self,
        table: Table,
        path: Path,
        towed_by: tuple[Path, ...] = (),
        read: Mapping[str, Any] = MappingProxyType({}),
    ) -> None:
        """`read` has what another blueprint made of the tables that this one shares with it."""
        if not (isinstance(table, dict) and isinstance(path, Path)):
            raise InputError("A Blueprint takes a table and its Path. Use Blueprint.load(preset).")
        self.table, self.path, self.name = table, path, path.stem
        self._read = dict(read)  # by top-level key, before anything is derived
        self.body, self.look, self.chassis = Body(), Look(), ChassisRecord()
        self.machine = self.chassis.machine
        self.axles: dict[str, Axle] = {}
        self.wheels: list[WheelRecord] = []
        self.wheel_keys: list[str] = []  # such as "axles.front.left"
        self.hubs: list[Vec3] = []
        self.hulls: list[Hull] = []
        self._read_parts()
        self._read_axles()
        self._read_shapes()
        derived.derive_body(self)
        derived.derive_limiter(self)
        for key, reason in rules.faults(self):
            raise InputError(f"{path}: {key}: {reason}")
        derived.place_struts(self)
        self.trailer = self._read_trailer(towed_by)

    def with_values(self, values: Mapping[str, Any]) -> Blueprint:
        """This blueprint with some values replaced, by dotted key. `None` leaves one out.

        A key that starts with `trailer.` goes to the trailer.
        """
        check_table("values", values)
        own, towed = layers.split_off_trailer(values)
        layer = layers.nested(own)
        if "extends" in layer:
            raise InputError("extends cannot be overridden. Name that preset as the vehicle.")
        self._check_top_keys(layer)
        layer = layers.anchored(layer, self.path, Path())
        table = layers.laid_over(self.table, layer)
        if towed:
            table[TRAILER_VALUES] = self._table(table, TRAILER_VALUES) | towed
        edited = set(layer)
        if edited & {"wheels", "axles"} or not self._has_current_tires():
            edited.add("axles")
        read = {key: made for key, made in self._read.items() if key not in edited}
        return Blueprint(table, self.path, read=read)

    @property
    def train(self) -> list[Blueprint]:
        """This blueprint, and then those of all that it tows."""
        return [self, *(self.trailer.train if self.trailer else ())]

    @cached_property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The least and greatest corner of the collision shapes, in the preset's frame."""
        points = np.concatenate(self.hulls)
        return Vec3(*points.min(axis=0).tolist()), Vec3(*points.max(axis=0).tolist())

    def settings(self) -> Iterator[Setting]:
        """Every declared setting with its present value. Each wheel's are under its own key."""
        records = self._parts()
        records |= {f"axles.{name}": axle for name, axle in self.axles.items()}
        records |= dict(zip(self.wheel_keys, self.wheels, strict=True))
        for prefix, record in records.items():
            for path, part, field in record.walk(SETTING):
                if not (isinstance(record, WheelRecord) and path in PLACED_BY_AXLE):
                    value, is_derived = field.load(part), part.is_derived(field.name)
                    yield Setting(f"{prefix}.{path}", field, value, is_derived)

    def _has_current_tires(self) -> bool:
        return all(map(_is_current, set(map(file_of, self.wheels))))

    def _parts(self) -> dict[str, Record]:
        """The records that a table of the same name fills."""
        records: dict[str, Record] = {"body": self.body, "look": self.look, "air": self.chassis.air}
        return records | {name: getattr(self.machine, name) for name in MACHINE_PARTS}

    def _check_top_keys(self, table: Table) -> None:
        """Checks the top-level keys. A wrong one is often a misspelled table, or a bare setting."""
        for key in table.keys() - set(TOP_KEYS):
            records = self._parts() | {"wheels": WheelRecord()}
            known = [f"{name}.{path}" for name in records for path in _paths(records[name])]
            endings = [each for each in known if each.endswith(f".{key}")]
            offer = nearest(key, endings or [*TOP_KEYS, *known])
            raise InputError(f"{self.path}: {key}: there is no such key. {offer}")

    @contextmanager
    def _at(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {key}: {error}") from None

    def _table(self, parent: Table, key: str, prefix: str = "") -> Table:
        table = parent.get(key, {})
        if not isinstance(table, dict):
            raise InputError(f"{self.path}: {prefix}{key} must be a table, as in [{prefix}{key}].")
        return table

    def _fill(self, record: Record, table: Table, key: str) -> None:
        """Sets a record's settings from a table, naming the key of any that is wrong."""
        if "rate" in table and "max_force" in table:
            raise InputError(f"{self.path}: {key}: state rate or max_force, not both.")
        for name in sorted(table, key=lambda name: name == "rate"):
            field = record.fields.get(name)
            if isinstance(field, Part) and field.role is SETTING:
                self._fill(field.load(record), self._table(table, name, f"{key}."), f"{key}.{name}")
                continue
            with self._at(f"{key}.{name}"):
                if field is None or field.role is not SETTING:
                    raise InputError(f"there is no such setting. {_offer(record, name)}")
                setattr(record, name, table[name])

    def _text(self, table: Table, key: str) -> str:
        text = table.get(key, "")
        if not isinstance(text, str):
            raise InputError(f"{self.path}: {key} must be text in quotes, not {text!r}.")
        return text

    def _check_model(self) -> None:
        model, name = self.model, f"{self.path}: model"
        for key in model.keys() - set(MODEL_KEYS):
            raise InputError(f"{name}.{key}: there is no such key. {nearest(key, MODEL_KEYS)}")
        for key, text in (("file", model.get("file")), ("forward", model.get("forward", ""))):
            if not isinstance(text, str):
                raise InputError(f"{name}.{key} must be text in quotes, not {text!r}.")
        names = model.get("wheels", [])
        if not isinstance(names, list) or not all(isinstance(each, str) for each in names):
            raise InputError(f"{name}.wheels must be a list of names in quotes, not {names!r}.")
        checked_number(f"{name}.scale", model.get("scale", 1.0), MODEL_SCALES, "")

    def _read_parts(self) -> None:
        table, machine = self.table, self.machine
        self._check_top_keys(table)
        self.model = self._table(table, "model")
        if self.model:
            self._check_model()
        look = dict(self._table(table, "look"))
        self.description, self.style = self._text(table, "description"), self._text(look, "style")
        look.pop("style", None)
        for name, record in self._parts().items():
            own = look if name == "look" else self._table(table, name)
            if own and name not in self._read:
                self._fill(record, own, name)
                self._read[name] = copy_of(type(record), record)
            elif own:
                copy_tables(record, self._read[name], MODEL_TABLE)
        for name in FITTED_BY_TABLE:
            raw(getattr(machine, name)).is_fitted = name in table

    def _read_axles(self) -> None:
        tables = self.table.get("axles")
        if not isinstance(tables, dict) or not 0 < len(tables) <= MAX_AXLES:
            reason = f"a vehicle needs wheels, on 1 to {MAX_AXLES} axles such as [axles.front]"
            raise InputError(f"{self.path}: axles: {reason}.")
        if "axles" not in self._read:
            self._read["axles"] = {name: self._read_axle(tables, name) for name in tables}, Wheels()
        places, known = self._read["axles"]
        raw(self.machine).axle_count = len(places)
        for place, name in enumerate(sorted(places, key=lambda name: -places[name].y)):
            axle = self.axles[name] = Machine.axles.part.view(self.machine, place)
            copy_tables(axle, places[name], MODEL_TABLE)
            raw(axle).left = len(self.wheels)
            for side in ("left", "right") if axle.track else ("wheels",):
                self._read_wheel(name, side, known)
            raw(axle).right = len(self.wheels) - 1
            if not axle.track and tables[name].keys() & {"left", "right"}:
                raise InputError(f"{self.path}: axles.{name}: a single wheel has no left or right.")

    def _read_axle(self, tables: Table, name: str) -> Axle:
        table, axle, key = self._table(tables, name, "axles."), Axle(), f"axles.{name}"
        self._fill(axle, {own: table[own] for own in table if own not in WHEEL_TABLES}, key)
        if missing := [own for own in ("y", "track") if own not in table]:
            others = tables.keys() - {name}
            offer = f" {nearest(name, others)}" if others and len(missing) == 2 else ""
            raise InputError(f"{self.path}: {key}: an axle needs {' and '.join(missing)}.{offer}")
        return axle

    def _stacked_wheel(self, stack: dict[str, Table], known: Wheels) -> WheelRecord:
        """Each layer is filled in alone first, to name the table at fault."""
        table, last = Table(), ""
        for key, layer in stack.items():
            if layer and (key,) not in known:
                self._fill(known.setdefault((key,), WheelRecord()), layer, key)
                if "position" in layer or "anchor" in layer.get("spring", {}):
                    raise InputError(
                        f"{self.path}: {key}: the axle's y and track place its wheels."
                    )
            table, last = layers.merged(table, layer), key
        self._fill(wheel := WheelRecord(), table, last)
        return wheel

    def _read_wheel(self, name: str, side: str, known: Wheels) -> None:
        axle, prefix = self.axles[name], f"axles.{name}."
        stack = {"wheels": self._table(self.table, "wheels")}
        for key in ("wheels", side):
            stack[prefix + key] = self._table(self.table["axles"][name], key, prefix)
        in_use = tuple(key for key, layer in stack.items() if layer)
        if in_use not in known:
            known[in_use] = self._stacked_wheel(stack, known)
        wheel = copy_of(WheelRecord, known[in_use])
        derive_size(working_view(wheel))
        x = {"left": -axle.track / 2, "right": axle.track / 2, "wheels": 0.0}[side]
        self.wheels.append(wheel)
        self.wheel_keys.append(prefix + side)
        self.hubs.append(Vec3(x, axle.y, wheel.wheel.radius))

    def _read_shapes(self) -> None:
        tables = self._table(self.table, "collision")
        if len(tables) > MAX_SHAPES:
            raise InputError(f"{self.path}: collision: at most {MAX_SHAPES} shapes.")
        if "collision" not in self._read:
            self._read["collision"] = [self._read_shape(tables, name) for name in tables]
        self.hulls = list(self._read["collision"]) or [derived.box_over_wheels(self.hubs)]

    def _read_shape(self, tables: Table, name: str) -> Hull:
        table = self._table(tables, name, "collision.")
        with self._at(f"collision.{name}"):
            return read_hull(table)

    def _read_trailer(self, towed_by: tuple[Path, ...]) -> Blueprint | None:
        values = self._table(self.table, TRAILER_VALUES)
        if not self.table.get("trailer"):
            if values:
                reason = "there is no trailer to take this. Set trailer to a preset's name."
                raise InputError(f"{self.path}: trailer.{next(iter(values))}: {reason}")
            return None
        chain = layers.check_chain(self.path, towed_by, "trailer")
        layers.check_chain(Path(self.table["trailer"]), chain, "trailer")
        trailer = _load(Path(self.table["trailer"]), chain)
        if values:
            try:
                trailer = trailer.with_values(values)
            except InputError as error:  # the trailer's file is not at fault
                reason = str(error).removeprefix(f"{trailer.path}: ")
                raise InputError(f"{self.path}: trailer.{reason}") from None
        if reason := rules.hitch_fault(self, trailer):
            raise InputError(f"{self.path}: trailer: {reason}")
        return trailer


def _paths(record: Record) -> list[str]:
    return [path for path, _, _ in record.walk(SETTING)]


def _offer(record: Record, name: str) -> str:
    """A wheel's setting is often typed straight under its axle."""
    if isinstance(record, Axle):
        for path in _paths(WheelRecord()):
            steps = path.split(".")
            if name in steps:
                return nearest(name, [".".join(["wheels", *steps[: steps.index(name) + 1]])])
    return nearest_field(type(record), name, SETTING)


def _load(path: Path, towed_by: tuple[Path, ...]) -> Blueprint:
    """Files are read each time, so that an edit shows; only the checking is cached."""
    blueprint = _build(tuple(layers.read_layers(path.absolute())), towed_by)
    is_new_trailer = blueprint._read_trailer(towed_by) is not blueprint.trailer
    if is_new_trailer or not blueprint._has_current_tires():
        return Blueprint(blueprint.table, blueprint.path, towed_by)
    return blueprint


def _is_current(tire: MagicFormula | None) -> bool:
    with suppress(InputError):  # building the blueprint again names the key
        return not tire or MagicFormula.load(tire.path) == tire
    return False


@lru_cache(maxsize=64)
def _build(texts: tuple[tuple[Path, str], ...], towed_by: tuple[Path, ...]) -> Blueprint:
    return Blueprint(layers.stacked(texts), texts[-1][0], towed_by)
