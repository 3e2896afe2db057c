"""What the gizmos' colors mean, and the numbers behind the arrows of one wheel."""

from collections.abc import Collection

from drivekit.hud import theme
from drivekit.hud.pen import MARGIN, RIGHT, Face, Pen
from drivekit.input.inputs import Inputs
from game.interface.notices import SECOND_ROW
from physics import WheelController
from physics.scene.gizmos import LAYERS, legend

WIDTH, ROW, NAMES_AT = 262.0, 19.0, 152.0
ROOM = (1000, 660)  # units in which the list clears the vehicle beside it and the wheels below it
READINGS_WIDTH, READINGS_HEIGHT = 186.0, 6 * ROW + 14
PADDING, GAP = 12.0, 8.0


def draw_list(pen: Pen, shown: Collection[str], inputs: Inputs) -> None:
    """Every layer with its key, down the left edge."""
    heights = [ROW * (len(layer.legend) if layer.name in shown else 1) + 6 for layer in LAYERS]
    left, y = MARGIN, SECOND_ROW + 19
    pen.box(left, SECOND_ROW, WIDTH, sum(heights) + 14, theme.GLASS, 12)
    for number, (layer, height) in enumerate(zip(LAYERS, heights, strict=True), 1):
        color = theme.TEXT if layer.name in shown else theme.faded(theme.TEXT, 0.4)
        for key in inputs.labels(f"gizmo_layer_{number}")[:1]:
            pen.text(left + 13, y, key, 14, theme.ACCENT, Face.BOLD)
        pen.text(left + 30, y, layer.title, 15, color, Face.BOLD)
        for row, entry in enumerate(layer.legend if layer.name in shown else ()):
            _draw_entry(pen, left + NAMES_AT, y + row * ROW, entry)
        y += height


def draw_strip(pen: Pen, shown: Collection[str], left: float, right: float, top: float) -> float:
    """Only the colors in use, in as few lines as fit. Returns where the room below it starts."""
    places: list[tuple[float, float, legend.LegendEntry]] = []
    x, row, widest = PADDING, 0, 0.0
    for entry in (entry for layer in LAYERS if layer.name in shown for entry in layer.legend):
        width = pen.text_width(entry.name, 14) + 16 + PADDING
        if places and x + width > right - left:
            x, row = PADDING, row + 1
        places.append((left + x + 5, top + 15 + row * ROW, entry))
        x += width
        widest = max(widest, x)
    if not places:
        return top
    height = 30 + row * ROW
    pen.box(left, top, widest, height, theme.PANEL, 10)
    for place in places:
        _draw_entry(pen, *place)
    return top + height + GAP


def draw_readings(pen: Pen, wheel: WheelController, right: float, top: float) -> None:
    """Each in the color of its gizmo."""
    rows = (
        ("Load", wheel.load / 1000, "{:.2f} kN", legend.LOAD),
        ("Longitudinal", wheel.longitudinal_force / 1000, "{:+z.2f} kN", legend.LONGITUDINAL),
        ("Lateral", wheel.lateral_force / 1000, "{:+z.2f} kN", legend.LATERAL),
        ("Slip ratio", wheel.slip_ratio, "{:+z.0%}", legend.OUTLINE),
        ("Slip angle", wheel.slip_angle, "{:+z.1f}°", legend.OUTLINE),
        ("Travel used", wheel.spring.compression, "{:.0%}", legend.TRAVEL),
    )
    left = right - READINGS_WIDTH
    pen.box(left, top, READINGS_WIDTH, READINGS_HEIGHT, theme.PANEL, 10)
    for row, (name, value, form, entry) in enumerate(rows):
        y, color = top + 16 + row * ROW, theme.rgb(*entry.color)
        pen.text(left + PADDING, y, name, 14, color)
        pen.text(right - PADDING, y, form.format(value), 15, color, Face.BOLD, RIGHT)


def _draw_entry(pen: Pen, x: float, y: float, entry: legend.LegendEntry) -> None:
    pen.disc(x, y, 4.5, theme.rgb(*entry.color))
    pen.text(x + 11, y, entry.name, 14)
