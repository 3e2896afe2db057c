"""Shapes and text in units that scale with the window: at 1280 × 720, each is a pixel."""

from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Any, cast

from imgui_bundle import imgui

from drivekit.hud import theme
from drivekit.hud.theme import Color

Point = tuple[float, float]
Fonts = tuple[imgui.ImFont, ...]
LEFT, CENTER, RIGHT = 0.0, 0.5, 1.0
MARGIN = 20.0  # between the HUD and the window's edge
KEY_HEIGHT = 22.0
SCALE_STEPS = 32  # per unit of scale; each new size of text is rasterized anew


class Face(IntEnum):
    REGULAR, BOLD, ITALIC = range(3)


@lru_cache(maxsize=2048)
def _text_size(font: imgui.ImFont, pixels: int, text: str, wrap: float = -1.0) -> Point:
    imgui.push_font(font, pixels / imgui.get_style().font_scale_main)
    size = imgui.calc_text_size(text, False, wrap)
    imgui.pop_font()
    return size.x, size.y


def scale_to_fit(pixels: Point, units: Point) -> float:
    """The pixels per unit at which so many units fit in a window."""
    return max(int(min(pixels[0] / units[0], pixels[1] / units[1]) * SCALE_STEPS), 4) / SCALE_STEPS


class Pen:
    """X runs right and Y down, to `width` and `height`. Text is placed by its middle in Y."""

    def __init__(
        self, drawing: imgui.ImDrawList, fonts: Fonts, pixels: Point, scale: float
    ) -> None:
        self._drawing, self._fonts, self._pixels, self.scale = drawing, fonts, pixels, scale
        self.width, self.height = pixels[0] / scale, pixels[1] / scale

    def on_top(self) -> "Pen":
        """A pen that draws over ImGui's windows."""
        return Pen(imgui.get_foreground_draw_list(), self._fonts, self._pixels, self.scale)

    def fitting(self, width: float, height: float) -> "Pen":
        """A pen that draws smaller, if the window has less room than this."""
        scale = min(self.scale, scale_to_fit(self._pixels, (width, height)))
        return Pen(self._drawing, self._fonts, self._pixels, scale)

    def repeat(self, draw: Callable[..., object], *arguments: Hashable) -> None:
        """Calls `draw(pen, *arguments)`, or repeats its strokes if it has had these arguments."""
        drawing = self._drawing
        for stroke, values in _strokes(draw, self._fonts, self._pixels, self.scale, arguments):
            stroke(drawing, *values)

    def box(
        self, x: float, y: float, width: float, height: float, color: Color, rounding: float = 0
    ) -> None:
        s = self.scale
        corner = (x + width) * s, (y + height) * s
        self._drawing.add_rect_filled((x * s, y * s), corner, color, rounding * s)

    def disc(self, x: float, y: float, radius: float, color: Color) -> None:
        self._drawing.add_circle_filled(
            (x * self.scale, y * self.scale), radius * self.scale, color
        )

    def arc(self, center: Point, radius: float, span: Point, color: Color, width: float) -> None:
        """`span` is in radians, clockwise from the right."""
        s = self.scale
        self._drawing.path_arc_to((center[0] * s, center[1] * s), radius * s, *span)
        self._drawing.path_stroke(color, width * s)

    def line(self, points: Iterable[Point], color: Color, width: float) -> None:
        s = self.scale
        self._drawing.add_polyline([(x * s, y * s) for x, y in points], color, width * s, 0)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        color: Color = theme.TEXT,
        face: Face = Face.REGULAR,
        align: float = LEFT,
    ) -> None:
        font, pixels = self._fonts[face], round(size * self.scale)
        shift = align and align * _text_size(font, pixels, text)[0]
        corner = round(x * self.scale - shift), round(y * self.scale - pixels / 2)
        self._drawing.add_text(font, pixels, corner, color, text)

    def text_width(self, text: str, size: float, face: Face = Face.REGULAR) -> float:
        return _text_size(self._fonts[face], round(size * self.scale), text)[0] / self.scale

    def shortened(self, text: str, size: float, width: float, face: Face = Face.REGULAR) -> str:
        """As much of `text` as fits in `width`."""
        full = self.text_width(text, size, face)
        return text if full <= width else text[: max(int(len(text) * width / full) - 3, 0)] + "…"

    def paragraph_size(self, text: str, size: float, width: float) -> Point:
        pixels, s = round(size * self.scale), self.scale
        across, down = _text_size(self._fonts[Face.REGULAR], pixels, text, width * s)
        return across / s, down / s

    def paragraph(self, corner: Point, text: str, size: float, width: float, color: Color) -> None:
        """Text that wraps, placed by its top left corner."""
        s = self.scale
        start = round(corner[0] * s), round(corner[1] * s)
        font = self._fonts[Face.REGULAR]
        self._drawing.add_text(font, round(size * s), start, color, text, width * s)

    def key_width(self, label: str) -> float:
        return max(self.text_width(label, 13, Face.BOLD) + 12, KEY_HEIGHT)

    def key(self, x: float, y: float, label: str, opacity: float = 1.0) -> float:
        """A key cap from `x` on. Returns its width."""
        width, color = self.key_width(label), theme.faded(theme.TEXT, opacity)
        self.box(x, y - KEY_HEIGHT / 2, width, KEY_HEIGHT, theme.faded(color, 0.18), 5)
        self.text(x + width / 2, y, label, 13, color, Face.BOLD, CENTER)
        return width


class _Recording:
    """Stands in for a draw list, and keeps each call with its points in ImGui's own type."""

    def __init__(self) -> None:
        self.strokes: list[tuple[Callable[..., None], list[Any]]] = []

    def __getattr__(self, name: str) -> Callable[..., None]:
        stroke = getattr(imgui.ImDrawList, name)
        return lambda *values: self.strokes.append((stroke, _native(list(values))))


def _native(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_native, value))
    return imgui.ImVec2(*value) if isinstance(value, tuple) else value


@lru_cache(maxsize=64)
def _strokes(
    draw: Callable[..., object],
    fonts: Fonts,
    pixels: Point,
    scale: float,
    arguments: tuple[Any, ...],
) -> list[tuple[Callable[..., None], list[Any]]]:
    recording = _Recording()
    draw(Pen(cast(imgui.ImDrawList, recording), fonts, pixels, scale), *arguments)
    return recording.strokes
