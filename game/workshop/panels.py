"""`Panels`: the workshop's two columns, one that tunes and one that measures."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from imgui_bundle import imgui, implot

from drivekit.cycling import next_to
from drivekit.hud import theme
from drivekit.hud.pen import Point
from game.app.app import App
from game.console.terminal import tell
from game.interface.menu import title_of
from game.workshop import widgets
from game.workshop.balance import BalanceMeter
from game.workshop.comparison_panel import ComparisonPanel
from game.workshop.cursor import Cursor
from game.workshop.curves import CurveEditor
from game.workshop.form import Form
from game.workshop.grip import GripPanel
from game.workshop.inspector import Inspector
from game.workshop.proof import Proof
from game.workshop.proof_panel import draw_proof, summary
from game.workshop.suspension import SuspensionPanel
from game.workshop.telemetry import Telemetry
from game.workshop.toolbar import Toolbar
from game.workshop.tuning import Tuning
from physics import Vehicle

FONT_SIZE = 15.0
WIDTH, EDGE = 23.0, 0.6  # of a column and of the gap around it, in heights of the font
LIFT = 0.13  # of the picture, which keeps the vehicle clear of the HUD between the columns
SMALL_LIFT = 0.25  # the same in a small window, where the HUD takes more of the height
LEAST_VIEW = 24.0  # heights of the font between two columns; with less, only one of them shows
FOOT = 0.62  # of a tall, narrow window's height, which that one then takes
MOST_FAULT_LINES = 12
TABS = ("Settings", "Curves", "Suspension", "Plots", "Grip", "Test", "Compare")
COLUMNS = {"Tune": TABS[:3], "Measure": TABS[3:]}
COLUMN_FLAGS = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move
COLUMN_FLAGS |= imgui.WindowFlags_.no_scroll_with_mouse | imgui.WindowFlags_.no_nav_focus
COLUMN_FLAGS |= imgui.WindowFlags_.no_focus_on_appearing


class Panels:
    """`tunings` has one for each vehicle that can be tuned, the player's own first."""

    def __init__(
        self,
        app: App,
        tunings: Mapping[Vehicle, Tuning],
        cursor: Cursor,
        on_saved: Callable[[Tuning], object],
    ) -> None:
        self._app, self._tunings, self._cursor = app, tunings, cursor
        self._tab = TABS[0]  # the one that was worked last
        self._wanted_tab = ""
        self._only_column: str | None = None  # in a window that has no room for both
        self._shift = 0.0, LIFT  # of the picture, to the right and up
        self._plots = implot.create_context()
        widgets.style_plots()
        imgui.get_io().config_drag_click_to_input_text = True
        self.form = Form(tunings[app.garage.player])
        self._toolbar = Toolbar(on_saved)
        self._inspector, self._curves = Inspector(), CurveEditor()
        self._suspension = SuspensionPanel()
        self.telemetry, self._grip = Telemetry(), GripPanel()
        self.comparer = ComparisonPanel(app)
        self.balance, self.proof = BalanceMeter(), Proof(tunings)

    def work_in_background(self) -> None:
        """Tests and an export go on while the panels are shut."""
        notices = self._app.notices
        if self.proof.update():
            notices.show(f"Tests done. {summary(self.proof)}", "tests")
        if message := self.telemetry.advance_export():
            notices.show(message, "export")

    def update(self) -> None:
        lens = self._app.stage.lens
        lens.set_film_offset(-self._shift[0] * lens.film_size.x, -self._shift[1] * lens.film_size.y)
        self.balance.update(self._app.garage.player)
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
        self.form.speed_unit = app.settings.preferences.speed_unit
        self.form.wants_reset = self._cursor.wants_reset
        self._wanted_tab = "Curves" if self.form.wanted_curve else ""
        if (step := self._cursor.tab_step) is not None:
            self._wanted_tab = next_to(self._tab, TABS, step)
        self._draw_columns()
        self.form.end(is_dragging=imgui.is_any_item_active())
        imgui.pop_style_color()
        imgui.pop_font()

    def close(self) -> None:
        """Gives the view and the controls back."""
        self.form.end(is_dragging=False)
        self._toolbar.close()
        self.telemetry.stop()
        self.comparer.stop()
        self._app.uncover_view()

    def destroy(self) -> None:
        """Ends the tests, and completes an export."""
        if run := self.proof.run:
            run.cancel()
            run.join()
        implot.destroy_context(self._plots)
        while self.telemetry.export:
            if message := self.telemetry.advance_export():
                tell(message)

    def _draw_columns(self) -> None:
        """Both if the vehicle still shows between them. Otherwise one, beside it or below it."""
        app, (width, height) = self._app, imgui.get_io().display_size
        inset, edge = widgets.em(WIDTH + EDGE), widgets.em(EDGE)
        draws = {"Tune": self._draw_tuning, "Measure": self._draw_measuring}
        is_narrow = width - 2 * inset < widgets.em(LEAST_VIEW)
        app.has_foot_covered = is_narrow and height > width
        if not is_narrow:
            app.insets, self._shift, self._only_column = (inset, inset), (0.0, LIFT), None
            for (name, draw), left in zip(draws.items(), (edge, width - inset), strict=True):
                with _column(name, (left, edge), (left + inset - edge, height - edge)):
                    draw()
            return
        if self._wanted_tab or not self._only_column:
            tab = self._wanted_tab or self._tab
            self._only_column = next(name for name, tabs in COLUMNS.items() if tab in tabs)
        if app.has_foot_covered:
            app.insets, self._shift = (0.0, 0.0), (0.0, FOOT / 2 + LIFT / 2)
            corners = (edge, (1 - FOOT) * height), (width - edge, height - edge)
        else:
            app.insets, self._shift = (inset, 0.0), (inset / 2 / width, SMALL_LIFT)
            corners = (edge, edge), (inset, height - edge)
        shown, chosen = self._only_column, self._only_column
        with _column(shown, *corners):
            button_width = widgets.item_width(len(COLUMNS))
            for place, name in enumerate(COLUMNS):
                if place:
                    imgui.same_line()
                if widgets.button(name, width=button_width, is_main=name == shown):
                    chosen = name
            draws[shown]()
        self._only_column = chosen

    def _tune(self, vehicle: Vehicle) -> None:
        self.form, self._suspension = Form(self._tunings[vehicle]), SuspensionPanel()
        self.form.speed_unit = self._app.settings.preferences.speed_unit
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
        self._draw_tabs(tabs, has_footer=True)

    def _draw_measuring(self) -> None:
        player = self._app.garage.player
        tabs = {
            "Plots": lambda: self.telemetry.draw(player, self.form.speed_unit),
            "Grip": lambda: self._grip.draw(player, self.telemetry.follow(player)),
            "Test": lambda: draw_proof(self.proof, self.form),
            "Compare": lambda: self.comparer.draw(self.form),
        }
        self.balance.draw(player)
        self._draw_tabs(tabs, has_footer=bool(self._only_column))

    def _draw_tabs(self, tabs: Mapping[str, Callable[[], object]], has_footer: bool) -> None:
        """Faults go in the footer, where they move nothing that the mouse is on."""
        faults = "\n".join(filter(None, (self.form.fault, self.form.tuning.file_fault)))
        hint = self._cursor.hint if self._cursor.is_on or not self._only_column else ""
        footer = (faults or hint) if has_footer else ""
        lines = imgui.calc_text_size(footer, False, imgui.get_content_region_avail().x).y
        room_below = min(lines, widgets.em(MOST_FAULT_LINES)) + widgets.em(EDGE) if footer else 0
        imgui.spacing()
        if not imgui.begin_tab_bar("tabs"):
            return
        gaps = imgui.get_style().item_inner_spacing.x * (len(tabs) - 1)
        width = (imgui.get_content_region_avail().x - gaps) // len(tabs)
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
        if footer:
            widgets.paragraph(footer, theme.RED if faults else theme.MUTED)


@contextmanager
def _column(name: str, start: Point, end: Point) -> Iterator[None]:
    imgui.set_next_window_pos(start)
    imgui.set_next_window_size((end[0] - start[0], end[1] - start[1]))
    imgui.begin(name, None, COLUMN_FLAGS)
    yield
    imgui.end()
