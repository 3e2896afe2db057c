"""The wheels from above. Each fills with its load, in a color for how much grip it is using."""

import math

from drivekit.hud import theme
from drivekit.hud.pen import CENTER, MARGIN, Face, Pen
from physics import Vehicle, WheelController
from physics.wheel.readings import SLIP_THRESHOLD, is_past_peak

WIDTH, LEAST_HEIGHT, MOST_HEIGHT = 132.0, 132.0, 220.0
HEADER, PADDING, TIRE_WIDTH, TALLEST_ROW = 30.0, 9.0, 18.0, 46.0
NEAR_THE_LIMIT = 0.5  # of the slip of peak grip, where a tire gives about 90% of it


def grip_color(wheel: WheelController) -> theme.Color:
    if wheel.is_static_friction:
        return theme.BLUE
    slip = math.hypot(wheel.normalized_longitudinal_slip, wheel.normalized_lateral_slip)
    if is_past_peak(slip):
        return theme.RED
    return theme.YELLOW if slip > NEAR_THE_LIMIT * SLIP_THRESHOLD else theme.GREEN


def draw_wheels(pen: Pen, left: float, vehicle: Vehicle) -> None:
    axles = [
        part.wheels[axle.left : axle.right + 1]
        for part in vehicle.train
        for axle in part.blueprint.axles.values()
    ]
    height = max(min(HEADER + PADDING + 26 * len(axles), MOST_HEIGHT), LEAST_HEIGHT)
    top, middle = pen.height - MARGIN - height, left + WIDTH / 2
    pen.box(left, top, WIDTH, height, theme.GLASS, 12)
    pen.text(middle, top + 17, "GRIP · LOAD kN", 12, theme.MUTED, Face.BOLD, CENTER)
    row = min((height - HEADER - PADDING) / len(axles), TALLEST_ROW)
    for place, wheels in enumerate(axles):
        y = top + HEADER + row * place
        for side, wheel in zip((-1, 1) if len(wheels) == 2 else (0,), wheels, strict=True):
            _draw_tire(pen, middle + side * 16 - TIRE_WIDTH / 2, y + 0.06 * row, 0.88 * row, wheel)
            if row > 13:
                load = wheel.load / 1000
                text = f"{load:.1f}" if load < 9.95 else f"{load:.0f}"
                color = theme.RED if wheel.damage > 0.01 else theme.TEXT
                x = middle + (side * 44 or 28)
                pen.text(x, y + row / 2, text, 14, color, Face.BOLD, CENTER)


def _draw_tire(pen: Pen, x: float, y: float, height: float, wheel: WheelController) -> None:
    """Half full is its load at rest."""
    pen.box(x, y, TIRE_WIDTH, height, theme.FAINT, 4)
    if wheel.is_grounded:
        color = grip_color(wheel)
        filled = height * max(min(wheel.load / (2 * wheel.static_load or 1), 1.0), 0.08)
        pen.box(x, y, TIRE_WIDTH, height, theme.faded(color, 0.22), 4)
        pen.box(x, y + height - filled, TIRE_WIDTH, filled, color, 4)
