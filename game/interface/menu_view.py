"""Draws the open page of the menu down the window's left side, and lets the mouse work it."""

from imgui_bundle import imgui

from drivekit.hud import theme
from drivekit.hud.pen import CENTER, RIGHT, Face, Pen
from drivekit.input.bindings import KEYBOARD
from drivekit.input.inputs import Inputs
from game.interface.menu import Item, Menu, Page
from game.interface.notices import draw_hints

WIDTH, INDENT, ROW, TOP, FOOT = 420.0, 36.0, 32.0, 114.0, 124.0
INNER = WIDTH - 2 * INDENT
VALUE_WIDTH = 132.0  # between an adjustable value's two arrows
KEY_HINTS = [(["Up", "Down"], "Move"), (["Enter"], "Choose"), (["Esc"], "Back")]
PAD_HINTS = [(["D-pad"], "Move"), (["A"], "Choose"), (["B"], "Back")]


def draw_menu(pen: Pen, menu: Menu, inputs: Inputs) -> None:
    page = menu.pages[-1]
    pen.box(0, 0, WIDTH, pen.height, theme.PANEL)
    pen.box(WIDTH, 0, 3, pen.height, theme.ACCENT)
    trail = " / ".join(earlier.title for earlier in menu.pages[:-1]).upper()
    pen.text(INDENT, 42, pen.shortened(trail, 13, INNER, Face.BOLD), 13, theme.ACCENT, Face.BOLD)
    title = pen.shortened(page.title, 38, INNER, Face.ITALIC)
    pen.text(INDENT, 74, title, 38, face=Face.ITALIC)
    top = TOP
    if page.text:
        pen.paragraph((INDENT, top), page.text, 17, INNER, theme.TEXT)
        top += pen.paragraph_size(page.text, 17, INNER)[1] + 20
    rows = max(int((pen.height - top - FOOT) / ROW), 1)
    page.first_shown = max(min(page.first_shown, page.selected), page.selected - rows + 1)
    shown = page.items[page.first_shown : page.first_shown + rows]
    for row, item in enumerate(shown):
        is_selected = page.first_shown + row == page.selected
        _draw_item(pen, item, top + (row + 0.5) * ROW, is_selected, inputs)
    if len(page.items) > rows:
        unit = rows * ROW / len(page.items)
        pen.box(WIDTH - 12, top + page.first_shown * unit, 4, rows * unit, theme.MUTED, 2)
    item = page.items[page.selected]
    note = item.refusal() or item.note
    pen.paragraph((INDENT, pen.height - FOOT + 14), note, 15, INNER, theme.MUTED)
    hints = KEY_HINTS if inputs.last_device == KEYBOARD else PAD_HINTS
    draw_hints(pen, INDENT, pen.height - 34, KEY_HINTS[-1:] if page.take else hints)
    _follow_mouse(pen, menu, page, top, len(shown))


def _draw_item(pen: Pen, item: Item, y: float, is_selected: bool, inputs: Inputs) -> None:
    is_refused = bool(item.refusal())
    color = theme.faded(theme.TEXT, 0.4) if is_refused else theme.TEXT
    if is_selected:
        plate = theme.FAINT if is_refused else theme.ACCENT
        pen.box(INDENT - 14, y - ROW / 2 + 1, INNER + 28, ROW - 2, plate, 8)
        color = color if is_refused else theme.INK
    face = Face.BOLD if is_selected else Face.REGULAR
    label = pen.shortened(item.label, 20, INNER - (VALUE_WIDTH if item.value else 24), face)
    pen.text(INDENT, y, label, 20, color, face)
    for key in inputs.labels(item.action)[:1] if item.action else ():
        x = INDENT + pen.text_width(label, 20, face) + 10
        pen.text(x, y + 1, key, 13, theme.faded(color, 0.55), Face.BOLD)
    right, aside = WIDTH - INDENT, color if is_selected or is_refused else theme.MUTED
    value = (
        pen.shortened(item.value(), 17, VALUE_WIDTH - 20) if item.value and not is_refused else ""
    )
    if item.adjust and not is_refused:
        pen.text(right - VALUE_WIDTH / 2, y, value, 17, aside, face, CENTER)
        if is_selected:
            _draw_arrow(pen, right - VALUE_WIDTH, y, -1, color)
            _draw_arrow(pen, right, y, 1, color)
    else:
        pen.text(right - 18, y, value, 17, aside, face, RIGHT)
    if item.page:
        _draw_arrow(pen, right, y, 1, aside)


def _draw_arrow(pen: Pen, tip: float, y: float, direction: int, color: theme.Color) -> None:
    pen.line([(tip - 6 * direction, y - 6), (tip, y), (tip - 6 * direction, y + 6)], color, 2)


def _follow_mouse(pen: Pen, menu: Menu, page: Page, top: float, rows: int) -> None:
    io = imgui.get_io()
    x, y = io.mouse_pos.x / pen.scale, io.mouse_pos.y / pen.scale
    if io.mouse_wheel:
        page.selected = max(0, min(page.selected - round(io.mouse_wheel), len(page.items) - 1))
    if imgui.is_mouse_clicked(imgui.MouseButton_.right):
        menu.back()
    elif 0 <= x < WIDTH and top <= y < top + rows * ROW:
        is_clicked = imgui.is_mouse_clicked(imgui.MouseButton_.left)
        if is_clicked or io.mouse_delta.x or io.mouse_delta.y:
            page.selected = page.first_shown + int((y - top) / ROW)
        if is_clicked:
            is_on_left_arrow = abs(x - (WIDTH - INDENT - VALUE_WIDTH)) < ROW / 2
            menu.run(page.items[page.selected], -1 if is_on_left_arrow else 1)
