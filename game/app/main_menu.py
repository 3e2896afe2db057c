"""The menu's first page, and the pages and keys for areas, time, the camera and settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from drivekit.cycling import next_to
from drivekit.render.quality import QUALITIES
from drivekit.render.window import set_fullscreen
from drivekit.units import METERS_PER_SECOND
from game.app.app import App
from game.app.bindings_menu import BindingsMenu
from game.app.props import Props
from game.app.screenshots import Screenshots
from game.app.vehicle_menu import VehicleMenu
from game.app.wheel_menu import WheelMenu
from game.interface.menu import Item, Page, switch, title_of
from game.settings import Preferences
from physics.core.vectors import clamp

LEVEL_STEP, DEAD_ZONE_STEP, FORCE_STEP, ROTATION_STEP = 0.1, 0.02, 0.05, 30


class MainMenu:
    def __init__(
        self, app: App, vehicles: VehicleMenu, props: Props, screenshots: Screenshots
    ) -> None:
        self._app, self._vehicles = app, vehicles
        self._wheel_menu, self._bindings = app.add(WheelMenu(app)), app.add(BindingsMenu(app))
        self._areas = Item("Go to an area", page=self._area_page, action="areas")
        self._controls = Item(
            "Controls", partial(setattr, app, "shows_controls", True), action="controls"
        )
        self._sandbox = [*vehicles.fleet, Item("Put the props back", props.put_back, closes=True)]
        self._view = [*self._camera_items(), *self._time_items(), screenshots.item]
        preferences = app.settings.preferences
        self._fullscreen = switch(
            "Full screen", lambda: preferences.fullscreen, self._set_fullscreen, "fullscreen"
        )
        app.menu.bind(self._areas, self._controls, self._fullscreen, *self._view)
        app.inputs.on("menu", lambda: app.menu.open(self._first_page()))
        app.inputs.on("pause", app.clock.toggle_pause)  # the HUD shows these two by itself
        app.inputs.on("slow_motion", app.clock.change_speed)

    def _first_page(self) -> Page:
        app, vehicles = self._app, self._vehicles
        items = [
            Item("Resume", app.menu.close),
            vehicles.reset,
            Item(
                "Change vehicle",
                page=vehicles.choices,
                value=lambda: title_of(app.garage.player.blueprint.name),
            ),
            self._areas,
            _leading_to("Gears and assists", vehicles.equipment),
            _leading_to("Spawn and tow", self._sandbox),
            _leading_to("Camera and time", self._view),
            *app.offers,
            _leading_to("Settings", self._settings()),
            self._controls,
            Item("Quit", app.quit),
        ]
        return Page("Contact Patch", items)

    def _area_page(self) -> Page:
        garage = self._app.garage
        areas = self._app.level.areas or [garage.home]
        items = [Item(area.name, partial(garage.go_to, area), closes=True) for area in areas]
        return Page(
            "Areas", items, selected=areas.index(garage.home) if garage.home in areas else 0
        )

    def _camera_items(self) -> list[Item]:
        cameras = self._app.cameras

        def watch_wheel(step: int) -> None:
            step *= cameras.mode == "wheel"
            cameras.wheel = (cameras.wheel + step) % len(self._app.garage.player.wheels)
            cameras.mode = "wheel"

        def wheel_name() -> str:
            keys = self._app.garage.player.blueprint.wheel_keys
            return title_of(
                keys[cameras.wheel % len(keys)].removeprefix("axles.").replace(".", " ")
            )

        return [
            Item(
                "Camera",
                adjust=cameras.next_mode,
                value=lambda: title_of(cameras.mode),
                action="camera",
            ),
            Item("Close-up", adjust=watch_wheel, value=wheel_name, action="next_wheel"),
        ]

    def _time_items(self) -> list[Item]:
        clock = self._app.clock
        return [
            switch("Pause", lambda: clock.is_paused, lambda _: clock.toggle_pause(), "pause"),
            Item("Step one tick", clock.step, action="step"),
            Item(
                "Speed",
                adjust=clock.change_speed,
                value=lambda: f"{clock.speed:g}×",
                action="slow_motion",
            ),
        ]

    def _settings(self) -> list[Item]:
        app = self._app

        def change_quality(step: int) -> None:
            app.stage.set_quality(next_to(app.stage.quality.name, tuple(QUALITIES), step))
            app.settings.change("quality", app.stage.quality.name)

        def stepped(size: float, most: float, least: float = 0) -> Callable[[float, int], float]:
            return lambda value, step: round(clamp(value + size * step, least, most), 2)

        def flipped(value: bool, _: int) -> bool:
            return not value

        units, (least, most) = tuple(METERS_PER_SECOND), Preferences.wheel_rotation.within
        wheel = [
            self._preference("Rotation", "wheel_rotation", stepped(ROTATION_STEP, most, least)),
            self._preference("Force", "force_strength", stepped(FORCE_STEP, 1.0)),
            self._preference("Force limit", "force_limit", stepped(FORCE_STEP, 1.0)),
            self._preference("Damping", "force_damping", stepped(FORCE_STEP, 1.0)),
            self._preference("Invert force", "invert_force", flipped),
        ]
        return [
            Item("Quality", adjust=change_quality, value=lambda: title_of(app.stage.quality.name)),
            self._fullscreen,
            self._preference("Instruments", "hud", flipped),
            self._preference("Effects", "effects", flipped),
            self._preference("Speed in", "speed_unit", lambda unit, s: next_to(unit, units, s)),
            self._preference("Volume", "volume", stepped(LEVEL_STEP, 1.0)),
            self._preference("Steering aid", "steering_aid", flipped),
            self._preference("Dead zone", "dead_zone", stepped(DEAD_ZONE_STEP, 0.5)),
            self._preference("Rumble", "rumble", stepped(LEVEL_STEP, 1.0)),
            *self._bindings.items,
            self._wheel_menu.item(wheel),
        ]

    def _preference(self, label: str, name: str, changed: Callable[[Any, int], Any]) -> Item:
        settings = self._app.settings
        read = partial(getattr, settings.preferences, name)
        return Item(
            label,
            adjust=lambda step: settings.change(name, changed(read(), step)),
            value=lambda: _shown(read(), Preferences.fields[name].unit),
            note=Preferences.fields[name].help.rstrip("."),
        )

    def _set_fullscreen(self, is_on: bool) -> None:
        settings = self._app.settings
        set_fullscreen(self._app.base, is_on, settings.preferences.window_size)
        settings.change("fullscreen", is_on)


def _leading_to(title: str, items: list[Item]) -> Item:
    return Item(title, page=lambda: Page(title, items))


def _shown(value: bool | float | str, unit: str) -> str:
    if isinstance(value, bool):
        return "On" if value else "Off"
    if isinstance(value, str):
        return value
    return f"{value:g}{unit}" if unit else f"{value:.0%}"
