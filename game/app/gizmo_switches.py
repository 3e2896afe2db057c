"""The gizmos' keys, their page of the menu, and their legend."""

from functools import partial

from drivekit.hud import instruments
from drivekit.hud.pen import MARGIN, Pen
from drivekit.render import looks
from game.app.app import App
from game.app.part import Part
from game.interface import gizmo_legend as legend
from game.interface.menu import Item, Page, switch
from physics.scene.gizmos import LAYERS, Gizmos, Layer

FIRST_LAYERS = ("suspension", "forces", "grip")  # more are a tangle from the chase camera


class GizmoSwitches(Part):
    runs_in_replay = True

    def __init__(self, app: App) -> None:
        self._app = app
        self.gizmos = Gizmos(
            app.simulation, app.stage.scene, FIRST_LAYERS, visible=app.shows_gizmos
        )
        looks.draw_unlit(self.gizmos.root)
        show = partial(setattr, app, "shows_gizmos")
        master = switch("Show", lambda: app.shows_gizmos, show, "gizmos")
        layers = [self._layer_item(number, layer) for number, layer in enumerate(LAYERS, 1)]
        app.menu.bind(*layers)
        app.inputs.on("gizmos", lambda: show(not app.shows_gizmos))
        app.offer(Item("Gizmos", page=lambda: Page("Gizmos", [master, *layers])))

    def update(self, dt: float) -> None:
        app, gizmos = self._app, self.gizmos
        wheels = app.garage.player.wheels
        focus = wheels[app.cameras.wheel % len(wheels)] if app.cameras.mode == "wheel" else None
        if gizmos.visible != app.shows_gizmos or gizmos.focus is not focus:
            gizmos.visible, gizmos.focus = app.shows_gizmos, focus
            app.simulation.advance(0.0)  # they are drawn as a frame is posed

    def draw(self, pen: Pen) -> None:
        app = self._app
        if app.is_covered or not (app.shows_gizmos and app.settings.preferences.hud):
            return
        left = MARGIN + app.insets[0] / pen.scale
        right = pen.width - MARGIN - app.insets[1] / pen.scale
        is_small = pen.width < legend.ROOM[0] or pen.height < legend.ROOM[1]
        if is_small or any(app.insets) or app.has_foot_covered:
            app.notices.top = legend.draw_strip(
                pen, self.gizmos.layers, left, right, app.notices.top
            )
        else:
            legend.draw_list(pen, self.gizmos.layers, app.inputs)
        if self.gizmos.focus:
            over_dial = pen.height - MARGIN - 2 * instruments.RADIUS - legend.READINGS_HEIGHT
            top = app.notices.top if app.has_foot_covered else over_dial - legend.GAP
            legend.draw_readings(pen, self.gizmos.focus, right, top)

    def destroy(self) -> None:
        self.gizmos.destroy()

    def _layer_item(self, number: int, layer: Layer) -> Item:
        def read() -> bool:
            return self._app.shows_gizmos and layer.name in self.gizmos.layers

        def write(is_on: bool) -> None:
            layers = self.gizmos.layers
            self.gizmos.layers = layers | {layer.name} if is_on else layers - {layer.name}
            self._app.shows_gizmos |= is_on

        note = "\n".join(f"{entry.name}: {entry.meaning}" for entry in layer.legend)
        return switch(layer.title, read, write, f"gizmo_layer_{number}", note)
