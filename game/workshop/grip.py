"""The Grip tab: a friction circle for each tire, and the body's g-g diagram."""

import math

import numpy as np
from imgui_bundle import imgui, implot

from drivekit.hud import theme
from game.workshop import widgets
from physics import Vehicle, WheelController
from physics.controller import record_of
from physics.lab import Recorder
from physics.lab.channels import Floats

TRAIL_TIME = 8.0  # s
SMOOTHING_TIME = 0.06  # s; a single tick's acceleration is mostly the road's roughness
RING_STEP = 0.5  # g
LEAST_REACH, GREATEST_REACH = 1.25, 3.0  # g; a crash lies off the diagram
FULL_CIRCLE = 2.0  # times the load at rest, at which a circle fills its cell
CIRCLES_HEIGHT = 15.5  # in heights of the font
RING = np.exp(1j * np.linspace(0, math.tau, 49))


class GripPanel:
    def __init__(self) -> None:
        self._trail: tuple[Floats, Floats] = np.zeros(1), np.zeros(1)
        self._step = -1.0  # of `SMOOTHING_TIME`, in which the trail was made

    def draw(self, vehicle: Vehicle, recorder: Recorder) -> None:
        widgets.text("Friction circles")
        widgets.explain("A circle is the grip that the tire has, and the line is what it uses.")
        _draw_circles(vehicle, recorder.wheel_names)
        if (step := vehicle.simulation.time // SMOOTHING_TIME) != self._step:
            self._trail, self._step = _trail(recorder), step
        across, along = self._trail
        widgets.text("g-g diagram")
        widgets.text_at_right(f"{math.hypot(across[-1], along[-1]):.2f} g")
        reach = min(max(1.1 * float(np.abs(self._trail).max()), LEAST_REACH), GREATEST_REACH)
        room = imgui.get_content_region_avail()
        side = max(min(room.x, room.y), widgets.em(8))
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + (room.x - side) / 2)
        titles, limits = ("To the right (g)", "Forward (g)"), (-reach, reach, -reach, reach)
        with widgets.plot("g-g", side, titles, limits, side) as is_shown:
            if is_shown:
                for radius in np.arange(RING_STEP, reach, RING_STEP):
                    ring = RING.real * radius, RING.imag * radius
                    implot.plot_line("", *ring, widgets.line(theme.faded(theme.TEXT, 0.25), 1.0))
                implot.plot_line("", across, along, widgets.line(theme.faded(theme.ACCENT, 0.7)))
                implot.plot_scatter("", across[-1:], along[-1:], widgets.dot(theme.TEXT))


def _trail(recorder: Recorder) -> tuple[Floats, Floats]:
    times, kept = recorder.newest("time", 2), recorder.sample_count
    if len(times) < 2:
        return np.zeros(1), np.zeros(1)
    size = max(min(round(SMOOTHING_TIME / (times[-1] - times[-2])), kept), 1)
    count = min(round(TRAIL_TIME / SMOOTHING_TIME), kept // size)
    across, along = (
        recorder.newest(name, count * size).reshape(count, size).mean(axis=1)
        for name in ("lateral_g", "longitudinal_g")
    )
    return across, along


def _draw_circles(vehicle: Vehicle, names: list[str]) -> None:
    """Laid out as seen from above. Many axles wrap into several columns, front first."""
    axles, wheels = list(vehicle.blueprint.axles.values()), vehicle.wheels
    files = math.ceil(len(axles) / 4)
    rows = math.ceil(len(axles) / files)
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    cell = width / (2 * files), widgets.em(CIRCLES_HEIGHT) / max(rows, 2)
    for place, axle in enumerate(axles):
        file, row = divmod(place, rows)
        for index in range(axle.left, axle.right + 1):
            column = 2 * file + (index - axle.left if axle.track else 0.5)
            start = corner.x + column * cell[0], corner.y + row * cell[1]
            title = widgets.wheel_title(names[index]) if files == 1 and rows < 3 else ""
            _draw_circle(wheels[index], start, cell, widgets.wheel_color(index), title)
    imgui.dummy((width, widgets.em(CIRCLES_HEIGHT)))


def _draw_circle(
    wheel: WheelController,
    corner: tuple[float, float],
    cell: tuple[float, float],
    color: theme.Color,
    title: str,
) -> None:
    drawing, caption = imgui.get_window_draw_list(), widgets.em(1.2) * bool(title)
    room = min(cell[1] - caption, cell[0] * (1 if title else 0.6)) / 2 - 2
    x = corner[0] + (cell[0] / 2 if title else room + 2)
    y = corner[1] + (cell[1] - caption) / 2
    tread = record_of(wheel).tire.tread
    along, across = tread.longitudinal.limit, tread.lateral.limit
    used = ""
    drawing.add_circle_filled((x, y), room, theme.faded(theme.TEXT, 0.04))
    if wheel.is_grounded and along > 0 and across > 0:
        right, ahead = wheel.lateral_force / across, wheel.longitudinal_force / along
        is_sliding = wheel.is_skidding_laterally or wheel.is_skidding_longitudinally
        # Its area follows the load.
        radius = room * math.sqrt(min(wheel.load / (FULL_CIRCLE * wheel.static_load or 1), 1.0))
        tip = x + right * radius, y - ahead * radius
        drawing.add_circle_filled(
            (x, y), radius, theme.faded(theme.RED if is_sliding else color, 0.2)
        )
        drawing.add_circle((x, y), radius, theme.RED if is_sliding else color, 0, 1.6)
        drawing.add_line((x, y), tip, theme.TEXT, 2.0)
        drawing.add_circle_filled(tip, 3.5, theme.TEXT)
        used = f"{math.hypot(right, ahead):.0%}"
    if title:
        words = f"{title}  {used or 'in the air'}"
        drawing.add_text((x - imgui.calc_text_size(words).x / 2, y + room + 2), color, words)
    else:
        drawing.add_text((x + room + 4, y - widgets.em(0.5)), color, used or "air")
