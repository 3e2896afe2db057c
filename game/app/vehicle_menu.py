"""The menu's pages and keys for choosing vehicles and for working the one that is driven."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from drivekit.level.level import CIRCUIT_AREA
from drivekit.units import METERS_PER_SECOND
from game.app.app import App
from game.app.towing import Towing
from game.descriptions import describe
from game.interface.menu import Item, Page, switch, title_of
from physics import Blueprint, Vehicle
from physics.core import library

NO_ESC = "Stability control needs wheels on both sides, and no tracks."


class VehicleMenu:
    def __init__(self, app: App, towing: Towing) -> None:
        self._app, self._garage, self._towing = app, app.garage, towing
        start = app.garage.player.blueprint
        # A file given on the command line stays in the list, though it is in no preset folder.
        is_listed = start.path in library.catalog("vehicles").values()
        self._unlisted = {} if is_listed else {start.name: start.path}
        self._last_tried = start.path
        self.equipment, self.fleet = self._equipment(), self._fleet()
        self.reset = Item("Reset", app.garage.reset, action="reset", closes=True)
        app.menu.bind(*self.equipment, *self.fleet, self.reset)
        app.inputs.on("next_vehicle", partial(self._ask_before_leaving, self._switch_to_next))
        app.inputs.on("shift_up", partial(self._shift, 1))
        app.inputs.on("shift_down", partial(self._shift, -1))

    @property
    def _player(self) -> Vehicle:
        return self._garage.player

    def choices(self) -> Page:
        presets = self._presets()
        items = [
            self._preset_item(name, path, self._ask_to_switch) for name, path in presets.items()
        ]
        paths, current = list(presets.values()), self._player.blueprint.path
        return Page("Vehicles", items, selected=paths.index(current) if current in paths else 0)

    def _presets(self) -> dict[str, Path]:
        return self._unlisted | library.catalog("vehicles") | self._unlisted

    def _preset_item(self, name: str, path: Path, use: Callable[[Blueprint], object]) -> Item:
        def choose() -> None:
            blueprint = Blueprint.load(path)
            self._app.menu.close()
            use(blueprint)

        return Item(title_of(name), choose, note=describe(path).partition(". ")[0].rstrip("."))

    def _ask_to_switch(self, blueprint: Blueprint) -> None:
        self._ask_before_leaving(partial(self._switch, blueprint))

    def _ask_before_leaving(self, action: Callable[[], object]) -> None:
        self._app.unless_objected(action, self._player.train)

    def _switch(self, blueprint: Blueprint) -> None:
        self._garage.switch(blueprint)
        self._last_tried = blueprint.path

    def _switch_to_next(self) -> None:
        """A preset that does not load is passed over by the next press."""
        paths = list(self._presets().values())
        place = paths.index(self._last_tried) + 1 if self._last_tried in paths else 0
        self._last_tried = paths[place % len(paths)]
        self._switch(Blueprint.load(self._last_tried))

    def _shift(self, step: int) -> None:
        gearbox = self._player.gearbox
        if gearbox.automatic:
            keys = "".join(self._app.inputs.labels("automatic")[:1]) or "The menu"
            self._app.notices.show(f"Gearbox: Manual. {keys} switches back", "Gearbox")
        self._app.driving.player.shift(step)

    def _equipment(self) -> list[Item]:
        return [
            Item(
                "Gearbox",
                adjust=lambda _: self._player.gearbox.update(
                    automatic=not self._player.gearbox.automatic
                ),
                value=lambda: "Automatic" if self._player.gearbox.automatic else "Manual",
                action="automatic",
                note="In manual, shift down through neutral for reverse",
            ),
            self._assist("ABS", "abs", "Eases the brakes so that the wheels still steer"),
            self._assist("Traction control", "tcs", "Takes torque that would only spin a wheel"),
            switch(
                "Stability control",
                lambda: self._player.esc.enabled,
                lambda is_on: self._player.esc.update(enabled=is_on),
                "esc",
                "Brakes single wheels against a spin, sway or rollover",
                lambda: "" if self._player.esc.is_available else NO_ESC,
            ),
            Item(
                "Cruise control",
                adjust=lambda _: self._app.driving.player.toggle_cruise(),
                value=self._cruise_speed,
                action="cruise",
                note="Holds the present speed, until you brake",
            ),
            self._lever("Differential locks", "lock_differentials", "lockers", self._lacks_lockers),
            self._lever("Low range", "low_range", "low_range", self._lacks_low_range),
            switch(
                "Autopilot",
                lambda: self._app.driving.has_autopilot,
                self._set_autopilot,
                "autopilot",
                "Laps the circuit, until you steer or press a pedal",
            ),
            Item(
                "Repair", self._repair, action="repair", note="Mends dents, lamps and bent wheels"
            ),
        ]

    def _cruise_speed(self) -> str:
        speed, unit = self._player.controls.cruise_speed, self._app.settings.preferences.speed_unit
        return f"{speed / METERS_PER_SECOND[unit]:.0f} {unit}" if speed else "Off"

    def _set_autopilot(self, is_on: bool) -> None:
        """The autopilot avoids no obstacles, so a distant vehicle is moved to the circuit first."""
        level = self._app.level
        self._app.driving.set_autopilot(is_on)
        if is_on and level.circuit and not level.circuit.is_near(self._player.body.get_pos()):
            self._garage.go_to(level.area(CIRCUIT_AREA))

    def _assist(self, label: str, name: str, note: str) -> Item:
        def write(is_on: bool) -> None:
            for wheel in (wheel for part in self._player.train for wheel in part.wheels):
                setattr(wheel.stability_control, f"{name}_enabled", is_on)

        def read() -> bool:
            return bool(getattr(self._player.wheels[0].stability_control, f"{name}_enabled"))

        return switch(label, read, write, name, note)

    def _lever(self, label: str, control: str, action: str, refusal: Callable[[], str]) -> Item:
        return switch(
            label,
            lambda: getattr(self._player.controls, control),
            lambda is_on: setattr(self._player.controls, control, is_on),
            action,
            refusal=refusal,
        )

    def _lacks_lockers(self) -> str:
        differentials = [axle.differential for axle in self._player.axles.values()]
        differentials.append(self._player.center_differential)
        return "" if any(d.has_locker for d in differentials) else "This vehicle has no lockers."

    def _lacks_low_range(self) -> str:
        return "" if self._player.gearbox.low_range_ratio > 1 else "This vehicle has no low range."

    def _repair(self) -> None:
        for part in self._player.train:
            part.repair()
        self._app.notices.show("Repaired")

    def _fleet(self) -> list[Item]:
        garage, towing = self._garage, self._towing

        def alone() -> str:
            return "" if len(garage.drivable) > 1 else "There is no other vehicle. Spawn one first."

        return [
            Item(
                "Hitch or unhitch",
                towing.hitch_or_unhitch,
                action="hitch",
                closes=True,
                note="With no trailer near, this brings one",
                refusal=towing.refusal,
            ),
            Item("Bring a trailer", page=self._trailers, refusal=towing.refusal),
            Item("Spawn another", self._spawn_twin, action="spawn", closes=True),
            Item("Spawn a vehicle", page=self._spawnable),
            Item(
                "Drive another",
                garage.take_over_next,
                action="take_over",
                closes=True,
                refusal=alone,
            ),
            Item("Remove the others", self._ask_to_remove_others, closes=True),
        ]

    def _ask_to_remove_others(self) -> None:
        self._app.unless_objected(self._garage.remove_others, self._garage.others)

    def _spawn_twin(self) -> None:
        self._spawn(self._player.blueprint)

    def _spawn(self, blueprint: Blueprint) -> None:
        self._garage.spawn_beside_player(blueprint)
        self._app.notices.show(f"{len(self._garage.drivable)} vehicles", "spawn")

    def _spawnable(self) -> Page:
        presets = self._presets().items()
        return Page("Spawn", [self._preset_item(*preset, self._spawn) for preset in presets])

    def _trailers(self) -> Page:
        presets = library.catalog("trailers").items()
        return Page("Trailers", [self._preset_item(*each, self._towing.bring) for each in presets])
