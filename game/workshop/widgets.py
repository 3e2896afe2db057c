"""Small pieces of ImGui and ImPlot in the workshop's look, which keep users' text as text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from imgui_bundle import imgui, implot

from drivekit.hud import theme
from drivekit.hud.theme import Color
from game.interface.menu import title_of

Option = TypeVar("Option")

TOOLTIP_WIDTH, TOOLTIP_GAP = 20, 1.2  # in heights of the font
WHEEL_COLORS = (
    theme.ACCENT,
    theme.BLUE,
    theme.GREEN,
    theme.rgb(0.93, 0.47, 0.85),
    theme.YELLOW,
    theme.rgb(0.35, 0.9, 0.9),
    theme.RED,
    theme.rgb(0.66, 0.58, 1.0),
)
TEXT_COLOR = imgui.Col_.text.value
PLOT_FLAGS = implot.Flags_.canvas_only | implot.Flags_.no_frame
AXIS_FLAGS = implot.AxisFlags_.no_highlight | implot.AxisFlags_.no_tick_marks
PLOT_COLORS = {
    implot.Col_.plot_bg: theme.faded(theme.TEXT, 0.04),
    implot.Col_.plot_border: theme.FAINT,
    implot.Col_.axis_text: theme.MUTED,
    implot.Col_.axis_grid: theme.faded(theme.TEXT, 0.11),
}

Limits = tuple[float, float, float, float]


def em(count: float) -> float:
    """Pixels for so many heights of the font, which follows the window."""
    return count * imgui.get_font_size()


@cache
def vector(color: Color) -> imgui.ImVec4:
    return imgui.color_convert_u32_to_float4(color)


def wheel_color(place: int) -> Color:
    return WHEEL_COLORS[place % len(WHEEL_COLORS)]


def wheel_title(name: str) -> str:
    return title_of(name.replace(".", " "))


def literal(text: str) -> str:
    """For a widget's label, in which ImGui would hide all from `##` on."""
    return text.replace("#", "#\N{ZERO WIDTH SPACE}")


def number(value: float) -> str:
    """Four digits or so, with no exponent in everyday sizes."""
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value + 0.0:.4g}"


def text(words: str, color: Color = theme.TEXT) -> None:
    imgui.push_style_color(TEXT_COLOR, color)
    imgui.text_unformatted(words)
    imgui.pop_style_color()


def paragraph(words: str, color: Color = theme.MUTED, width: float = 0.0) -> None:
    imgui.push_text_wrap_pos(width)
    text(words, color)
    imgui.pop_text_wrap_pos()


def text_at_right(words: str, color: Color = theme.MUTED, gap: float = -1) -> None:
    """On the line of the last item."""
    imgui.same_line(0, gap)
    spare = imgui.get_content_region_avail().x - imgui.calc_text_size(words).x
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0.0))
    text(words, color)


def has_cursor() -> bool:
    """Whether the keys' or the pad's cursor is on the last item."""
    return imgui.get_io().nav_visible and imgui.is_item_focused()


def put_cursor_on_item() -> None:
    imgui.set_window_focus()
    imgui.set_keyboard_focus_here(-1)
    imgui.set_nav_cursor_visible(True)


@contextmanager
def pane(name: str, height: float = 0) -> Iterator[None]:
    """A part that scrolls, which the cursor enters and leaves like any row."""
    imgui.begin_child(name, (0, height), imgui.ChildFlags_.nav_flattened)
    yield
    imgui.end_child()


def explain(first: str, *details: str, is_under_cursor: bool = False) -> None:
    """A tooltip for the last item. The cursor's stands beside the column, clear of the next row."""
    is_under_cursor = is_under_cursor or has_cursor()
    if is_under_cursor:
        left, width = imgui.get_window_pos().x, imgui.get_window_width()
        is_at_right = left > imgui.get_io().display_size.x / 2
        x = left - em(TOOLTIP_GAP) if is_at_right else left + width + em(TOOLTIP_GAP)
        y = imgui.get_item_rect_min().y
        imgui.set_next_window_pos((x, y), 0, (is_at_right, y / imgui.get_io().display_size.y))
    if imgui.begin_tooltip() if is_under_cursor else imgui.begin_item_tooltip():
        paragraph(first, theme.TEXT, em(TOOLTIP_WIDTH))
        for line in filter(None, details):
            paragraph(line, theme.MUTED, em(TOOLTIP_WIDTH))
        imgui.end_tooltip()


def button(label: str, is_enabled: bool = True, width: float = 0, is_main: bool = False) -> bool:
    imgui.begin_disabled(not is_enabled)
    if is_main:
        imgui.push_style_color(imgui.Col_.button, theme.faded(theme.ACCENT, 0.62))
    is_pressed = imgui.button(label, (width, 0))
    imgui.pop_style_color(int(is_main))
    imgui.end_disabled()
    return is_pressed


def item_width(count: int) -> float:
    """The width of each of so many items that fill what is left of the row."""
    gaps = (count - 1) * imgui.get_style().item_spacing.x
    return (imgui.get_content_region_avail().x - gaps) / count


def choose(name: str, chosen: Option, options: Mapping[Option, str], width: float = -1) -> Option:
    imgui.set_next_item_width(width)
    if imgui.begin_combo(f"##{name}", literal(options[chosen]), imgui.ComboFlags_.height_large):
        for place, (option, title) in enumerate(options.items()):
            if imgui.selectable(f"{literal(title)}##{place}", option == chosen)[0]:
                chosen = option
            if option == chosen:
                imgui.set_item_default_focus()
        imgui.end_combo()
    return chosen


def legend(names: Sequence[str], colors: Sequence[Color]) -> None:
    """Each name in its color, in as few lines as fit."""
    room = 0.0
    for name, color in zip(names, colors, strict=True):
        width = imgui.calc_text_size(name).x + em(0.8)
        if width <= room:
            imgui.same_line(0, em(0.8))
        else:
            room = imgui.get_content_region_avail().x + em(0.8)
        text(name, color)
        room -= width


@cache
def line(color: Color, weight: float = 1.6) -> implot.Spec:
    return implot.Spec(line_color=vector(color), line_weight=weight)


@cache
def dot(color: Color, size: float = 4.5) -> implot.Spec:
    return implot.Spec(line_color=vector(color), marker=implot.Marker_.circle, marker_size=size)


@contextmanager
def plot(
    name: str, height: float, titles: tuple[str, str], limits: Limits, width: float = -1
) -> Iterator[bool]:
    """A plot with fixed axes. Draw in it only if this yields true."""
    imgui.push_item_flag(imgui.ItemFlags_.no_nav, True)  # the cursor has nothing to do in it
    # The plot needs an ID of its own, since ImGui sends a press to all items with one ID.
    is_shown = implot.begin_plot(f"##plot of {name}", (width, height), PLOT_FLAGS)
    if is_shown:
        implot.setup_axes(*titles, AXIS_FLAGS, AXIS_FLAGS)
        implot.setup_axes_limits(*limits, implot.Cond_.always)
    yield is_shown
    if is_shown:
        implot.end_plot()
    imgui.pop_item_flag()


def style_plots() -> None:
    style = implot.get_style()
    style.plot_padding, style.plot_min_size = imgui.ImVec2(8, 6), imgui.ImVec2(40, 40)
    style.minor_alpha = 0.0
    for role, color in PLOT_COLORS.items():
        style.set_color_(role, vector(color))
