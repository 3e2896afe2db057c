"""The interface's colors, as ImGui packs them, and the same look for ImGui's own windows."""

from functools import lru_cache

from imgui_bundle import imgui

Color = int


def rgb(red: float, green: float, blue: float, opacity: float = 1.0) -> Color:
    """From sRGB parts, each 0 to 1."""
    return imgui.color_convert_float4_to_u32(imgui.ImVec4(red, green, blue, opacity))


@lru_cache(maxsize=256)
def faded(color: Color, opacity: float) -> Color:
    return color & 0xFFFFFF | int((color >> 24) * max(0.0, min(opacity, 1.0))) << 24


INK = rgb(0.05, 0.07, 0.11)
GLASS = faded(INK, 0.72)  # behind instruments
PANEL = faded(INK, 0.92)  # behind text to be read at length
TEXT = rgb(0.97, 0.98, 1.0)
MUTED = rgb(0.66, 0.71, 0.79)
FAINT = faded(TEXT, 0.14)
ACCENT = rgb(1.0, 0.56, 0.13)
GREEN = rgb(0.29, 0.85, 0.5)
YELLOW = rgb(1.0, 0.83, 0.2)
RED = rgb(1.0, 0.3, 0.27)
BLUE = rgb(0.33, 0.68, 1.0)

PANEL_COLORS = {
    PANEL: "window_bg popup_bg title_bg title_bg_collapsed",
    rgb(0.13, 0.16, 0.23): "title_bg_active tab",
    TEXT: "text nav_cursor",
    MUTED: "text_disabled",
    faded(TEXT, 0.09): "frame_bg header border resize_grip",
    FAINT: "button frame_bg_hovered separator",
    faded(ACCENT, 0.45): "button_hovered header_hovered tab_hovered frame_bg_active tab_selected",
    faded(ACCENT, 0.7): "button_active header_active resize_grip_hovered resize_grip_active",
    ACCENT: "check_mark slider_grab slider_grab_active plot_histogram",
}


def style_panels(style: imgui.Style) -> None:
    style.window_rounding, style.frame_rounding, style.grab_rounding = 8.0, 4.0, 4.0
    style.window_padding, style.frame_padding = imgui.ImVec2(12, 10), imgui.ImVec2(7, 4)
    for color, roles in PANEL_COLORS.items():
        for role in roles.split():
            style.set_color_(imgui.Col_[role], imgui.color_convert_u32_to_float4(color))
