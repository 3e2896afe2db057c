"""The Plots tab: any readings over the last seconds, and their export."""

import math
from dataclasses import dataclass, field

import numpy as np
from imgui_bundle import imgui, implot

from drivekit.hud import theme
from game.app.screenshots import time_stamp
from game.workshop import widgets
from game.workshop.export import Export
from game.workshop.sheet import label_of
from game.workshop.units import shown_unit
from physics import InputError, Vehicle
from physics.blueprint.changes import FITTED_BY_TABLE
from physics.core import library
from physics.group import assembly_of
from physics.lab import Recorder
from physics.lab.channels import Floats

KEPT_TIME = 30.0  # s
SPANS = {0.5: "0.5 s", 2.0: "2 s", 10.0: "10 s", KEPT_TIME: "30 s"}
FIRST_READINGS = ("speed", "load", "spring.compression")
OPTIONAL = {*FITTED_BY_TABLE, "hitch", "turret"}  # the parts that bring channels of their own
MOST_PLOTS = 4
BINS = 90  # across a plot; each is drawn by its least and greatest sample
MANY_LINES = 8  # in one plot; more hide each other's detail, and get half as many bins
HEADROOM = 0.08
LIST_HEIGHT = 18  # of the readings to choose from, in heights of the font
LEAST_HEIGHT = 7  # of a plot, in the same unit; with less room the tab scrolls


@dataclass
class Chart:
    """A reading of the vehicle, or the same one of each wheel."""

    reading: str
    times: Floats = field(default_factory=lambda: np.empty(0))
    lines: list[Floats] = field(default_factory=list)
    low: float = 0.0
    high: float = 1.0
    latest: float = 0.0
    read_for: object = None  # the reading, span and bin of time that `lines` were made for


class Telemetry:
    def __init__(self) -> None:
        self.charts = [Chart(reading) for reading in FIRST_READINGS]
        self._recorder: Recorder | None = None
        self._subject: object = None
        self._readings: dict[str, list[str]] = {}  # each one's channels
        self._span, self._search, self._turn = 10.0, "", 0
        self._has_substeps, self._speed_unit = False, "km/h"
        self.export: Export | None = None  # under way

    def follow(self, vehicle: Vehicle) -> Recorder:
        """Records this vehicle, anew if it has other wheels, parts or trailers than before."""
        parts = [(part.wheels, part.blueprint.table.keys() & OPTIONAL) for part in vehicle.train]
        subject = parts, self._has_substeps
        if self._recorder is None or subject != self._subject:
            self.stop()
            rate = vehicle.simulation.tick_rate * (
                assembly_of(vehicle.group).chassis.substep_count if self._has_substeps else 1
            )
            self._recorder = Recorder(
                vehicle, substeps=self._has_substeps, capacity=round(KEPT_TIME * rate)
            )
            self._subject, self._readings = subject, _readings_of(self._recorder)
            self.charts = [
                Chart(chart.reading if chart.reading in self._readings else FIRST_READINGS[0])
                for chart in self.charts
            ]
        return self._recorder

    def stop(self) -> None:
        if self._recorder is not None:
            self._recorder.stop()
        self._recorder = None

    def advance_export(self) -> str:
        """Does a frame's share of any export. Once that has ended, it says how."""
        export, self.export = self.export, None
        try:
            if export and export.advance():
                return f"Saved {export.path}"
        except InputError as error:
            return str(error)
        self.export = export
        return ""

    def draw(self, vehicle: Vehicle, speed_unit: str) -> None:
        self._speed_unit = speed_unit
        self._span = widgets.choose("span", self._span, SPANS, widgets.em(4.6))
        imgui.same_line()
        self._has_substeps = imgui.checkbox("Substeps", self._has_substeps)[1]
        widgets.explain("Records every substep, so that nothing hides between ticks.")
        imgui.same_line()
        label = f"Saving {self.export.progress:.0%}" if self.export else "Export CSV"
        if widgets.button(f"{label}###export", width=-1) and not self.export:
            name = f"{vehicle.blueprint.name}-{time_stamp()}.csv"
            path = library.user_folder() / "telemetry" / name
            self.export = Export(self.follow(vehicle), path)
        widgets.explain(f"Saves every reading of the last {KEPT_TIME:g} seconds.")
        recorder = self.follow(vehicle)
        names = recorder.wheel_names
        widgets.legend(
            [*map(widgets.wheel_title, names)], [*map(widgets.wheel_color, range(len(names)))]
        )
        self._read_next(recorder, vehicle.simulation.time)
        has_room = len(self.charts) < MOST_PLOTS
        rows = imgui.get_frame_height_with_spacing() * (len(self.charts) + has_room)
        spacing = imgui.get_style().item_spacing.y
        height = (imgui.get_content_region_avail().y - rows) / len(self.charts) - spacing
        if implot.begin_aligned_plots("charts"):
            for place, chart in enumerate(list(self.charts)):
                imgui.push_id(place)
                self._draw_heading(recorder, chart)
                self._draw_chart(
                    chart, vehicle.simulation.time, max(height, widgets.em(LEAST_HEIGHT))
                )
                imgui.pop_id()
            implot.end_aligned_plots()
        if has_room and widgets.button("Add a plot", width=-1):
            self.charts.append(Chart("lateral_g"))

    def _read_next(self, recorder: Recorder, now: float) -> None:
        """Refreshes one chart a frame, if it has a new time bin. The others lag a few pixels."""
        self._turn = (self._turn + 1) % len(self.charts)
        chart = self.charts[self._turn]
        wanted = chart.reading, self._span, self._speed_unit, now // self._bin_width(chart)
        if chart.read_for != wanted:
            chart.read_for = wanted
            self._read(recorder, chart)

    def _bin_width(self, chart: Chart) -> float:
        is_crowded = len(self._readings[chart.reading]) > MANY_LINES
        return self._span / (BINS // 2 if is_crowded else BINS)

    def _read(self, recorder: Recorder, chart: Chart) -> None:
        times = recorder["time"]
        if not len(times):
            chart.lines = []
            return
        first = int(np.searchsorted(times, times[-1] - self._span))
        names, count = self._readings[chart.reading], len(times) - first
        series = np.array([recorder.newest(name, count) for name in names])
        series *= self._unit(recorder, chart)[1]
        chart.times, values = thinned(times[first:], series, self._bin_width(chart))
        chart.lines = list(values)
        chart.low, chart.high = min(float(values.min()), 0.0), max(float(values.max()), 0.0)
        chart.latest = float(series[0, -1])

    def _unit(self, recorder: Recorder, chart: Chart) -> tuple[str, float]:
        unit = recorder.channels[self._readings[chart.reading][0]].unit
        return shown_unit(chart.reading, unit, self._speed_unit)

    def _draw_heading(self, recorder: Recorder, chart: Chart) -> None:
        channel = recorder.channels[self._readings[chart.reading][0]]
        unit = self._unit(recorder, chart)[0]
        title = _title(chart.reading) + (f" ({unit})" if unit else "")
        if len(chart.lines) == 1:
            title += f":  {widgets.number(round(chart.latest, 2))}"
        imgui.set_next_item_width(-widgets.em(2.1))
        if imgui.begin_combo("##reading", title, imgui.ComboFlags_.height_largest):
            self._draw_choices(recorder, chart)
            imgui.end_combo()
        else:
            widgets.explain(channel.help)
        imgui.same_line()
        if widgets.button("×", len(self.charts) > 1, -1):
            self.charts = [other for other in self.charts if other is not chart]

    def _draw_choices(self, recorder: Recorder, chart: Chart) -> None:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
            self._search = ""
        imgui.set_next_item_width(-1)
        self._search = imgui.input_text_with_hint("##find", "Search", self._search)[1]
        words, is_chosen = self._search.casefold().replace("_", " ").split(), False
        with widgets.pane("readings", widgets.em(LIST_HEIGHT)):
            for reading, channels in self._readings.items():
                title = _title(reading)
                if all(word in title.casefold() for word in words):
                    if imgui.selectable(f"{title}##{reading}", reading == chart.reading)[0]:
                        chart.reading, chart.lines, is_chosen = reading, [], True
                    widgets.explain(recorder.channels[channels[0]].help)
        if is_chosen or imgui.is_key_pressed(imgui.Key.escape):  # the search box has the keys
            imgui.close_current_popup()

    def _draw_chart(self, chart: Chart, now: float, height: float) -> None:
        margin = HEADROOM * max(chart.high - chart.low, 0.1)
        limits = -self._span, 0.0, chart.low - margin, chart.high + margin
        with widgets.plot("chart", height, ("", ""), limits) as is_shown:
            if is_shown:
                implot.setup_axis_format(implot.ImAxis_.x1, "%g s")
                is_of_wheels = self._readings[chart.reading] != [chart.reading]
                ago = chart.times - now
                for place, values in enumerate(chart.lines):
                    color = widgets.wheel_color(place) if is_of_wheels else theme.TEXT
                    implot.plot_line("", ago, values, widgets.line(color))


def thinned(times: Floats, series: Floats, width: float) -> tuple[Floats, Floats]:
    """Two points for each `width` of time: the least and the greatest, so that no spike is lost.

    The bins are fixed in time, or the line would shimmer as it scrolls.
    """
    if len(times) <= 2 * math.ceil((times[-1] - times[0]) / width + 1):
        return np.ascontiguousarray(times), np.ascontiguousarray(series)  # as ImPlot needs them
    starts = np.flatnonzero(np.diff(times // width, prepend=-np.inf))
    ends = np.append(starts[1:], len(times)) - 1
    lows, highs = np.minimum.reduceat(series, starts, 1), np.maximum.reduceat(series, starts, 1)
    is_rising = series[:, starts] <= series[:, ends]
    pairs = np.stack([np.where(is_rising, lows, highs), np.where(is_rising, highs, lows)], -1)
    edges = np.stack([times[starts], times[ends]], -1)
    return edges.ravel(), pairs.ravel().reshape(len(series), -1)


def _readings_of(recorder: Recorder) -> dict[str, list[str]]:
    first = f"{recorder.wheel_names[0]}."
    own = [name.removeprefix(first) for name in recorder if name.startswith(first)]
    of_wheels = {name: [f"{wheel}.{name}" for wheel in recorder.wheel_names] for name in own}
    taken = {"time"}.union(*of_wheels.values())
    return {name: [name] for name in recorder if name not in taken} | of_wheels


def _title(reading: str) -> str:
    return label_of(reading.replace(".", "_"))
