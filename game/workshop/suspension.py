"""The Suspension tab: each corner's figures, and springs and dampers for a wanted ride."""

from collections.abc import Callable
from functools import lru_cache
from statistics import fmean

from imgui_bundle import imgui

from drivekit.hud import theme
from game.interface.menu import title_of
from game.workshop import widgets
from game.workshop.form import Form
from game.workshop.slider import slider
from physics import Blueprint
from physics.blueprint.changes import difference
from physics.lab.suspension import (
    DAMPING_RATIOS,
    FREQUENCIES,
    Corner,
    analyze_suspension,
    tune_suspension,
)

COLUMNS: dict[str, tuple[str, str, Callable[[Corner], str]]] = {
    "Mass": ("kg", "The sprung mass on this corner.", lambda c: f"{c.sprung_mass:.0f}"),
    "Sag": ("mm", "The travel that the weight uses.", lambda c: f"{1000 * c.sag:.0f}"),
    "Ride": ("Hz", "The undamped frequency of bounce.", lambda c: f"{c.ride_frequency:.2f}"),
    "Damp": ("ratio", "Of critical, over bump and rebound.", lambda c: f"{c.damping_ratio:.2f}"),
    "Hop": (
        "Hz",
        "The undamped frequency of the wheel on its tire.",
        lambda c: f"{c.hop_frequency:.1f}" if c.hop_frequency else "none",
    ),
    "Max": ("kN", "The load that uses all the travel.", lambda c: f"{c.max_load / 1000:.1f}"),
}
NAME_WIDTH = 2.1  # of a column of figures
ROAD_CAR = 1.4, 0.4  # Hz, and its damping ratio
GUIDE = (
    "Road cars ride at 1 to 1.5 Hz with 0.2 to 0.6 of critical damping, race cars at 2 Hz or more."
)


class SuspensionPanel:
    def __init__(self) -> None:
        self._wanted: tuple[float, float] | None = None
        self._axle: str | None = None

    def draw(self, form: Form) -> None:
        blueprint = form.tuning.blueprint
        corners = _corners(blueprint)
        _draw_table(corners)
        imgui.separator_text("Set springs and dampers")
        self._draw_tuner(form, blueprint, corners)
        imgui.separator_text("Travel in use")
        for place, wheel in enumerate(form.tuning.vehicle.wheels[: len(corners)]):
            form.label(widgets.wheel_title(corners[place].name), widgets.wheel_color(place))
            imgui.push_style_color(imgui.Col_.plot_histogram, theme.faded(theme.ACCENT, 0.45))
            imgui.progress_bar(wheel.spring.compression, (-1, 0))
            imgui.pop_style_color()

    def _draw_tuner(self, form: Form, blueprint: Blueprint, corners: list[Corner]) -> None:
        if self._wanted is None:
            frequency = fmean(corner.ride_frequency for corner in corners)
            ratio = min(fmean(corner.damping_ratio for corner in corners), DAMPING_RATIOS[1])
            self._wanted = round(frequency, 2), round(ratio, 2)
        frequency, ratio = self._wanted
        form.label("Ride frequency")
        frequency = slider("frequency", frequency, ROAD_CAR[0], FREQUENCIES, "Hz") or frequency
        form.label("Damping ratio")
        edited = slider("damping ratio", ratio, ROAD_CAR[1], DAMPING_RATIOS, "")
        self._wanted = wanted = frequency, ratio if edited is None else edited
        axles: dict[str | None, str] = {None: "All axles"}
        axles |= {name: f"{title_of(name)} axle" for name in blueprint.axles}
        form.label("For")
        self._axle = widgets.choose("axle", self._axle if self._axle in axles else None, axles)
        chosen = None if self._axle is None else [self._axle]

        def tune() -> None:
            tuned = blueprint.with_values(tune_suspension(blueprint, *wanted, chosen))
            form.tuning.edit(difference(blueprint.table, tuned.table))

        if widgets.button("Set springs and dampers", width=-1, is_main=True):
            form.attempt(tune)
        widgets.paragraph(GUIDE)


@lru_cache(maxsize=1)
def _corners(blueprint: Blueprint) -> list[Corner]:
    return analyze_suspension(blueprint)


def _draw_table(corners: list[Corner]) -> None:
    flags = imgui.TableFlags_.borders_inner_h | imgui.TableFlags_.sizing_stretch_same
    if not imgui.begin_table("corners", 1 + len(COLUMNS), flags):
        return
    imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch, NAME_WIDTH)
    imgui.table_next_column()
    for title, (unit, meaning, _) in COLUMNS.items():
        imgui.table_next_column()
        widgets.text(f"{title}\n{unit}", theme.MUTED)
        widgets.explain(meaning)
    for place, corner in enumerate(corners):
        imgui.table_next_column()
        widgets.text(widgets.wheel_title(corner.name), widgets.wheel_color(place))
        for _, _, figure in COLUMNS.values():
            imgui.table_next_column()
            imgui.text_unformatted(figure(corner))
    imgui.end_table()
