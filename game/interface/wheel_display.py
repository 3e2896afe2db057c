"""The wheels from above. Each fills with its load, in a color for how much grip it is using."""

from typing import NamedTuple

from drivekit.hud import theme
from drivekit.hud.pen import CENTER, MARGIN, Face, Pen
from physics import Vehicle
from physics.group import assembly_of
from physics.scene.tires import Tires
from physics.wheel.readings import PAST_PEAK

WIDTH, LEAST_HEIGHT, MOST_HEIGHT = 132.0, 132.0, 220.0
HEADER, PADDING, TIRE_WIDTH, TALLEST_ROW = 30.0, 9.0, 18.0, 46.0
NEAR_THE_LIMIT = 0.5  # of the slip of peak grip, where a tire gives about 90% of it


class _Reading(NamedTuple):
    load: float  # N
    static_load: float
    slip: float  # over the slip of peak grip
    is_grounded: bool
    is_holding: bool
    damage: float


def _grip_color(wheel: _Reading) -> theme.Color:
    if wheel.is_holding:
        return theme.BLUE
    if wheel.slip > PAST_PEAK:
        return theme.RED
    return theme.YELLOW if wheel.slip > NEAR_THE_LIMIT else theme.GREEN


def draw_wheels(pen: Pen, left: float, vehicle: Vehicle, tires: Tires) -> None:
    tires.read()
    rows, slips = tires.rows, tires.slip()
    axles: list[list[_Reading]] = []
    columns = (
        rows.load,
        rows.static_load,
        slips,
        rows.is_grounded,
        rows.is_static_friction,
        rows.damage,
    )
    for part in vehicle.train:
        own = assembly_of(part.group).wheel_rows
        wheels = list(map(_Reading, *(column[own].tolist() for column in columns)))
        axles += (wheels[axle.left : axle.right + 1] for axle in part.blueprint.axles.values())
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


def _draw_tire(pen: Pen, x: float, y: float, height: float, wheel: _Reading) -> None:
    """Half full is its load at rest."""
    pen.box(x, y, TIRE_WIDTH, height, theme.FAINT, 4)
    if wheel.is_grounded:
        color = _grip_color(wheel)
        filled = height * max(min(wheel.load / (2 * wheel.static_load or 1), 1.0), 0.08)
        pen.box(x, y, TIRE_WIDTH, height, theme.faded(color, 0.22), 4)
        pen.box(x, y + height - filled, TIRE_WIDTH, filled, color, 4)
