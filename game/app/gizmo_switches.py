"""The gizmos' keys, their page of the menu, and their legend."""

from functools import partial

from drivekit.hud import theme
from drivekit.hud.pen import MARGIN, Face, Pen
from drivekit.render import looks
from game.app.app import App
from game.app.part import Part
from game.interface.menu import Item, Page, switch
from game.interface.notices import SECOND_ROW
from physics.scene.gizmos import LAYERS, Gizmos, Layer

WIDTH, ROW, NAMES_AT = 262.0, 19.0, 152.0
ROOM = (900, 720)  # units in which it clears the wheels below it and the lap times beside it


class GizmoSwitches(Part):
    def __init__(self, app: App) -> None:
        self._app = app
        self.gizmos = Gizmos(app.simulation, app.stage.scene, visible=app.shows_gizmos)
        looks.draw_unlit(self.gizmos.root)
        show = partial(setattr, app, "shows_gizmos")
        master = switch("Show", lambda: app.shows_gizmos, show, "gizmos")
        layers = [self._layer_item(number, layer) for number, layer in enumerate(LAYERS, 1)]
        app.menu.bind(*layers)
        app.inputs.on("gizmos", lambda: show(not app.shows_gizmos))
        app.offer(Item("Gizmos", page=lambda: Page("Gizmos", [master, *layers])))

    def update(self, dt: float) -> None:
        if self.gizmos.visible != self._app.shows_gizmos:
            self.gizmos.visible = self._app.shows_gizmos
            self._app.simulation.advance(0.0)  # they are drawn as a frame is posed

    def draw(self, pen: Pen) -> None:
        app = self._app
        if app.is_covered or not (app.shows_gizmos and app.settings.preferences.hud):
            return
        shown = self.gizmos.layers
        heights = [ROW * (len(layer.legend) if layer.name in shown else 1) + 6 for layer in LAYERS]
        corner = MARGIN * pen.scale + app.insets[0], SECOND_ROW * pen.scale  # pixels
        pen = pen.fitting(*ROOM)
        left, top = corner[0] / pen.scale, corner[1] / pen.scale
        y = top + 19
        pen.box(left, top, WIDTH, sum(heights) + 14, theme.GLASS, 12)
        for number, (layer, height) in enumerate(zip(LAYERS, heights, strict=True), 1):
            color = theme.TEXT if layer.name in shown else theme.faded(theme.TEXT, 0.4)
            for key in app.inputs.labels(f"gizmo_layer_{number}")[:1]:
                pen.text(left + 13, y, key, 14, theme.ACCENT, Face.BOLD)
            pen.text(left + 30, y, layer.title, 15, color, Face.BOLD)
            for row, entry in enumerate(layer.legend if layer.name in shown else ()):
                pen.disc(left + NAMES_AT, y + row * ROW, 4.5, theme.rgb(*entry.color))
                pen.text(left + NAMES_AT + 11, y + row * ROW, entry.name, 14)
            y += height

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
