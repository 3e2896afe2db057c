"""`Panels`: the workshop's two columns, one that tunes and one that measures."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from imgui_bundle import imgui, implot

from drivekit.hud import theme
from game.app.app import App
from game.interface.menu import title_of
from game.workshop import widgets
from game.workshop.comparison_panel import ComparisonPanel
from game.workshop.cursor import Cursor
from game.workshop.curves import CurveEditor
from game.workshop.form import Form
from game.workshop.grip import GripPanel
from game.workshop.inspector import Inspector
from game.workshop.suspension import SuspensionPanel
from game.workshop.telemetry import Telemetry
from game.workshop.toolbar import Toolbar
from game.workshop.tuning import Tuning
from physics import Vehicle

FONT_SIZE = 15.0
WIDTH, EDGE = 23.0, 0.6  # of a column and of the gap around it, in heights of the font
LIFT = 0.13  # of the picture, which keeps the vehicle clear of the HUD between the columns
MOST_FAULT_LINES = 12
TABS = ("Settings", "Curves", "Suspension", "Plots", "Grip", "Compare")
COLUMN_FLAGS = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move
COLUMN_FLAGS |= imgui.WindowFlags_.no_scroll_with_mouse | imgui.WindowFlags_.no_nav_focus
COLUMN_FLAGS |= imgui.WindowFlags_.no_focus_on_appearing


class Panels:
    """`tunings` has one for each vehicle that can be tuned, the player's own first."""

    def __init__(self, app: App, tunings: Mapping[Vehicle, Tuning], cursor: Cursor) -> None:
        self._app, self._tunings, self._cursor = app, tunings, cursor
        self._tab = TABS[0]  # the one that was worked last
        self._wanted_tab = ""
        self._plots = implot.create_context()
        widgets.style_plots()
        imgui.get_io().config_drag_click_to_input_text = True
        self.form = Form(tunings[app.garage.player])
        self._toolbar = Toolbar(self._announce_save)
        self._inspector, self._curves = Inspector(), CurveEditor()
        self._suspension = SuspensionPanel()
        self.telemetry, self._grip = Telemetry(), GripPanel()
        self.comparer = ComparisonPanel(app)

    def update(self) -> None:
        lens = self._app.stage.lens
        lens.set_film_offset(0, -LIFT * lens.film_size.y)
        self.telemetry.follow(self._app.garage.player)
        if self.comparer.comparison:
            self.comparer.comparison.update()

    def draw(self) -> None:
        app = self._app
        if self._tunings.get(self.form.tuning.vehicle) is not self.form.tuning:
            self._tune(app.garage.player)
        implot.set_current_context(self._plots)
        imgui.push_font(None, FONT_SIZE)
        imgui.push_style_color(imgui.Col_.popup_bg, theme.INK)
        self.form.begin()
        self.form.wants_reset = self._cursor.wants_reset
        self._wanted_tab = "Curves" if self.form.wanted_curve else ""
        if (step := self._cursor.tab_step) is not None:
            self._wanted_tab = TABS[(TABS.index(self._tab) + step) % len(TABS)]
        with _column("Tuning", widgets.em(EDGE)):
            self._draw_tuning()
        inset = widgets.em(WIDTH + EDGE)
        with _column("Measuring", imgui.get_io().display_size.x - inset):
            self._draw_measuring()
        self.form.end(is_dragging=imgui.is_any_item_active())
        imgui.pop_style_color()
        imgui.pop_font()
        app.insets = inset, inset

    def close(self) -> None:
        """Leaves nothing running."""
        self.form.end(is_dragging=False)
        self._toolbar.close()
        self.telemetry.stop()
        self.comparer.stop()
        self._app.insets = 0.0, 0.0
        self._app.stage.lens.set_film_offset(0, 0)

    def destroy(self) -> None:
        implot.destroy_context(self._plots)

    def _tune(self, vehicle: Vehicle) -> None:
        self.form, self._suspension = Form(self._tunings[vehicle]), SuspensionPanel()
        self.form.begin()
        self._toolbar.close()

    def _draw_tuning(self) -> None:
        tuning = self.form.tuning
        titles = {vehicle: title_of(vehicle.blueprint.name) for vehicle in self._tunings}
        chosen = tuning.vehicle
        if len(titles) > 1:
            chosen = widgets.choose("subject", chosen, titles, widgets.em(WIDTH / 2))
        else:
            imgui.push_font(None, 1.25 * FONT_SIZE)
            widgets.text(titles[chosen])
            imgui.pop_font()
        if tuning.unsaved:
            widgets.text_at_right("Unsaved changes", theme.ACCENT)
        else:
            widgets.text_at_right("As saved")
        if chosen is not tuning.vehicle:
            self._tune(chosen)
        form = self.form
        self._toolbar.draw(form)
        form.begin()  # the toolbar may have changed the vehicle's parts
        tabs = {
            "Settings": lambda: self._inspector.draw(form),
            "Curves": lambda: self._curves.draw(form),
            "Suspension": lambda: self._suspension.draw(form),
        }
        # Faults go at the bottom, where they move nothing that the mouse is on.
        faults = "\n".join(filter(None, (form.fault, form.tuning.file_fault)))
        footer = faults or self._cursor.hint
        size = imgui.calc_text_size(footer, False, imgui.get_content_region_avail().x)
        self._draw_tabs(tabs, min(size.y, widgets.em(MOST_FAULT_LINES)) + widgets.em(EDGE))
        widgets.paragraph(footer, theme.RED if faults else theme.MUTED)

    def _draw_measuring(self) -> None:
        player = self._app.garage.player
        tabs = {
            "Plots": lambda: self.telemetry.draw(player, lambda: self.form.attempt(self._export)),
            "Grip": lambda: self._grip.draw(player, self.telemetry.follow(player)),
            "Compare": lambda: self.comparer.draw(self.form),
        }
        self._draw_tabs(tabs)

    def _draw_tabs(self, tabs: Mapping[str, Callable[[], object]], room_below: float = 0) -> None:
        imgui.spacing()
        if not imgui.begin_tab_bar("tabs"):
            return
        width = (imgui.get_content_region_avail().x - widgets.em(EDGE)) / len(tabs)
        for title, draw in tabs.items():
            is_wanted = title == self._wanted_tab
            imgui.set_next_item_width(width)
            flags = imgui.TabItemFlags_.set_selected if is_wanted else 0
            is_shown = imgui.begin_tab_item(title, None, flags)[0]
            if is_wanted and self._cursor.is_on:
                widgets.put_cursor_on_item()
            if is_shown:
                if imgui.is_window_focused(imgui.FocusedFlags_.child_windows):
                    self._tab = title
                with widgets.pane(title, -room_below):
                    draw()
                imgui.end_tab_item()
        imgui.end_tab_bar()
        self._tab = self._wanted_tab or self._tab

    def _export(self) -> None:
        self._app.notices.show(f"Saved {self.telemetry.export(self._app.garage.player)}", "export")

    def _announce_save(self, tuning: Tuning) -> None:
        self._app.notices.show(f"Saved {tuning.preset.path}", "preset")
        tractor = tuning.vehicle.tractor
        if tractor and tractor in self._tunings and tractor.blueprint.trailer:
            # Point the tractor's preset at the trailer's new file.
            self._tunings[tractor].edit({("trailer",): str(tuning.preset.path)})


@contextmanager
def _column(name: str, x: float) -> Iterator[None]:
    edge = widgets.em(EDGE)
    imgui.set_next_window_pos((x, edge))
    imgui.set_next_window_size((widgets.em(WIDTH), imgui.get_io().display_size.y - 2 * edge))
    imgui.begin(name, None, COLUMN_FLAGS)
    yield
    imgui.end()
