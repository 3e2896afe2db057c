"""`Tuning`: a running vehicle's edits, their history, and the preset's file behind them."""

import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

from physics import Blueprint, InputError, Vehicle
from physics.blueprint import layers
from physics.blueprint.changes import Changes, Key, changed, difference
from physics.core import library
from physics.core.files import Table
from physics.core.records import Record

UNDO_DEPTH = 200
LONGEST_NAME = 60
FILE_NAME = re.compile(r"\w[\w \-]*")  # what every system can store, and the command line can take
DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # names that Windows keeps for itself
ASSISTS = ("abs_enabled", "tcs_enabled")
SWITCHED_PARTS = {"automatic": "gearbox", "enabled": "esc"}

_presets = WeakKeyDictionary[Blueprint, Blueprint]()
"""What each tuned blueprint came from, so that a copy of a tuned vehicle counts as unsaved too."""


class Tuning:
    """`check` may refuse a blueprint with an `InputError`, before the vehicle takes it on."""

    def __init__(
        self, vehicle: Vehicle, check: Callable[[Blueprint], object] = lambda _: None
    ) -> None:
        self.vehicle, self.preset = vehicle, _presets.get(vehicle.blueprint, vehicle.blueprint)
        self.unsaved: Changes = difference(self.preset.table, vehicle.blueprint.table)
        self.file_fault = ""  # why the preset's file does not load as it now stands
        self._check = check
        self._past: deque[Table] = deque(maxlen=UNDO_DEPTH)
        self._future: list[Table] = []
        self._gesture: object = None
        self._files = [self.preset.path]
        self._watch_files()

    @property
    def blueprint(self) -> Blueprint:
        return self.vehicle.blueprint

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, changes: Changes, gesture: object = None) -> None:
        """Applies the changes. Edits in a row with one `gesture`, such as a drag, undo as one."""
        before = self.blueprint.table
        table = changed(before, changes)
        is_new = bool(difference(before, table))
        goes_on = gesture is not None and gesture is self._gesture
        self._apply_table(table, {key[-1] for key in changes})
        if is_new and not goes_on:
            self._past.append(before)
            self._future.clear()
        self._gesture = gesture if is_new or goes_on else None

    def undo(self) -> None:
        if self._past:
            present = self.blueprint.table
            self._apply_table(self._past[-1])
            self._past.pop()
            self._future.append(present)

    def redo(self) -> None:
        if self._future:
            present = self.blueprint.table
            self._apply_table(self._future[-1])
            self._future.pop()
            self._past.append(present)

    def revert(self) -> None:
        """Goes back to the preset. That too can be undone."""
        self.edit(difference(self.blueprint.table, self.preset.table))

    def destination(self, name: str) -> Path:
        """The file that this name saves to: the preset's own, or one in the user's folder."""
        name = re.sub(r"(?i)\.toml$", "", name.strip())
        if len(name) > LONGEST_NAME or not FILE_NAME.fullmatch(name):
            raise InputError(f"A name needs 1 to {LONGEST_NAME} letters, digits, spaces, - or _.")
        if DEVICES.fullmatch(name.casefold()):
            raise InputError(f"Windows allows no file named '{name}'. Choose another name.")
        known = None
        with suppress(InputError):
            known = library.find(name, "vehicles", "trailers")
        if known and known.is_relative_to(library.BUILT_IN):
            raise InputError(f"'{name}' is a built-in preset. Choose another name.")
        is_trailer = self.blueprint.machine.coupler.kind != "none"
        folder = library.user_folder() / ("trailers" if is_trailer else "vehicles")
        return known or folder / f"{name}.toml"

    def save(self, path: Path, replace: bool = False) -> None:
        """Saves the vehicle as it now drives. That file is its preset from then on."""
        from physics.blueprint.saving import save_preset  # tomlkit would slow every start

        save_preset(Blueprint(self.as_driven(), self.preset.path), path, replace)
        self._adopt(Blueprint.load(path), {})

    def as_driven(self) -> Table:
        """Its table, with what has been switched by key."""
        table = self.blueprint.table
        for name, is_on in self.switches().items():
            table = changed(table, self._switched(name, is_on))
        return table

    def safe_destination(self) -> Path:
        """Its own file if that is in the user's folder, and otherwise a new one there."""
        if self.preset.path.is_relative_to(library.user_folder().resolve()):
            return self.preset.path
        stem = re.sub(r"[^\w\-]", "_", f"my_{self.preset.name}")[: LONGEST_NAME - 6]
        paths = (self.destination(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
        return next(path for path in paths if not path.exists())

    def switches(self) -> dict[str, bool]:
        """Aids and gearbox mode, where keys have changed them from the preset. Edits keep these."""
        live, own = _switch_records(self.vehicle), _switch_records(self.blueprint)
        return {
            name: getattr(records[0], name)
            for name, records in live.items()
            if getattr(records[0], name) != getattr(own[name][0], name)
        }

    def reload_if_edited(self) -> str:
        """Reloads the preset's file if it has changed, and says what happened.

        Unsaved changes stay on top of it. A file that does not load leaves the vehicle as it is.
        """
        if self._read_stamps() == self._stamps:
            return ""
        self._watch_files()
        before, name = self.blueprint.table, self.preset.path.name
        try:
            self._adopt(Blueprint.load(self.preset.path), self.unsaved)
        except InputError as error:
            self.file_fault = str(error)
            return self.file_fault
        if difference(before, self.blueprint.table):
            self._past.append(before)
            self._future.clear()
        return f"Reloaded {name}" + (", with your unsaved changes on top" if self.unsaved else "")

    def _adopt(self, preset: Blueprint, unsaved: Changes) -> None:
        table = changed(preset.table, unsaved)
        self._apply(Blueprint(table, preset.path) if unsaved else preset, set())
        self.preset, self.file_fault = preset, ""
        self._count_unsaved()
        self._watch_files()

    def _apply_table(self, table: Table, named: set[str] | None = None) -> None:
        self._apply(Blueprint(table, self.preset.path), named or set())
        self._count_unsaved()

    def _count_unsaved(self) -> None:
        self.unsaved = difference(self.preset.table, self.blueprint.table)
        if self.unsaved:
            _presets[self.blueprint] = self.preset

    def _apply(self, blueprint: Blueprint, named: set[str]) -> None:
        self._check(blueprint)
        kept = {name: is_on for name, is_on in self.switches().items() if name not in named}
        self.vehicle.apply(blueprint)
        self._gesture = None
        for name, is_on in kept.items():
            for record in _switch_records(self.vehicle)[name]:
                setattr(record, name, is_on)

    def _switched(self, name: str, is_on: bool) -> dict[Key, bool | None]:
        if name not in ASSISTS:
            return {(SWITCHED_PARTS[name], name): is_on}
        inner, key = wheel_tables(self.blueprint)[("wheels",)], ("stability_control", name)
        return {(*table, *key): None for table in inner} | {("wheels", *key): is_on}

    def _watch_files(self) -> None:
        try:
            self._files = [path for path, _ in layers.read_layers(self.preset.path)]
        except InputError:  # go on watching the last known files, which include the broken one
            self._files = [*dict.fromkeys((*self._files, self.preset.path))]
        self._files += {
            Path(name) for wheel in self.blueprint.wheels if (name := wheel.friction.file)
        }
        self._stamps = self._read_stamps()

    def _read_stamps(self) -> list[tuple[int, int] | None]:
        return [file_stamp(path) for path in self._files]


def is_tuned(blueprint: Blueprint) -> bool:
    """Whether it has changes that its preset's file lacks."""
    return blueprint in _presets


def wheel_tables(blueprint: Blueprint) -> dict[Key, list[Key]]:
    """Each table that can hold wheel settings, widest first, with the tables that override it."""
    tables: dict[Key, list[Key]] = {("wheels",): []}
    for name, axle in blueprint.axles.items():
        sides: list[Key] = [("axles", name, side) for side in ("left", "right") if axle.track]
        tables["axles", name, "wheels"] = sides
        tables |= {side: [] for side in sides}
    tables[("wheels",)] = list(tables)[1:]
    return tables


def _switch_records(subject: Vehicle | Blueprint) -> dict[str, list[Record]]:
    assists: list[Record] = [wheel.stability_control for wheel in subject.wheels]
    machine = subject if isinstance(subject, Vehicle) else subject.machine
    parts = {name: [getattr(machine, part)] for name, part in SWITCHED_PARTS.items()}
    return dict.fromkeys(ASSISTS, assists) | parts


def file_stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
