"""`Workshop`: the part of the app that keeps the player's tuning and opens the panels."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from drivekit.hud.pen import Pen
from drivekit.input.bindings import GAMEPAD
from drivekit.input.inputs import Press
from game.app.app import App
from game.app.part import Part
from game.interface.menu import Item, title_of
from game.workshop.cursor import Cursor
from game.workshop.tuning import Tuning
from models.vehicles.parts import parts_of
from physics import Vehicle

if TYPE_CHECKING:
    from game.workshop.panels import Panels

FILE_CHECK_INTERVAL = 0.4  # s


class Workshop(Part):
    """Presets that are edited in a text editor reload, whether or not the panels are open."""

    def __init__(self, app: App) -> None:
        self.is_open = False
        self.tunings: dict[Vehicle, Tuning] = {}  # of the player's vehicle and what it tows
        self.panels: Panels | None = None
        self.cursor = Cursor(app.inputs)
        self._app, self._until_check = app, 0.0
        self._left: dict[Vehicle, Tuning] = {}  # of vehicles that the player may come back to
        self._follow_player()
        note = "Tune this vehicle while it drives, and watch its readings"
        app.offer(Item("Workshop", self._choose, action="workshop", note=note, closes=True))
        app.inputs.on("workshop", self.toggle)
        app.inputs.on("cursor", self._switch_cursor)

    def toggle(self) -> None:
        self.is_open = not self.is_open
        if self.panels is None:
            from game.workshop.panels import Panels  # imported late, for a quicker start

            self._follow_player()
            self.panels = Panels(self._app, self.tunings, self.cursor, self._announce_save)
        if not self.is_open:
            self.cursor.switch(False)
            self.panels.close()

    def take(self, press: Press) -> bool:
        return self.cursor.take(press)

    def update(self, dt: float) -> None:
        self._follow_player()
        self._until_check -= dt
        if self._until_check <= 0:
            self._until_check = FILE_CHECK_INTERVAL
            for tuning in self.tunings.values():
                if message := tuning.reload_if_edited():
                    self._app.notices.show(message, "preset")
        if self.panels:
            self.panels.work_in_background()
            if self.is_open:
                self.panels.update()

    def draw(self, pen: Pen) -> None:
        if self._app.is_covered:
            self.cursor.switch(self.cursor.is_on)  # moves the cursor back to its tab
        elif self.panels and self.is_open:
            self.panels.draw()
            self.cursor.end_frame()

    def objection(self, vehicles: Collection[Vehicle]) -> str:
        lines = [
            f"{title_of(tuning.preset.name)} has unsaved changes. "
            f"Saving puts them in {tuning.safe_destination().name}."
            for tuning in self._tunings_of(vehicles)
            if tuning.unsaved
        ]
        return "\n".join(lines)

    def save_work(self, vehicles: Collection[Vehicle]) -> None:
        """Trailers go first, since saving one changes its tractor."""
        for tuning in sorted(self._tunings_of(vehicles), key=lambda t: len(t.vehicle.train)):
            if tuning.unsaved:
                tuning.save(tuning.safe_destination(), replace=True)
                self._announce_save(tuning)

    def destroy(self) -> None:
        if self.panels:
            self.panels.close()
            self.panels.destroy()

    def _tunings_of(self, vehicles: Collection[Vehicle]) -> list[Tuning]:
        return [t for vehicle, t in (self.tunings | self._left).items() if vehicle in vehicles]

    def _announce_save(self, tuning: Tuning) -> None:
        self._app.notices.show(f"Saved {tuning.preset.path}", "preset")
        tractor = tuning.vehicle.tractor
        if tractor and tractor.blueprint.trailer:  # point its preset at the trailer's new file
            for towing in self._tunings_of([tractor]):
                towing.edit({("trailer",): str(tuning.preset.path)})

    def _choose(self) -> None:
        """Opening it with a pad turns the cursor on too."""
        self.toggle()
        self.cursor.switch(self.is_open and self._app.inputs.last_device == GAMEPAD)

    def _switch_cursor(self) -> None:
        if not self.is_open:
            self.toggle()
        self.cursor.switch(not self.cursor.is_on)

    def _follow_player(self) -> None:
        train = self._app.garage.player.train
        if train != list(self.tunings):
            known = self._left | self.tunings
            self.tunings.clear()
            for vehicle in train:
                self.tunings[vehicle] = (
                    known.pop(vehicle) if vehicle in known else Tuning(vehicle, parts_of)
                )
            self._left = {vehicle: t for vehicle, t in known.items() if not vehicle.is_removed}
