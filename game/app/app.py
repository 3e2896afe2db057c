"""`App`: one frame of the sandbox, and the places where parts plug into it."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, TypeVar

from direct.showbase.ShowBase import ShowBase

from drivekit.cameras import Cameras
from drivekit.hud.screen import Screen
from drivekit.input.bindings import KEYBOARD
from drivekit.input.inputs import Inputs, Press
from drivekit.input.player import Player
from drivekit.level.level import Level
from drivekit.render.stage import Stage
from game.app.clock import Clock
from game.app.driving import Driving
from game.app.garage import Garage
from game.app.part import Part
from game.interface.controls_sheet import draw_controls
from game.interface.menu import Item, Menu, Page
from game.interface.menu_view import draw_menu
from game.interface.notices import Notices
from game.settings import AUTOMATIC, Settings
from physics import InputError, Simulation, Vehicle
from physics.bullet.deferred import do_all

AnyPart = TypeVar("AnyPart", bound=Part)
QUESTION = "Are you sure?"


class Scene(NamedTuple):
    """What the app shows. The level's bodies and the vehicle are in the simulation."""

    simulation: Simulation
    level: Level
    vehicle: Vehicle


class App:
    """A frame is `update`, then `draw_interface`, then Panda3D's own drawing."""

    def __init__(self, base: ShowBase, screen: Screen, settings: Settings, scene: Scene) -> None:
        self.base, self.screen, self.settings = base, screen, settings
        self.simulation, self.level = scene.simulation, scene.level
        preferences = settings.preferences
        self.stage = Stage(base, None if preferences.quality == AUTOMATIC else preferences.quality)
        self.level.show(base)
        self.garage = Garage(scene.vehicle, self.level, base)
        self.clock, self.notices = Clock(self.simulation), Notices()
        self.inputs = Inputs(base, settings.bindings)
        self.cameras = Cameras(base, scene.vehicle, preferences.camera, self.inputs)
        self.menu = Menu(self.inputs, self.notices)
        self.offers: list[Item] = []  # the rows that parts have added to the main menu
        self.insets = 0.0, 0.0  # pixels at the left and right that the HUD keeps out of
        self.has_foot_covered = False  # by a panel, so that the HUD leaves its lower part out
        self.shows_controls = self.shows_gizmos = False
        self.is_running = True
        self.parts: list[Part] = []
        self.replay: Callable[[], AbstractContextManager[object]] | None = None
        """During a replay, each frame is posed and drawn inside the past moment that it gives."""
        player = Player(base, scene.vehicle, self.inputs)
        self.driving = self.add(
            Driving(self.garage, player, self.clock, preferences, self.level.circuit)
        )
        self.garage.on_change.add(self._follow_player)

    @property
    def is_covered(self) -> bool:
        """By the menu or the sheet of controls, under which nothing else is drawn."""
        return self.menu.is_open or self.shows_controls

    def add(self, part: AnyPart) -> AnyPart:
        self.parts.append(part)
        return part

    def offer(self, item: Item) -> None:
        """Adds a row to the main menu, and binds its action."""
        self.offers.append(item)
        self.menu.bind(item)

    def uncover_view(self) -> None:
        """Takes back the room that was made for panels, until they are next drawn."""
        self.insets, self.has_foot_covered = (0.0, 0.0), False
        self.stage.lens.set_film_offset(0, 0)

    def unless_objected(self, action: Callable[[], object], lost: Collection[Vehicle]) -> None:
        """Does `action` now, or asks first if work would go with the vehicles that it removes."""
        objections = " ".join(filter(None, (part.objection(lost) for part in self.parts)))
        if not objections:
            action()
            return
        self.shows_controls = False  # or they would hide the question
        if self.menu.is_open and self.menu.pages[-1].title == QUESTION:
            self.menu.back()

        def save() -> None:
            for part in self.parts:
                part.save_work(lost)
            self.menu.close()
            action()

        discard = Item("Discard and go on", action, closes=True)
        items = Item("Go back", self.menu.back), Item("Save and go on", save), discard
        self.menu.open(Page(QUESTION, items, objections))

    def quit(self) -> None:
        self.unless_objected(lambda: setattr(self, "is_running", False), self.garage.views)

    def update(self, dt: float) -> None:
        """Reads the input, runs the ticks that are due, and poses all that is drawn."""
        self.inputs.dead_zone = self.settings.preferences.dead_zone
        self.inputs.poll(self._intercept, self.notices.show)
        self.screen.set_focus(self.inputs.has_focus)
        for message in self.inputs.gamepads.messages:
            self.notices.show(message, "gamepad")
        self.menu.update(dt)
        self.notices.update(dt)
        if not self.replay:
            self.clock.advance(dt, is_held=self.menu.is_open)
        with (self.replay or nullcontext)():
            self._pose(dt)

    def _pose(self, dt: float) -> None:
        if self.replay:
            self.simulation.advance(0.0)
        try:
            self.garage.update()
        except InputError as error:  # a live edit that cannot be drawn
            self.notices.show(str(error))
        self.cameras.update(dt)
        self.stage.follow(self.garage.player.visual.get_pos(self.stage.scene))
        self.garage.choose_details()
        self.driving.is_covered = self.is_covered
        for part in self._running_parts():
            part.update(dt)

    def draw_interface(self, dt: float) -> None:
        """Lays out the HUD, the panels and the menu for the next picture."""
        with self.screen.frame(dt) as pen, (self.replay or nullcontext)():
            for part in self._running_parts():
                part.draw(pen)
            pen = pen.on_top()
            if self.shows_controls:
                draw_controls(pen, self.inputs, str(self.settings.path))
            elif self.menu.is_open:
                draw_menu(pen, self.menu, self.inputs)
            self.notices.draw(pen, max(self.insets) / pen.scale)

    def screenshot(self) -> bytes:
        """A PNG file of the view, with the menu shut."""
        self.menu.close()
        self.draw_interface(0.0)
        return self.stage.screenshot()

    def destroy(self) -> None:
        """Gives back the window and the screen, which belong to the caller."""
        parts = [part.destroy for part in reversed(self.parts)]
        rest = self.inputs.destroy, self.garage.destroy, self.level.root.detach_node
        do_all((self.driving.player.force_feedback.release, *parts, *rest, self.stage.destroy))

    def _running_parts(self) -> list[Part]:
        return [part for part in self.parts if part.runs_in_replay or not self.replay]

    def _follow_player(self) -> None:
        self.cameras.vehicle = self.garage.player

    def _intercept(self, press: Press) -> bool:
        if self.screen.is_typing and press.device == KEYBOARD and not self.menu.is_open:
            return True
        if self.shows_controls:
            self.shows_controls = False
            return self.menu.is_open or self.inputs.action_of(press) in ("controls", "menu")
        return self.menu.take(press) or any(part.take(press) for part in self._running_parts())
