"""The Curves tab: drag the points of a curve, or shape a tire's grip, and watch it being used."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from imgui_bundle import imgui, implot

from drivekit.hud import theme
from game.workshop import widgets
from game.workshop.form import Form
from game.workshop.sheet import Entry
from game.workshop.slider import slider
from game.workshop.tire_plots import VIEWS, TirePlots
from physics import Pacejka, WheelController
from physics.core.curves import MAX_POINTS
from physics.core.fields import Curve, Points
from physics.core.vectors import clamp
from physics.lab.channels import Floats, wheel_names

HEIGHT, POINT_SIZE, CHOSEN_SIZE = 16, 0.3, 0.45  # of the plot and its points, in font heights
FEWEST_POINTS, DECIMALS = 2, 6
MARGIN = 0.06  # of the axes' spans, so that a point at an end can be grasped
HEADROOM = 0.3  # of the curve's height, to drag it into
STEPS = 200  # that a point can take along an axis; each is rounded to a power of ten
LEAST_RISE = 1.0  # of the vertical axis, for a level curve
WIDEST_SLIP_ANGLE = 30.0  # degrees
FIRST = "spring.force_curve"
TITLES = {
    "spring.force_curve": "Spring force",
    "camber_curve": "Camber",
    "torque_curve": "Engine torque",
    "friction.longitudinal": "Tire grip, along",
    "friction.lateral": "Tire grip, across",
}
AXES = {
    "spring.force_curve": ("Compression", "Fraction of max force"),
    "camber_curve": ("Compression", "Camber (°)"),
    "torque_curve": ("Engine speed (rpm)", "Torque (N·m)"),
}
HINT = "Drag a point. Double-click to add one, and right-click one to remove it."
DOTS = "Each dot is a wheel at its present slip. The curve is for dry asphalt."


class CurveEditor:
    def __init__(self) -> None:
        self._shown = FIRST
        self._limits: widgets.Limits = (0, 1, 0, 1)
        self._is_held = False
        self._chosen = 0  # the point that the sliders move
        self._tire_plots = TirePlots()

    def draw(self, form: Form) -> None:
        entries = {entry.name: entry for entry in form.sheet.entries.values()}
        titles = {name: TITLES[name] for name in TITLES if {name, f"{name}.b"} & entries.keys()}
        if all(wheel.friction.file for _, wheel in _wheels(form)):
            del titles["friction.longitudinal"], titles["friction.lateral"]
        titles |= {name: view.title for name, view in VIEWS.items()}
        wanted, form.wanted_curve = form.wanted_curve or self._shown, ""
        self._shown = widgets.choose("curve", wanted if wanted in titles else FIRST, titles)
        if self._shown != "torque_curve":
            form.choose_scope()
        if self._shown in VIEWS:
            self._tire_plots.draw(form, self._shown, widgets.em(HEIGHT))
        elif self._shown in entries:
            self._draw_points(form, entries[self._shown], entries["use_camber_curve"])
        else:
            self._draw_grip(form, [entries[f"{self._shown}.{letter}"] for letter in "bcde"])

    def _draw_points(self, form: Form, entry: Entry, camber_switch: Entry) -> None:
        field, points = entry.field, form.value(entry)
        assert isinstance(field, Curve)
        if not self._is_held:  # the axes stay still under the mouse
            self._limits = _limits_around(field, points)
        edited = None
        with widgets.plot("curve", widgets.em(HEIGHT), AXES[entry.name], self._limits) as is_shown:
            if is_shown:
                for other in (form.usual(entry), *entry.values[1:]):
                    _plot_points(other, theme.faded(theme.TEXT, 0.3))
                _plot_points(points, theme.TEXT)
                self._plot_uses(form, entry)
                edited = self._drag_points(field, points)
        if entry.name != "torque_curve":
            _wheel_legend(form)
        widgets.paragraph(HINT)
        edited = self._edit_chosen(form, entry, edited or points) or edited
        is_camber = entry.name == "camber_curve"
        if edited:
            form.propose(entry, edited, camber_switch.set_to(True) if is_camber else None)
        if is_camber:
            form.row(camber_switch)
        if widgets.button("Back to the preset's curve", entry.is_among(form.tuning.unsaved), -1):
            form.attempt(lambda: form.tuning.edit(entry.as_in(form.tuning.preset)))

    def _plot_uses(self, form: Form, entry: Entry) -> None:
        """A dot wherever the vehicle is on the curve just now."""
        vehicle = form.tuning.vehicle
        if entry.name == "torque_curve":
            uses = [(vehicle.engine.rpm, entry.values[0], theme.ACCENT)]
        else:
            uses = [
                (wheel.spring.compression, _curve_of(wheel, entry.name), widgets.wheel_color(place))
                for place, wheel in _wheels(form)
            ]
        for x, points, color in uses:
            xs, ys = zip(*points, strict=True)
            _plot_dot(x, float(np.interp(x, xs, ys)), color)

    def _edit_chosen(self, form: Form, entry: Entry, points: Points) -> Points | None:
        """One point by its numbers, for exact values and for those with no mouse."""
        field, usual, edited = entry.field, form.usual(entry), None
        assert isinstance(field, Curve)
        form.label("Point")
        titles = {place: f"{place + 1} of {len(points)}" for place in range(len(points))}
        place = widgets.choose("point", min(self._chosen, len(points) - 1), titles)
        self._chosen, before, after = place, points[:place], points[place + 1 :]
        point, middles = list(points[place]), usual[min(place, len(usual) - 1)]
        for axis, within in enumerate((field.across, field.within)):
            form.label(AXES[entry.name][axis])
            if (
                value := slider(f"point.{axis}", point[axis], middles[axis], within, "")
            ) is not None:
                point[axis] = value
                edited = (*before, _between(field, point, before, after, self._steps[0]), *after)
        width = widgets.item_width(2)
        if widgets.button("Add a point", len(points) < MAX_POINTS, width):
            self._chosen = place = min(place + 1, len(points) - 1)
            x, y = np.mean(points[place - 1 : place + 1], axis=0).round(DECIMALS).tolist()
            edited = (*points[:place], (x, y), *points[place:])
        imgui.same_line()
        if widgets.button("Remove this point", len(points) > FEWEST_POINTS, width):
            edited = (*before, *after)
        return edited

    @property
    def _steps(self) -> tuple[float, float]:
        left, right, bottom, top = self._limits
        return _step(right - left), _step(top - bottom)

    def _drag_points(self, field: Curve, points: Points) -> Points | None:
        steps, edited, is_over_point, self._is_held = self._steps, None, False, False
        for place, (x, y) in enumerate(points):
            size = widgets.em(CHOSEN_SIZE if place == self._chosen else POINT_SIZE)
            is_moved, x, y, _, is_hovered, is_held = implot.drag_point(
                place, x, y, widgets.vector(theme.TEXT), size, 0, False, False, False
            )
            before, after = points[:place], points[place + 1 :]
            if is_held:
                self._is_held, self._chosen = True, place
            if is_moved:
                edited = (*before, _placed(field, x, y, before, after, steps), *after)
            if is_hovered or is_held:
                is_over_point = True
                shown = points[place]
                imgui.set_tooltip(f"{widgets.number(shown[0])}, {widgets.number(shown[1])}")
            is_removing = is_hovered and imgui.is_mouse_clicked(imgui.MouseButton_.right)
            if is_removing and len(points) > FEWEST_POINTS:
                edited = (*before, *after)
        is_adding = implot.is_plot_hovered() and imgui.is_mouse_double_clicked(0)
        if is_adding and not is_over_point and len(points) < MAX_POINTS:
            mouse = implot.get_plot_mouse_pos()
            before = tuple(point for point in points if point[0] < mouse.x)
            after, self._chosen = points[len(before) :], len(before)
            edited = (*before, _placed(field, mouse.x, mouse.y, before, after, steps), *after)
        return edited

    def _draw_grip(self, form: Form, entries: list[Entry]) -> None:
        is_lateral = self._shown == "friction.lateral"
        widest, title = (WIDEST_SLIP_ANGLE, "Slip angle (°)") if is_lateral else (1.0, "Slip ratio")
        to_slip: Callable[[float], float] = math.radians if is_lateral else float
        peak = max(*entries[2].values, form.usual(entries[2]), 0.1)
        limits = (0.0, widest, 0.0, peak * (1 + HEADROOM / 2))
        with widgets.plot("grip", widgets.em(HEIGHT), (title, "Grip (g)"), limits) as is_shown:
            if is_shown:
                usual = _grip_curve(tuple(map(form.usual, entries)), widest, to_slip)
                implot.plot_line("", *usual, widgets.line(theme.faded(theme.TEXT, 0.3)))
                _plot_tires(form, is_lateral, widest, to_slip)
        _wheel_legend(form)
        widgets.paragraph(DOTS)
        for entry in entries:
            meaning = entry.field.help.partition(":")[0].rstrip(".")
            form.row(entry, f"{meaning} ({entry.field.name})")


def _plot_tires(
    form: Form, is_lateral: bool, widest: float, to_slip: Callable[[float], float]
) -> None:
    """Each different curve once, and a dot for each wheel."""
    wheels = {place: wheel for place, wheel in _wheels(form) if not wheel.friction.file}
    tires = {
        place: wheel.friction.lateral if is_lateral else wheel.friction.longitudinal
        for place, wheel in wheels.items()
    }
    for shape in {(tire.b, tire.c, tire.d, tire.e) for tire in tires.values()}:
        implot.plot_line("", *_grip_curve(shape, widest, to_slip), widgets.line(theme.TEXT, 2.0))
    for place, wheel in wheels.items():
        if wheel.is_grounded:
            slip = min(abs(wheel.slip_angle if is_lateral else wheel.slip_ratio), widest)
            _plot_dot(slip, tires[place](to_slip(slip)), widgets.wheel_color(place))


def _wheels(form: Form) -> list[tuple[int, WheelController]]:
    wheels = form.tuning.vehicle.wheels
    return [(place, wheels[place]) for place in form.sheet.places]


def _wheel_legend(form: Form) -> None:
    names, places = wheel_names(form.sheet.blueprint), form.sheet.places
    titles = [widgets.wheel_title(names[place]) for place in places]
    widgets.legend(titles, [widgets.wheel_color(place) for place in places])


def _curve_of(wheel: WheelController, name: str) -> Points:
    return wheel.camber_curve if name == "camber_curve" else wheel.spring.force_curve


def _plot_points(points: Points, color: theme.Color) -> None:
    xs, ys = np.array(points, float).T.copy()
    implot.plot_line("", xs, ys, widgets.line(color, 2.0))


def _plot_dot(x: float, y: float, color: theme.Color) -> None:
    implot.plot_scatter("", np.array([x]), np.array([y]), widgets.dot(color))


@lru_cache(maxsize=16)
def _grip_curve(
    shape: tuple[float, ...], widest: float, to_slip: Callable[[float], float]
) -> tuple[Floats, Floats]:
    tire, slips = Pacejka(*shape), np.linspace(0, 1, 60) ** 2 * widest  # denser where it bends
    return slips, np.array([tire(to_slip(slip)) for slip in slips.tolist()])


def _limits_around(field: Curve, points: Points) -> widgets.Limits:
    left, right = field.across[0], min(field.across[1], max(points[-1][0] * 1.1, 1.0))
    heights = [0.0, *(y for _, y in points)]
    rise = max(max(heights) - min(heights), LEAST_RISE)
    bottom = max(min(heights) - HEADROOM * rise, field.within[0])
    top = min(max(heights) + HEADROOM * rise, field.within[1])
    across, down = MARGIN * (right - left), MARGIN * (top - bottom)
    return left - across, right + across, bottom - down, top + down


def _step(span: float) -> float:
    return 10.0 ** round(math.log10(span / STEPS))


def _placed(
    field: Curve, x: float, y: float, before: Points, after: Points, steps: Sequence[float]
) -> tuple[float, float]:
    """On round numbers."""
    point = [round(value / step) * step for value, step in zip((x, y), steps, strict=True)]
    return _between(field, point, before, after, steps[0])


def _between(
    field: Curve, point: Sequence[float], before: Points, after: Points, gap: float
) -> tuple[float, float]:
    """In range, and at least `gap` from its neighbors."""
    least = before[-1][0] + gap if before else field.across[0]
    most = after[0][0] - gap if after else field.across[1]
    x, y = clamp(point[0], least, most), clamp(point[1], *field.within)
    return round(x, DECIMALS), round(y, DECIMALS)
