"""A slider for a number whose allowed range is far wider than its useful one."""

import math

from imgui_bundle import imgui

from drivekit.hud import theme

TRAVEL = 200  # pixels of dragging from one end of the bar to the other
FACTOR = 3.0  # a logarithmic bar runs from usual / FACTOR to usual × FACTOR
WIDE_RATIO, WIDE_RANGE = 20, 400  # a positive range that is wider either way is logarithmic
LEAST_FRACTION = 2e-4  # of the greatest value; a logarithmic bar starts there, not at zero
LEAST_REACH = {"°": 6.0, "m": 0.5}  # each way from the usual value, on a linear bar; otherwise 1
DIGITS = 6  # that survive ImGui's single precision
FILL, MARK = theme.faded(theme.ACCENT, 0.3), theme.faded(theme.TEXT, 0.5)

Range = tuple[float, float]


def slider(
    name: str, value: float, usual: float, within: Range, unit: str, instead: str = ""
) -> float | None:
    """Returns a new value, or `None`. A drag stays `within`; what is typed may lie anywhere.

    The bar is centered on `usual`, which it marks, and a drag can go on past either end.
    `instead` is shown in place of the value.
    """
    low, high = within
    if low >= 0 and (high > WIDE_RATIO * low if low else high > WIDE_RANGE):
        least = low or min(high * LEAST_FRACTION, usual / FACTOR or math.inf)
        step = max(value, least) * 2 * math.log(FACTOR) / TRAVEL
        _draw_bar(_proportional(value, usual or least), _proportional(usual, usual or least))
    else:
        reach = max(abs(usual), LEAST_REACH.get(unit, 1.0))
        start, end = max(low, usual - reach), min(high, usual + reach)
        step = (end - start) / TRAVEL
        _draw_bar((value - start) / (end - start), (usual - start) / (end - start))
    # ImGui rounds a drag to the format's last digit.
    decimals = max(0, math.ceil(-math.log10(step)))
    own = len(f"{value:.{decimals + 1}f}".rstrip("0").partition(".")[2])
    shown = f"%.{max(decimals, own) if decimals else 0}f {unit}".rstrip()
    is_changed, result = imgui.drag_float(f"##{name}", value, step, low, high, instead or shown)
    return float(f"{result:.{DIGITS}g}") if is_changed and math.isfinite(result) else None


def _proportional(value: float, middle: float) -> float:
    return 0.5 + math.log(value / middle, FACTOR) / 2 if value > 0 else 0.0


def _draw_bar(filled: float, marked: float) -> None:
    """Under the next item, whose own background lets it show."""
    corner, drawing = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    x, y, width, height = corner.x, corner.y, imgui.calc_item_width(), imgui.get_frame_height()
    if filled > 0:
        end = x + width * min(filled, 1.0), y + height
        drawing.add_rect_filled((x, y), end, FILL, imgui.get_style().frame_rounding)
    if 0 < marked < 1:
        mark = round(x + width * marked)
        drawing.add_rect_filled((mark - 1, y + height - 3), (mark + 1, y + height), MARK)
