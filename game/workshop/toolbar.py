"""Undo, redo, revert and save, with the questions that saving asks."""

from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from drivekit.hud import theme
from game.workshop import widgets
from game.workshop.form import Form
from game.workshop.tuning import Tuning
from physics import InputError
from physics.core import library


class Toolbar:
    """`on_saved` is told of each tuning that has been saved."""

    def __init__(self, on_saved: Callable[[Tuning], object]) -> None:
        self._on_saved = on_saved
        self._name: str | None = None  # being typed
        self._taken: Path | None = None  # an existing file, while the user is asked to replace it
        self._is_fresh = False  # in the first frame of a question, which takes the focus

    def draw(self, form: Form) -> None:
        tuning, width = form.tuning, widgets.item_width(4)
        for label, is_enabled, action, meaning in (
            ("Undo", tuning.can_undo, tuning.undo, "Takes back the last edit."),
            ("Redo", tuning.can_redo, tuning.redo, "Makes it again."),
            ("Revert", bool(tuning.unsaved), tuning.revert, "Goes back to the preset."),
        ):
            if widgets.button(label, is_enabled, width):
                form.attempt(action)
            widgets.explain(meaning)
            imgui.same_line()
        if widgets.button("Save…", self._name is None, width, is_main=bool(tuning.unsaved)):
            prefix = "my_" if tuning.preset.path.is_relative_to(library.BUILT_IN) else ""
            self._name, self._is_fresh = prefix + tuning.preset.name, True
        if self._name is not None:
            self._draw_questions(form, self._name)

    def close(self) -> None:
        self._name = self._taken = None

    def _draw_questions(self, form: Form, name: str) -> None:
        imgui.separator_text("Save as a preset")
        if taken := self._taken:
            widgets.paragraph(f"{taken} exists already.", theme.YELLOW)
            if widgets.button("Replace it", width=widgets.item_width(2)):
                form.attempt(lambda: self._save(form.tuning, taken, replace=True))
        else:
            if self._is_fresh:
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(-1)
            is_entered, name = imgui.input_text_with_hint(
                "##name", "Name", name, imgui.InputTextFlags_.enter_returns_true
            )
            self._name = name
            path = _show_destination(form.tuning, name)
            is_pressed = widgets.button("Save", bool(path), widgets.item_width(2), is_main=True)
            if path and (is_pressed or is_entered):
                form.attempt(lambda: self._save(form.tuning, path, replace=False))
        imgui.same_line()
        if widgets.button("Cancel", width=-1):
            self.close()
            form.fault = ""
        elif taken and self._is_fresh and imgui.get_io().nav_visible:
            widgets.put_cursor_on_item()
        self._is_fresh = self._taken is not taken
        imgui.separator()

    def _save(self, tuning: Tuning, path: Path, replace: bool) -> None:
        if path.exists() and not replace:
            self._taken = path
            return
        tuning.save(path, replace)
        self.close()
        self._on_saved(tuning)


def _show_destination(tuning: Tuning, name: str) -> Path | None:
    try:
        path = tuning.destination(name)
    except InputError as error:
        widgets.paragraph(str(error), theme.YELLOW)
        return None
    widgets.paragraph(str(path))
    return path
