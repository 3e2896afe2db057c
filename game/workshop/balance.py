"""A live meter of understeer and oversteer."""

import math
from statistics import fmean

from imgui_bundle import imgui

from drivekit.hud import theme
from game.workshop import widgets
from physics import Vehicle
from physics.core.vectors import clamp

LEAST_SPEED = 3.0  # m/s; slower, a slip angle is mostly noise
NEUTRAL, FULL_SCALE = 0.2, 8.0  # degrees
SMOOTHING_TIME = 0.15  # s
HELP = (
    "The front tires' slip angle less the rear tires'. If the front slips more, the vehicle runs "
    "wide, which is understeer. If the rear does, the tail comes round, which is oversteer."
)


def balance_of(vehicle: Vehicle) -> float:
    """The first axle's slip angle less the last one's, in degrees. Positive is understeer."""
    axles, ends = list(vehicle.blueprint.axles.values()), []
    for axle in (axles[0], axles[-1]):
        wheels = [w for w in vehicle.wheels[axle.left : axle.right + 1] if w.is_grounded]
        if not wheels or vehicle.speed < LEAST_SPEED:
            return 0.0
        ends.append(fmean(wheel.slip_angle for wheel in wheels))
    front, rear = ends
    return (front - rear) * math.copysign(1.0, front + rear)


class BalanceMeter:
    def __init__(self) -> None:
        self.balance, self._time = 0.0, 0.0

    def update(self, vehicle: Vehicle) -> None:
        before, self._time = self._time, vehicle.simulation.time
        blend = 1 - math.exp(-abs(self._time - before) / SMOOTHING_TIME)
        self.balance += (balance_of(vehicle) - self.balance) * blend

    def draw(self, vehicle: Vehicle) -> None:
        """Tracks steer by sliding both ends, so they have no balance."""
        if vehicle.tracks.is_fitted:
            return
        size, is_under = abs(self.balance), self.balance > 0
        color = theme.GREEN if size < NEUTRAL else theme.BLUE if is_under else theme.RED
        imgui.begin_group()
        widgets.text("Balance", theme.MUTED)
        words = f"{'Understeer' if is_under else 'Oversteer'} {size:.1f}°"
        widgets.text_at_right("Neutral" if size < NEUTRAL else words, color)
        corner, drawing = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        width, height = imgui.get_content_region_avail().x, widgets.em(1.15)
        imgui.dummy((width, height))
        imgui.end_group()
        widgets.explain(HELP)
        left, top, middle, bottom = corner.x, corner.y, corner.x + width / 2, corner.y + height
        drawing.add_rect_filled(corner, (left + width, bottom), theme.faded(theme.TEXT, 0.09), 4)
        # The square root gives room to the small angles of everyday driving.
        reach = math.sqrt(clamp(size / FULL_SCALE, 0, 1)) * (width / 2 - 2)
        needle = middle - math.copysign(reach, self.balance)
        ends = (min(needle, middle), top), (max(needle, middle), bottom)
        drawing.add_rect_filled(*ends, theme.faded(color, 0.45))
        for word, side in (("Understeer", 0), ("Oversteer", 1)):
            x = left + 6 + side * (width - 12 - imgui.calc_text_size(word).x)
            drawing.add_text((x, top + widgets.em(0.07)), theme.faded(theme.TEXT, 0.5), word)
        drawing.add_rect_filled((middle - 0.5, top), (middle + 0.5, bottom), theme.MUTED)
        drawing.add_rect_filled((needle - 2, top - 1), (needle + 2, bottom + 1), color, 2)
