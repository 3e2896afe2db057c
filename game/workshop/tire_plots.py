"""The Curves tab's plots of any tire's forces and aligning torque, at several loads."""

from typing import NamedTuple

import numpy as np
from imgui_bundle import implot

from game.workshop import widgets
from game.workshop.form import Form
from physics.core.roles import MODEL_TABLE
from physics.core.views import read_bytes
from physics.lab.channels import Floats, wheel_names
from physics.lab.tire_curves import tire_curves

SPREAD = np.linspace(0, 1, 31) ** 2  # of the widest slip: denser where the curves bend
MARGIN = 0.08  # of the vertical span


class View(NamedTuple):
    title: str
    axes: tuple[str, str]
    widest: float
    settings: str  # those under `friction` that shape a simple tire's curve


VIEWS = {
    "longitudinal_force": View(
        "Tire force, along", ("Slip ratio", "Force (N)"), 1.0, "load_sensitivity"
    ),
    "lateral_force": View(
        "Tire force, across",
        ("Slip angle (°)", "Force (N)"),
        30.0,
        "load_sensitivity stiffness_saturation",
    ),
    "aligning_torque": View(
        "Tire aligning torque", ("Slip angle (°)", "Torque (N·m)"), 20.0, "pneumatic_trail"
    ),
}
"""By the wheel's reading that each one plots."""


class TirePlots:
    def __init__(self) -> None:
        self._drawn: tuple[str, bytes] | None = None
        self._loads: Floats = np.zeros(0)
        self._curves: Floats = np.zeros(0)

    def draw(self, form: Form, reading: str, height: float) -> None:
        """The first wheel of the scope."""
        view, place, blueprint = VIEWS[reading], form.sheet.places[0], form.sheet.blueprint
        wheel, slips = blueprint.wheels[place], SPREAD * view.widest
        if (wanted := (reading, bytes(read_bytes(wheel, MODEL_TABLE)))) != self._drawn:
            is_along = reading == "longitudinal_force"
            found = tire_curves(wheel, slips * is_along, slips * (not is_along))
            self._drawn, self._loads, self._curves = wanted, found.loads, getattr(found, reading)
        low, high = min(self._curves.min(), 0.0), max(self._curves.max(), 0.0)
        margin = MARGIN * (high - low) or 1.0
        colors = [widgets.wheel_color(row) for row in range(len(self._loads))]
        limits = (0.0, view.widest, low - margin, high + margin)
        with widgets.plot("tire", height, view.axes, limits) as is_shown:
            if is_shown:
                for curve, color in zip(self._curves, colors, strict=True):
                    implot.plot_line("", slips, curve, widgets.line(color, 2.0))
        widgets.legend([f"{widgets.number(load)} N" for load in self._loads.tolist()], colors)
        name = widgets.wheel_title(wheel_names(blueprint)[place])
        widgets.paragraph(f"{name}: upright on dry asphalt, at three loads around its static one.")
        entries = {entry.name: entry for entry in form.sheet.entries.values()}
        for setting in ("file", *("pressure" if wheel.friction.file else view.settings).split()):
            form.row(entries[f"friction.{setting}"])
