"""`Form`: a row of controls for any declared setting, which hands its edits to a `Tuning`."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from imgui_bundle import imgui

from drivekit.hud import theme
from game.interface.menu import title_of
from game.workshop import widgets
from game.workshop.sheet import ALL_WHEELS, Entry, Sheet, label_of
from game.workshop.slider import slider
from game.workshop.spreads import largest, moved
from game.workshop.tuning import Tuning
from game.workshop.units import shown_unit
from physics import InputError
from physics.blueprint.changes import Changes, Key
from physics.core.fields import Choice, Curve, Flag, Mask, Numbers, Vector
from physics.tire.library import TireFile

LABEL_WIDTH = 0.53  # of a row
QUICK_EDIT_TIME = 0.015  # s; an edit that rebuilds the vehicle's meshes takes longer
PAUSE = 0.12  # s
NEXT_GEAR = 0.8  # of the top gear's ratio, for one that is added
HINT = "Drag, or click and type. Right-click to reset."
SPREAD_HINT = "A drag moves the wheels' values together. A typed value goes to them all."
KEPT_SHEETS = 8  # of the preset and the tune, for the chosen wheels and those that cures name


class Form:
    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self.fault = tuning, ""
        self.wanted_curve = ""  # the name of a curve whose editor was asked for
        self.wants_reset = False  # of the row that has the cursor
        self._has_cursor = False  # of the row that is being drawn
        self.speed_unit = "km/h"
        self._sheet_of = lru_cache(KEPT_SHEETS)(Sheet)
        self.sheet = self._sheet_of(tuning.blueprint, ALL_WHEELS)
        self._switches: dict[str, bool] = {}
        self._drafts: dict[str, Any] = {}  # what a drag shows, by dotted key
        self._spreads: dict[str, list[Any]] = {}  # the wheels' differing values before a drag
        self._waiting: Changes = {}  # what it has yet to apply
        self._gesture, self._cost, self._moved_at = object(), 0.0, 0.0

    def begin(self, scope: Key | None = None) -> None:
        """Call before each frame's rows."""
        self.sheet = self.sheet_for(scope or self.sheet.scope)
        self._switches = self.tuning.switches()

    def end(self, is_dragging: bool) -> None:
        """Applies the frame's edit. During a drag, a slow edit waits until the mouse pauses."""
        start = time.perf_counter()
        is_due = self._cost < QUICK_EDIT_TIME or start > self._moved_at + PAUSE
        if self._waiting and (is_due or not is_dragging):
            changes, self._waiting = self._waiting, {}
            self.attempt(lambda: self.tuning.edit(changes, self._gesture))
            self._cost = time.perf_counter() - start
        if not is_dragging:
            self._drafts, self._spreads, self._gesture, self._cost = {}, {}, object(), 0.0

    def attempt(self, action: Callable[[], object]) -> None:
        """Does it, or shows why it cannot be done."""
        try:
            action()
            self.fault = ""
        except InputError as error:
            self.fault = str(error).removeprefix(f"{self.tuning.preset.path}: ")

    def value(self, entry: Entry) -> Any:
        return self._drafts.get(entry.dotted, entry.values[0])

    def propose(self, entry: Entry, value: Any, also: Changes | None = None) -> None:
        """A drag keeps the differences between the wheels. A typed value goes to them all."""
        if self._drafts.get(entry.dotted) == value:
            return
        self._drafts[entry.dotted], self._moved_at = value, time.perf_counter()
        if isinstance(entry.field, Curve) and len(entry.values) > 1:
            self._spreads.setdefault(entry.dotted, entry.all_values)
        spread = self._spreads.get(entry.dotted)
        changes = (
            entry.set_each(moved(spread, value, entry.field)) if spread else entry.set_to(value)
        )
        self._waiting = {**self._waiting, **changes, **(also or {})}

    def usual(self, entry: Entry) -> Any:
        """Its value in the preset."""
        return self._in_preset(entry).values[0]

    def sheet_for(self, scope: Key) -> Sheet:
        return self._sheet_of(self.tuning.blueprint, scope)

    def _in_preset(self, entry: Entry) -> Entry:
        sheet = self._sheet_of(self.tuning.preset, entry.table if entry.wider else ALL_WHEELS)
        return sheet.entries.get(entry.dotted, entry)

    def choose_scope(self) -> None:
        sheet = self.sheet
        self.label("Wheel settings go to")
        self.begin(widgets.choose("scope", sheet.scope, sheet.scopes))

    def label(self, words: str, color: theme.Color = theme.TEXT) -> None:
        """Starts a row. A label that is too long for its column gets a line of its own."""
        column = imgui.get_content_region_avail().x * LABEL_WIDTH
        imgui.align_text_to_frame_padding()
        widgets.text(words, color)
        if imgui.get_item_rect_size().x < column - 2:
            imgui.same_line()
        imgui.set_cursor_pos_x(imgui.get_cursor_start_pos().x + column)
        imgui.set_next_item_width(-1)

    def row(self, entry: Entry, label: str = "") -> None:
        field = entry.field
        is_changed = entry.is_among(self.tuning.unsaved)
        color = theme.ACCENT if is_changed else theme.MUTED if entry.is_derived else theme.TEXT
        self._has_cursor = False
        imgui.begin_group()
        if isinstance(field, Vector | Numbers) and field.name != "color":
            unit = f" ({field.unit})" if field.unit else ""
            widgets.text((label or label_of(entry.name)) + unit, color)
            value = self._list(entry)
        else:
            self.label(label or label_of(entry.name), color)
            value = self._single(entry)
            self._has_cursor |= widgets.has_cursor()
        imgui.end_group()
        if value is not None:
            self.propose(entry, value)
        if self._has_cursor and self.wants_reset:
            self._waiting = entry.as_in(self.tuning.preset)
        if (self._has_cursor or imgui.is_item_hovered()) and not imgui.is_any_item_active():
            self._explain(entry)
        if imgui.begin_popup_context_item(f"reset {entry.dotted}"):
            if imgui.menu_item_simple("Back to the preset's value", None, False, is_changed):
                self._waiting = entry.as_in(self.tuning.preset)
            is_derivable = entry.can_be_derived(self.tuning.blueprint)
            if imgui.menu_item_simple("Follow from the other settings", None, False, is_derivable):
                self._waiting = entry.set_to(None)
            imgui.end_popup()

    def _single(self, entry: Entry) -> Any:
        field, value, name = entry.field, self.value(entry), f"##{entry.dotted}"
        is_mixed = len(entry.values) > 1 and entry.dotted not in self._drafts
        if isinstance(field, Flag):
            is_changed, value = imgui.checkbox(name, self._switches.get(field.name, value))
            self._has_cursor = widgets.has_cursor()
            if is_mixed:
                widgets.text_at_right("differs")
        elif isinstance(field, Choice):
            options = {"": "Differs"} if is_mixed else {}
            options |= {word: title_of(word) for word in field.choices}
            shown = "" if is_mixed else value
            value = widgets.choose(entry.dotted, shown, options)
            is_changed = value != shown
        elif isinstance(field, Curve):
            if widgets.button(f"Edit the curve{name}", width=-1):
                self.wanted_curve = entry.name
            return None
        elif isinstance(field, TireFile):
            flags = imgui.InputTextFlags_.enter_returns_true
            hint = "Differs" if is_mixed else "The path of a .tir file"
            is_changed, value = imgui.input_text_with_hint(
                name, hint, "" if is_mixed else value, flags
            )
        elif isinstance(field, Mask):
            return _bits(name, value)
        elif isinstance(field, Vector):
            is_changed, value = imgui.color_edit3(
                name, list(value), imgui.ColorEditFlags_.no_inputs
            )
            value = [round(part, 3) for part in value]
        else:
            return self._number(entry)
        return value if is_changed else None

    def _number(self, entry: Entry) -> float | None:
        """Where the wheels differ, the slider stands for the largest of their values."""
        name, (unit, factor) = entry.dotted, self._unit(entry)
        before = self._spreads.get(name, entry.all_values)
        value, spread = self._drafts.get(name, largest(before)), ""
        is_mixed = len(set(before)) > 1 and (name in self._spreads or name not in self._drafts)
        if is_mixed:
            spread = _span(
                moved(before, value, entry.field) if name in self._drafts else before, factor
            )
        low, high = (limit * factor for limit in entry.field.within)
        usual = largest(self._in_preset(entry).values) * factor
        edited = slider(name, value * factor, usual, (low, high), unit, spread * (" " in spread))
        if edited is None:
            return None
        if imgui.get_io().want_text_input:
            self._spreads.pop(name, None)
        elif is_mixed:
            self._spreads[name] = before
        return edited if factor == 1 else float(f"{edited / factor:.5g}")

    def _unit(self, entry: Entry) -> tuple[str, float]:
        return shown_unit(entry.name, entry.field.unit, self.speed_unit)

    def _list(self, entry: Entry) -> list[float] | None:
        """Three to a line: a vector's parts, or a gearbox's ratios."""
        values, usual, result = list(self.value(entry)), self.usual(entry), None
        width, is_vector = widgets.item_width(3), isinstance(entry.field, Vector)
        for place, value in enumerate(values):
            if place % 3:
                imgui.same_line()
            imgui.set_next_item_width(width)
            middle = usual[place] if place < len(usual) else value
            unit = entry.field.unit if entry.field.unit == "m" else ""
            edited = slider(f"{entry.dotted}.{place}", value, middle, entry.field.within, unit)
            self._has_cursor |= widgets.has_cursor()
            if edited is not None:
                result = [*values[:place], edited, *values[place + 1 :]]
        if not is_vector:
            width = widgets.item_width(2)
            if widgets.button("Add a gear", len(values) < Numbers.CAPACITY, width):
                result = [*values, round(values[-1] * NEXT_GEAR, 3)]
            imgui.same_line()
            if widgets.button("Remove the top gear", len(values) > 1, width):
                result = values[:-1]
        return result

    def _explain(self, entry: Entry) -> None:
        field, usual, (unit, factor) = entry.field, self._in_preset(entry).values, self._unit(entry)
        is_numeric = not isinstance(field, Flag | Choice | Curve | Mask | TireFile)
        notes = [
            f"From {_span(field.within, factor)} {unit}".rstrip() + "." if is_numeric else "",
            f"The preset has {_span(usual, factor)}." if isinstance(usual[0], float) else "",
            SPREAD_HINT if isinstance(usual[0], float) and len(entry.values) > 1 else "",
            "It follows from the other settings, until you set it." if entry.is_derived else "",
        ]
        hint = HINT if is_numeric and not self._has_cursor else ""
        details = " ".join(filter(None, notes)), entry.dotted, hint
        widgets.explain(field.help, *details, is_under_cursor=self._has_cursor)


def _span(values: Sequence[float], factor: float) -> str:
    return " to ".join(dict.fromkeys(widgets.number(end(values) * factor) for end in (min, max)))


def _bits(name: str, value: int) -> int | None:
    flags = imgui.InputTextFlags_.chars_hexadecimal | imgui.InputTextFlags_.enter_returns_true
    is_entered, digits = imgui.input_text(name, f"{value:08X}", flags)
    return int(digits, 16) if is_entered and digits else None
