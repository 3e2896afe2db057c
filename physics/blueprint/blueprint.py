"""`Blueprint`: a checked preset. It never changes; `with_values` makes another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from physics.blueprint import layers, rules
from physics.blueprint.parts import Body, Hull, Look, read_hull
from physics.chassis.parts import MAX_AXLES, Axle, Machine
from physics.chassis.record import Chassis
from physics.core.fields import checked_number
from physics.core.records import SETTING, STATE, Field, Part, Record
from physics.core.vectors import Vec3
from physics.setup import wheels as wheel_setup
from physics.setup.chassis import USUAL_DT, fit_chassis
from physics.wheel.record import WheelRecord
from presets import library
from presets.errors import InputError, nearest
from presets.files import Table

MACHINE_PARTS = tuple(
    name
    for name, field in Machine.fields.items()
    if isinstance(field, Part) and field.role is SETTING and name != "controls"
)
TOP_KEYS = (
    "description",
    "extends",
    "trailer",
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
WHEEL_TABLES = ("wheels", "left", "right")
PLACED_BY_AXLE = ("position", "spring.anchor")
MAX_SHAPES = 32
FILL = 0.75  # a vehicle's inertia, over that of a solid box around it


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
        return blueprint.with_values(values) if values else blueprint

    def __init__(self, table: Table, path: Path, towed_by: tuple[Path, ...] = ()) -> None:
        self.table, self.path, self.name = table, path, path.stem
        self.body, self.look, self.chassis = Body(), Look(), Chassis()
        self.machine = self.chassis.machine
        self.axles: dict[str, Axle] = {}
        self.wheels: list[WheelRecord] = []
        self.wheel_keys: list[str] = []  # such as "axles.front.left"
        self.hubs: list[Vec3] = []
        self.hulls: list[Hull] = []
        self._read_parts()
        self._read_axles()
        self._read_shapes()
        for key, reason in rules.faults(self):
            raise InputError(f"{path}: {key}: {reason}")
        self._balance()
        self.trailer = self._read_trailer(towed_by)

    def with_values(self, values: Mapping[str, Any]) -> Blueprint:
        """This blueprint with some values replaced, by dotted key. `None` leaves one out."""
        layer = layers.anchored(layers.nested(values), Path("override"))
        if "extends" in layer:
            raise InputError("extends cannot be overridden. Name that preset as the vehicle.")
        for key in layer.keys() - set(TOP_KEYS):  # most likely a setting without its tables
            known = [*TOP_KEYS, *(setting.key for setting in self.settings())]
            endings = [each for each in known if each.endswith(f".{key}")]
            offer = nearest(key, endings or known)
            raise InputError(f"{self.path}: {key}: there is no such key. {offer}")
        return Blueprint(layers.laid_over(self.table, layer), self.path)

    @property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The least and greatest corner of the collision shapes, in the preset's frame."""
        points = np.concatenate(self.hulls)
        return Vec3(*points.min(axis=0).tolist()), Vec3(*points.max(axis=0).tolist())

    def settings(self) -> Iterator[Setting]:
        """Every declared setting with its present value. Each wheel's are under its own key."""
        records: dict[str, Record] = {"body": self.body, "look": self.look, "air": self.chassis.air}
        records |= {name: getattr(self.machine, name) for name in MACHINE_PARTS}
        records |= {f"axles.{name}": axle for name, axle in self.axles.items()}
        records |= dict(zip(self.wheel_keys, self.wheels, strict=True))
        for prefix, record in records.items():
            for path, part, field in record.walk(SETTING):
                if not (isinstance(record, WheelRecord) and path in PLACED_BY_AXLE):
                    value, is_derived = field.load(part), part.is_derived(field.name)
                    yield Setting(f"{prefix}.{path}", field, value, is_derived)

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
                    raise InputError(f"there is no such setting. {record.offer(name, SETTING)}")
                setattr(record, name, table[name])

    def _text(self, table: Table, key: str) -> str:
        text = table.get(key, "")
        if not isinstance(text, str):
            raise InputError(f"{self.path}: {key} must be text in quotes, not {text!r}.")
        return text

    def _check_model(self) -> None:
        model, name = self.model, f"{self.path}: model"
        for key, text in (("file", model.get("file")), ("forward", model.get("forward", ""))):
            if not isinstance(text, str):
                raise InputError(f"{name}.{key} must be text in quotes, not {text!r}.")
        names = model.get("wheels", [])
        if not isinstance(names, list) or not all(isinstance(each, str) for each in names):
            raise InputError(f"{name}.wheels must be a list of names in quotes, not {names!r}.")
        checked_number(f"{name}.scale", model.get("scale", 1.0), MODEL_SCALES, "")

    def _read_parts(self) -> None:
        table, machine = self.table, self.machine
        self.model = self._table(table, "model")
        for prefix, keys, known in (("", table, TOP_KEYS), ("model.", self.model, MODEL_KEYS)):
            for key in keys.keys() - set(known):
                offer = nearest(key, known)
                raise InputError(f"{self.path}: {prefix}{key}: there is no such key. {offer}")
        if self.model:
            self._check_model()
        look = dict(self._table(table, "look"))
        self.description, self.style = self._text(table, "description"), self._text(look, "style")
        look.pop("style", None)
        self._fill(self.look, look, "look")
        self._fill(self.body, self._table(table, "body"), "body")
        self._fill(self.chassis.air, self._table(table, "air"), "air")
        for name in MACHINE_PARTS:
            self._fill(getattr(machine, name), self._table(table, name), name)
        machine.raw.is_fitted, machine.raw.has_engine = True, "engine" in table
        machine.raw.has_tracks, machine.raw.has_rider = "tracks" in table, "rider" in table

    def _read_axles(self) -> None:
        tables = self._table(self.table, "axles")
        if not 0 < len(tables) <= MAX_AXLES:
            reason = f"a vehicle needs wheels, on 1 to {MAX_AXLES} axles such as [axles.front]"
            raise InputError(f"{self.path}: axles: {reason}.")
        places = {}
        for name in tables:
            table, axle = self._table(tables, name, "axles."), Axle()
            self._fill(
                axle, {k: v for k, v in table.items() if k not in WHEEL_TABLES}, f"axles.{name}"
            )
            if not {"y", "track"} <= table.keys():
                offer = nearest(name, tables.keys() - {name}) if len(tables) > 1 else ""
                reason = f"no such axle exists, and a new one needs y and track. {offer}"
                raise InputError(f"{self.path}: axles.{name}: {reason}")
            places[name] = axle
        self.machine.raw.axle_count = len(places)
        for place, name in enumerate(sorted(places, key=lambda name: -places[name].y)):
            axle = self.axles[name] = Machine.axles.item(self.machine, place)
            axle.copy_roles(places[name], SETTING, STATE)
            axle.raw.left = len(self.wheels)
            for side in ("left", "right") if axle.track else ("wheels",):
                self._read_wheel(name, side)
            axle.raw.right = len(self.wheels) - 1
            if not axle.track and tables[name].keys() & {"left", "right"}:
                raise InputError(f"{self.path}: axles.{name}: a single wheel has no left or right.")

    def _read_wheel(self, name: str, side: str) -> None:
        axle, prefix = self.axles[name], f"axles.{name}."
        stack = {"wheels": self._table(self.table, "wheels")}
        for key in ("wheels", side):
            stack[prefix + key] = self._table(self.table["axles"][name], key, prefix)
        wheel, table = WheelRecord(), Table()
        for key, layer in stack.items():
            self._fill(WheelRecord(), layer, key)  # so that a fault is named where it was typed
            if "position" in layer or "anchor" in layer.get("spring", {}):
                raise InputError(f"{self.path}: {key}: the axle's y and track place its wheels.")
            table = layers.merged(table, layer)
        self._fill(wheel, table, prefix + side)
        x = {"left": -axle.track / 2, "right": axle.track / 2, "wheels": 0.0}[side]
        self.wheels.append(wheel)
        self.wheel_keys.append(prefix + side)
        self.hubs.append(Vec3(x, axle.y, wheel.wheel.radius))

    def _read_shapes(self) -> None:
        tables = self._table(self.table, "collision")
        if len(tables) > MAX_SHAPES:
            raise InputError(f"{self.path}: collision: at most {MAX_SHAPES} shapes.")
        for name in tables:
            table = self._table(tables, name, "collision.")
            with self._at(f"collision.{name}"):
                self.hulls.append(read_hull(table))
        if not self.hulls:  # a box over the wheels, from the hubs up
            hubs, radius = np.array(self.hubs), self.hubs[0].z
            center = (hubs.min(axis=0) + hubs.max(axis=0)) / 2 + (0, 0, radius)
            size = np.ptp(hubs, axis=0) * (1, 1, 0) + (radius, 2 * radius, 2 * radius)
            self.hulls.append(read_hull({"center": center.tolist(), "size": size.tolist()}))
        low, high = self.bounds
        x, y, z = ((side * side) * FILL * self.body.mass / 12 for side in high - low)
        middle = sum(hub.y for hub in self.hubs) / len(self.hubs)
        center_of_mass = Vec3(0.0, middle, low.z + 0.3 * (high.z - low.z))
        self.body.derive(inertia=Vec3(y + z, x + z, x + y), center_of_mass=center_of_mass)

    def _balance(self) -> None:
        """Sets each strut so that, under its share of the weight, the hub rests where stated."""
        machine, center = self.machine.raw, self.body.center_of_mass
        hitch, coupler, tracks = machine.hitch, machine.coupler, machine.tracks
        hitch.local_position, coupler.local_position = (
            hitch.position - center,
            coupler.position - center,
        )
        tracks.local_idler, tracks.local_sprocket = tracks.idler - center, tracks.sprocket - center
        coupler.derive(legs_y=0.75 * coupler.position.y)
        places = [(hub - center)[:2] for hub in self.hubs]
        carried = (hitch.local_position[:2], hitch.carried_mass)
        if coupler.kind != "none":  # the axles then share evenly, and the coupler takes the rest
            middle = sum(y for _, y in places) / len(places)
            places = [(x, middle) for x, _ in places] + [coupler.local_position[:2]]
        loads = wheel_setup.share_weight(places, self.body.mass, carried)
        wheel_setup.set_static_loads(self.wheels, loads[: len(self.wheels)])
        for wheel, hub in zip(self.wheels, self.hubs, strict=True):
            wheel_setup.derive_settings(wheel)
            length = wheel_setup.rest_length(wheel)
            outward = Vec3(wheel.wheel.rim_offset * (-1.0 if hub.x < 0 else 1.0), 0.0, 0.0)
            top = hub - center - outward + wheel_setup.strut_direction(wheel) * length
            wheel.raw.position, wheel.raw.spring.length = top, length
        self.chassis.raw.mass = self.body.mass
        fit_chassis(self.chassis, self.wheels, self.body.mass, self.body.inertia, USUAL_DT)

    def _read_trailer(self, towed_by: tuple[Path, ...]) -> Blueprint | None:
        if not self.table.get("trailer"):
            return None
        chain = layers.check_chain(self.path, towed_by, "trailer")
        layers.check_chain(Path(self.table["trailer"]), chain, "trailer")
        trailer = _load(Path(self.table["trailer"]), chain)
        if reason := rules.hitch_fault(self, trailer):
            raise InputError(f"{self.path}: trailer: {reason}")
        return trailer


def _load(path: Path, towed_by: tuple[Path, ...]) -> Blueprint:
    """Files are read each time, so that an edit shows; only the checking is cached."""
    blueprint = _build(tuple(layers.read_layers(path.absolute())), towed_by)
    if blueprint.trailer and blueprint._read_trailer(towed_by) is not blueprint.trailer:
        return Blueprint(blueprint.table, blueprint.path, towed_by)
    return blueprint


@lru_cache(maxsize=64)
def _build(texts: tuple[tuple[Path, str], ...], towed_by: tuple[Path, ...]) -> Blueprint:
    return Blueprint(layers.stacked(texts), texts[-1][0], towed_by)
