"""The Settings tab: every setting of the vehicle in sections, and a search by name or symptom."""

from imgui_bundle import imgui

from drivekit.hud import theme
from game.workshop import widgets
from game.workshop.cures import cures_for
from game.workshop.form import Form
from game.workshop.sheet import ALL_WHEELS, Entry, Section, label_of

OPEN_AT_FIRST = ("Springs", "Dampers")


class Inspector:
    def __init__(self) -> None:
        self._search, self._only_changed = "", False
        self._heights: dict[str, float] = {}  # of each row when it was last drawn, by its key

    def draw(self, form: Form) -> None:
        imgui.set_next_item_width(-widgets.em(6.5))
        self._search = imgui.input_text_with_hint(
            "##search", "Search: spring, understeer…", self._search
        )[1]
        imgui.same_line()
        self._only_changed = imgui.checkbox("Changed", self._only_changed)[1]
        form.choose_scope()
        with widgets.pane("settings"):
            sheet = form.sheet
            count = 0 if self._only_changed else _draw_cures(form, self._search)
            count += self._draw_group(form, sheet.scopes[sheet.scope], sheet.wheel_sections)
            count += self._draw_group(form, "Body, powertrain and axles", sheet.part_sections)
            if not count:
                widgets.paragraph("No setting matches." if self._search else "Nothing is changed.")

    def _draw_group(self, form: Form, heading: str, sections: list[Section]) -> int:
        words = self._search.casefold().split()
        is_filtered = bool(words) or self._only_changed
        if is_filtered:
            sections = [self._filtered(form, section, words) for section in sections]
            sections = [section for section in sections if section.entries]
        if sections:
            widgets.text(heading.upper(), theme.MUTED)
        for title, entries in sections:
            # Filtered sections have their own open state, so that matches always show.
            is_open = is_filtered or title in OPEN_AT_FIRST
            flags = imgui.TreeNodeFlags_.default_open if is_open else 0
            if imgui.collapsing_header(f"{widgets.literal(title)}##{is_filtered}", flags):
                for entry in entries:
                    self._draw_row(form, entry)
        return len(sections)

    def _filtered(self, form: Form, section: Section, words: list[str]) -> Section:
        entries = section.entries
        if self._only_changed:
            entries = [entry for entry in entries if entry.is_among(form.tuning.unsaved)]
        for word in words:
            entries = [entry for entry in entries if word in _searched(section.title, entry)]
        return Section(section.title, entries)

    def _draw_row(self, form: Form, entry: Entry) -> None:
        """Draws a blank in place of a row that is out of sight and out of the cursor's reach."""
        height, corner = self._heights.get(entry.dotted), imgui.get_cursor_screen_pos()
        reach = imgui.get_window_height() * imgui.get_io().nav_visible
        if height and not imgui.is_rect_visible(
            (corner.x, corner.y - reach), (corner.x + 1, corner.y + height + reach)
        ):
            imgui.dummy((1, height))
            return
        top = imgui.get_cursor_pos_y()
        form.row(entry)
        spacing = imgui.get_style().item_spacing.y
        self._heights[entry.dotted] = imgui.get_cursor_pos_y() - top - spacing


def _draw_cures(form: Form, search: str) -> int:
    """Each with the settings that it names, of those that the vehicle has."""
    count = 0
    for cure in cures_for(search):
        if rows := [row for key in cure.keys if (row := _row_for(form, key))]:
            count += 1
            imgui.push_id(cure.symptom)
            imgui.separator_text(cure.symptom)
            widgets.paragraph(cure.advice.replace("`", "") + ".", theme.BLUE)
            for row in rows:
                form.row(*row)
            imgui.spacing()
            imgui.pop_id()
    return count


def _row_for(form: Form, key: str) -> tuple[Entry, str] | None:
    """The entry and label for a key of the sedan, whose axles stand for the first and the last."""
    names, axle, scope = list(form.sheet.blueprint.axles), "", ALL_WHEELS
    if key.startswith("axles."):
        _, end, rest = key.split(".", 2)
        axle = names[0 if end == "front" else -1]
        key, scope = f"axles.{axle}.{rest}", ("axles", axle, "wheels")
    entry = form.sheet_for(scope).entries.get(key)
    if entry is None or not entry.has_effect(form.sheet.blueprint):
        return None
    owner = axle or ("" if entry.table == ALL_WHEELS else entry.table[0])
    name = entry.name.removeprefix("friction.").removeprefix("stability_control.")
    return entry, label_of(f"{owner}_{name}".strip("_").replace(".", "_"))


def _searched(title: str, entry: Entry) -> str:
    return f"{title} {label_of(entry.name)} {entry.dotted} {entry.field.help}".casefold()
