"""The dial with speed, revs and gear, the pedals and the assist lamps."""

import math
from functools import lru_cache

from drivekit.hud import theme
from drivekit.hud.pen import CENTER, MARGIN, Face, Pen, Point
from drivekit.units import METERS_PER_SECOND
from physics import Vehicle

RADIUS = 100.0
SWEEP = (0.75 * math.pi, 2.25 * math.pi)  # clockwise from the right: lower left to lower right
RED_LINE = 0.9  # of the limiter
MARK_STEPS = (500, 1000, 2000, 5000)  # rpm
MOST_MARKS = 9
SIDE_WIDTH, SIDE_HEIGHT = 112.0, 177.0
WIDTH = SIDE_WIDTH + 10 + 2 * RADIUS

Lamp = tuple[str, bool, bool, theme.Color]  # its name, whether it is armed and lit, and its color


def draw_instruments(pen: Pen, right: float, vehicle: Vehicle, speed_unit: str) -> None:
    x, y = right - RADIUS, pen.height - MARGIN - RADIUS
    pen.disc(x, y, RADIUS, theme.GLASS)
    if vehicle.engine.is_fitted:
        _draw_revs(pen, (x, y), vehicle)
        pen.disc(x, y + 64, 21, theme.FAINT)
        pen.text(x, y + 64, gear_name(vehicle), 23, theme.ACCENT, Face.BOLD, CENTER)
    speed = road_speed(vehicle) / METERS_PER_SECOND[speed_unit]
    pen.text(x - 1, y - 8, f"{speed:.0f}", 58, theme.TEXT, Face.ITALIC, CENTER)
    pen.text(x, y + 26, speed_unit, 14, theme.MUTED, Face.BOLD, CENTER)
    left, top = right - WIDTH, pen.height - MARGIN - SIDE_HEIGHT
    pen.box(left, top, SIDE_WIDTH, SIDE_HEIGHT, theme.GLASS, 12)
    pen.repeat(_draw_lamps, left + 10, top + 11, _lamps_of(vehicle))
    _draw_pedals(pen, left + 68, top + 11, vehicle)


def road_speed(vehicle: Vehicle) -> float:
    """In m/s, with the part that is sideways, as most of it is in a donut."""
    body = vehicle.body
    return math.hypot(vehicle.speed, body.node().linear_velocity.dot(body.get_quat().get_right()))


def gear_name(vehicle: Vehicle) -> str:
    gearbox = vehicle.gearbox
    if gearbox.gear < 1:
        return "R" if gearbox.gear else "N"
    return f"{'D' if gearbox.automatic else 'M'}{gearbox.gear}"


@lru_cache(maxsize=8)
def _marks(limit: float) -> range:
    """The numbered revs, from 0 to the first that is not under the limiter."""
    step = next((step for step in MARK_STEPS if limit / step < MOST_MARKS), MARK_STEPS[-1])
    return range(0, math.ceil(limit / step) * step + 1, step)


def _angle(rpm: float, limit: float) -> float:
    return SWEEP[0] + (SWEEP[1] - SWEEP[0]) * min(rpm / _marks(limit)[-1], 1.0)


def _draw_revs(pen: Pen, center: Point, vehicle: Vehicle) -> None:
    rpm, limit = vehicle.engine.rpm, vehicle.engine.max_rpm
    angle, color = _angle(rpm, limit), theme.RED if rpm > RED_LINE * limit else theme.ACCENT
    pen.repeat(_draw_scale, center, limit)
    pen.arc(center, 89, (SWEEP[0], angle), color, 8)
    pen.arc(center, 88, (angle - 0.016, angle + 0.016), theme.TEXT, 16)


def _draw_scale(pen: Pen, center: Point, limit: float) -> None:
    red_line = RED_LINE * limit
    pen.arc(center, 89, (SWEEP[0], _angle(red_line, limit)), theme.FAINT, 8)
    pen.arc(center, 89, (_angle(red_line, limit), SWEEP[1]), theme.faded(theme.RED, 0.45), 8)
    for revs in _marks(limit):
        angle, color = _angle(revs, limit), theme.RED if revs > red_line else theme.MUTED
        x, y = center[0] + 71 * math.cos(angle), center[1] + 71 * math.sin(angle)
        pen.text(x, y, f"{revs / 1000:g}", 14, color, Face.BOLD, CENTER)


def _lamps_of(vehicle: Vehicle) -> tuple[Lamp, ...]:
    wheels, controls = vehicle.wheels, vehicle.controls
    aids, esc = wheels[0].stability_control, vehicle.esc
    return (
        ("ABS", aids.abs_enabled, any(wheel.abs_active for wheel in wheels), theme.YELLOW),
        ("TCS", aids.tcs_enabled, any(wheel.tcs_active for wheel in wheels), theme.YELLOW),
        ("ESC", esc.enabled and esc.is_available, esc.is_active, theme.YELLOW),
        ("SET", False, controls.cruise_speed > 0, theme.GREEN),
        ("LOCK", False, controls.lock_differentials, theme.GREEN),
        ("LOW", False, controls.low_range, theme.BLUE),
        ("PARK", False, controls.handbrake > 0, theme.RED),
    )


def _draw_lamps(pen: Pen, x: float, y: float, lamps: tuple[Lamp, ...]) -> None:
    """A lamp is dim while off, white while armed, and lit in color while at work."""
    for row, (name, is_armed, is_lit, color) in enumerate(lamps):
        top = y + row * 22.5
        if is_lit or is_armed:
            pen.box(x, top, 48, 20, color if is_lit else theme.FAINT, 5)
        ink = theme.INK if is_lit else theme.faded(theme.TEXT, 1.0 if is_armed else 0.25)
        pen.text(x + 24, top + 10, name, 13, ink, Face.BOLD, CENTER)


def _draw_pedals(pen: Pen, x: float, y: float, vehicle: Vehicle) -> None:
    controls, height, width = vehicle.controls, SIDE_HEIGHT - 38, 34.0
    for left, travel, color in (
        (x, max(controls.brake, vehicle.cruise.brake), theme.RED),
        (x + 20, max(controls.throttle, vehicle.cruise.throttle), theme.GREEN),
    ):
        pen.box(left, y, 14, height, theme.FAINT, 4)
        if travel > 0.01:
            pen.box(left, y + height * (1 - travel), 14, height * travel, color, 4)
    pen.box(x, y + height + 9, width, 4, theme.FAINT, 2)
    pen.disc(x + width / 2 * (1 + 0.8 * controls.steer), y + height + 11, 4.5, theme.TEXT)
