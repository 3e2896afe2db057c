"""The Compare tab: starts a comparison, and shows both hubs' paths in plots and over the scene."""

import numpy as np
from imgui_bundle import imgui, implot

from drivekit.hud import theme
from game.app.app import App
from game.workshop import widgets
from game.workshop.comparison import LANES, NO_LANES, TWIN_COLOR, Comparison, Trace, area_of
from game.workshop.form import Form
from game.workshop.slider import slider
from game.workshop.telemetry import BINS, HEADROOM, thinned
from game.workshop.units import shown_unit
from physics.core.vectors import clamp
from physics.lab.channels import Floats

TITLES, COLORS = ("3D wheels", "Ray wheels"), (theme.GREEN, theme.rgb(*TWIN_COLOR))
LANE_TITLES = {name: name for name in LANES}
SPEEDS, USUAL_SPEED = (0.5, 15.0), 3.0  # m/s
CLOSE_UP, EDGE_RISE = 1.6, 0.01  # m across the plot, and m in a tick that mark an edge
WINDOWS = {CLOSE_UP: "The last edge", 15.0: "The last 15 m", 100.0: "The whole lane"}
PATH_LENGTH, PATH_POINTS = 8.0, 160  # m of each hub's path that is drawn over the scene
LEAST_PLOT = 8  # heights of the font
ABOUT = (
    "Drives this vehicle over an obstacle lane, beside a pink twin whose wheels are single rays. "
    "A ray meets a step only when the hub is over it, and drops into any slot."
)


class ComparisonPanel:
    def __init__(self, app: App) -> None:
        self.comparison: Comparison | None = None
        self._app, self._lane, self._speed, self._window = app, LANES[0], USUAL_SPEED, CLOSE_UP
        self._traces: list[Trace] = []
        self._turn = 0

    def stop(self) -> None:
        if self.comparison:
            self.comparison.stop()

    def draw(self, form: Form) -> None:
        if area_of(self._app.level) is None:
            widgets.paragraph(NO_LANES)
            return
        is_running = self.comparison is not None and self.comparison.is_running
        if not self._traces:
            widgets.paragraph(ABOUT)
        imgui.begin_disabled(is_running)
        self._lane = widgets.choose("lane", self._lane, LANE_TITLES, widgets.item_width(3))
        imgui.same_line()
        imgui.set_next_item_width(widgets.item_width(2))
        unit, factor = shown_unit("speed", "m/s", form.speed_unit)
        within = SPEEDS[0] * factor, SPEEDS[1] * factor
        if speed := slider("speed", self._speed * factor, USUAL_SPEED * factor, within, unit):
            self._speed = clamp(speed / factor, *SPEEDS)
        imgui.end_disabled()
        imgui.same_line()
        label = "Stop###run" if is_running else "Start###run"  # one button, so the cursor stays
        if widgets.button(label, width=-1, is_main=True):
            form.attempt(self.stop if is_running else self._start)
        if self.comparison:
            self._turn = 1 - self._turn  # one trace a frame
            self._traces[self._turn] = self.comparison.runners[self._turn].trace()
            if all(len(trace.times) > 1 for trace in self._traces):
                self._draw_outcomes(self.comparison)
                self._draw_results()
                if self.comparison.is_running:
                    self._draw_paths()

    def _start(self) -> None:
        self.comparison = Comparison(self._app, self._lane, self._speed)
        self._traces = [runner.trace() for runner in self.comparison.runners]

    def _draw_outcomes(self, comparison: Comparison) -> None:
        for title, color, runner in zip(TITLES, COLORS, comparison.runners, strict=True):
            if runner.outcome:
                widgets.paragraph(f"{title}. {runner.outcome}", color)
        if lesson := comparison.lesson:
            widgets.paragraph(lesson, theme.TEXT)

    def _draw_results(self) -> None:
        if imgui.begin_table("peaks", 3, imgui.TableFlags_.borders_inner_h):
            rows = [("First wheel", "Peak load", "Fastest rise", theme.MUTED)]
            for title, color, trace in zip(TITLES, COLORS, self._traces, strict=True):
                rise = float((np.diff(trace.hub[:, 2]) / np.diff(trace.times)).max())
                rows.append((title, f"{trace.load.max() / 1000:.1f} kN", f"{rise:.1f} m/s", color))
            for *cells, color in rows:
                for cell in cells:
                    imgui.table_next_column()
                    widgets.text(cell, color)
            imgui.end_table()
        self._window = widgets.choose("window", self._window, WINDOWS)
        height = imgui.get_content_region_avail().y / 2 - imgui.get_style().item_spacing.y
        height = max(height, widgets.em(LEAST_PLOT))
        if implot.begin_aligned_plots("traces"):
            self._plot("Hub height (m)", [trace.hub[:, 2] for trace in self._traces], height)
            self._plot("Load (kN)", [trace.load / 1000 for trace in self._traces], height)
            implot.end_aligned_plots()

    def _plot_range(self) -> tuple[float, float]:
        """Where along the lane the plots start and end."""
        end = max(float(trace.distance.max()) for trace in self._traces)
        if self._window == CLOSE_UP:
            ray, passed = self._traces[1], min(trace.distance.max() for trace in self._traces)
            edges = ray.distance[1:][np.abs(np.diff(ray.hub[:, 2])) > EDGE_RISE]
            edges = edges[edges < passed]
            end = float(edges[-1] if len(edges) else passed) + CLOSE_UP / 2
            return end - CLOSE_UP, end
        start = max(end - self._window, min(float(trace.distance[0]) for trace in self._traces))
        return start, max(end, start + 1)

    def _plot(self, title: str, series: list[Floats], height: float) -> None:
        (start, end), lines = self._plot_range(), []
        for trace, values, color in zip(self._traces, series, COLORS, strict=True):
            reached = np.maximum.accumulate(trace.distance)
            first, last = np.searchsorted(reached, (start, end)).tolist()
            shown = slice(max(first - 1, 0), last + 1)
            across, (heights,) = thinned(reached[shown], values[None, shown], self._window / BINS)
            lines.append((across, heights, widgets.line(color)))
        low, high = min(line[1].min() for line in lines), max(line[1].max() for line in lines)
        margin = HEADROOM * max(high - low, 0.2)
        limits = start, end, low - margin, high + margin
        with widgets.plot(title, height, ("Along the lane (m)", title), limits) as is_shown:
            for line in reversed(lines) if is_shown else ():
                implot.plot_line("", *line)

    def _draw_paths(self) -> None:
        """Over the picture rather than in it, where the bodies would hide them."""
        stage, size = self._app.stage, imgui.get_io().display_size
        drawing = imgui.get_background_draw_list()
        for trace, title, color in zip(self._traces, TITLES, COLORS, strict=True):
            hubs = trace.hub[trace.distance > trace.distance[-1] - PATH_LENGTH]
            hubs = hubs[:: -(len(hubs) // PATH_POINTS + 1)]
            pixels = stage.pixels_of(hubs, (size.x, size.y))
            points = pixels[np.logical_and.accumulate(np.isfinite(pixels[:, 0]))].tolist()
            if points:
                drawing.add_polyline(points, color, 3.0, 0)
                drawing.add_circle_filled(points[0], 5.0, color)
                _draw_tag(drawing, points[0], title, color)


def _draw_tag(drawing: imgui.ImDrawList, at: list[float], words: str, color: theme.Color) -> None:
    size = imgui.calc_text_size(words)
    x, y = at[0] - size.x / 2, at[1] + widgets.em(1.6)
    drawing.add_rect_filled((x - 6, y - 3), (x + size.x + 6, y + size.y + 3), theme.PANEL, 5)
    drawing.add_text((x, y), color, words)
