"""The overlay that shows the current bindings."""

from drivekit.hud import theme
from drivekit.hud.pen import RIGHT, Face, Pen
from drivekit.input.actions import Action
from drivekit.input.bindings import GAMEPAD, KEYBOARD
from drivekit.input.inputs import Inputs
from game.actions import GROUPS

COLUMNS = ("Driving", "Sandbox", "View")
COLUMN, GUTTER, ROW, PADDING = 316.0, 42.0, 29.0, 30.0
KEYS_AT = 152.0


def draw_controls(pen: Pen, inputs: Inputs, settings_path: str) -> None:
    width = len(COLUMNS) * (COLUMN + GUTTER) - GUTTER + 2 * PADDING
    height = 168 + ROW * max(len(GROUPS[name]) for name in COLUMNS)
    pen = pen.fitting(width + GUTTER, height + GUTTER)
    left, top = (pen.width - width) / 2, (pen.height - height) / 2
    pen.box(left, top, width, height, theme.faded(theme.INK, 0.97), 16)
    pen.text(left + PADDING, top + 44, "Controls", 38, face=Face.ITALIC)
    for column, name in enumerate(COLUMNS):
        x = left + PADDING + column * (COLUMN + GUTTER)
        pen.text(x, top + 92, name.upper(), 13, theme.ACCENT, Face.BOLD)
        pen.text(x + KEYS_AT, top + 92, "KEYS", 13, theme.MUTED, Face.BOLD)
        pen.text(x + COLUMN, top + 92, "PAD", 13, theme.BLUE, Face.BOLD, RIGHT)
        pen.box(x, top + 104, COLUMN, 1, theme.FAINT)
        if column:
            pen.box(x - GUTTER / 2, top + 84, 1, height - 140, theme.FAINT)
        for row, action in enumerate(GROUPS[name]):
            _draw_action(pen, x, top + 124 + row * ROW, action, inputs)
    advice = pen.shortened(
        f"Change them under Settings in the menu, or in {settings_path}", 14, width - 2 * PADDING
    )
    pen.text(left + PADDING, top + height - 28, advice, 14, theme.MUTED)


def _draw_action(pen: Pen, x: float, y: float, action: Action, inputs: Inputs) -> None:
    pen.text(x, y, action.title, 16)
    pad = ", ".join(inputs.labels(action.name, GAMEPAD))
    pen.text(x + COLUMN, y, pad, 14, theme.BLUE, Face.BOLD, RIGHT)
    key_x = x + KEYS_AT
    for label in inputs.labels(action.name, KEYBOARD):
        key_x += pen.key(key_x, y, label) + 3
