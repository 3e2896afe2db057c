"""A Dear ImGui context on a Panda3D window: its frames, fonts, mouse and keyboard."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from string import ascii_lowercase

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from imgui_bundle import imgui
from panda3d.core import GraphicsWindow

from drivekit.hud import theme
from drivekit.hud.pen import Pen, scale_to_fit
from drivekit.hud.renderer import Renderer
from drivekit.input.keyboard import add_button_thrower
from drivekit.input.scrolling import ScrollLimiter
from drivekit.render.stage import quality_of
from drivekit.render.window import shaded_window

BUTTON_DOWN, BUTTON_UP, LETTER_TYPED = "button-down", "button-up", "letter-typed"
"""Events that carry a mouse button or a key as the layout names it, or a typed letter."""

DESIGN_SIZE = (1120, 720)  # units, in a window that is large enough
LEAST_SIZE = (560, 480)  # units that fit in any window
LEGIBLE = 0.8  # pixels per unit, below which the layout gives up room before text shrinks
CURVE_ERROR = 0.5  # pixels; a software renderer pays for each thin triangle of a round corner
MOUSE_BUTTONS = {"mouse1": 0, "mouse3": 1, "mouse2": 2}
WHEEL_STEPS = {"wheel_up": 1.0, "wheel_down": -1.0}
SHORTCUT_KEYS = ("control", "meta")  # with which a letter is a command, such as to paste
SAME_NAMES = "tab page_up page_down home end insert delete backspace space enter escape"
KEYS: dict[str, imgui.Key] = {
    **{name: imgui.Key[name] for name in (*ascii_lowercase, *SAME_NAMES.split())},
    **{f"arrow_{way}": imgui.Key[f"{way}_arrow"] for way in ("left", "right", "up", "down")},
    "control": imgui.Key.mod_ctrl,
    "shift": imgui.Key.mod_shift,
    "alt": imgui.Key.mod_alt,
    "meta": imgui.Key.mod_super,
}


class Screen(DirectObject):
    """Inside `with screen.frame(dt) as pen`, draw with the pen or call ImGui.

    Screens may lie over each other, but only one of them may take the mouse and the keyboard.
    """

    def __init__(self, base: ShowBase, takes_input: bool = True) -> None:
        self.window = shaded_window(base, "The 2D layer")
        self._base = base
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._io = imgui.get_io()
        self._io.set_ini_filename(None)
        self._shortcut_keys: set[str] = set()  # those that are held
        self._scrolling = ScrollLimiter()
        self._renderer = Renderer(self.window)
        folder = files("imgui_bundle") / "assets" / "fonts" / "Roboto"
        self._fonts = tuple(
            self._io.fonts.add_font_from_file_ttf(str(folder / f"Roboto-{face}.ttf"), 16)
            for face in ("Regular", "Bold", "BoldItalic")
        )
        theme.style_panels(imgui.get_style())
        imgui.get_style().circle_tessellation_max_error = CURVE_ERROR
        self._thrower = add_button_thrower(base)
        if takes_input:
            thrower = self._thrower.node()
            thrower.button_down_event, thrower.button_up_event = BUTTON_DOWN, BUTTON_UP
            thrower.keystroke_event = LETTER_TYPED
            self.accept(BUTTON_DOWN, self._button, [True])
            self.accept(BUTTON_UP, self._button, [False])
            self.accept(LETTER_TYPED, self._letter)

    @property
    def is_typing(self) -> bool:
        """Whether a text box has the keyboard."""
        return self._io.want_text_input

    def set_focus(self, has_focus: bool) -> None:
        """Losing the focus releases ImGui's keys and buttons."""
        self._io.add_focus_event(has_focus)

    @contextmanager
    def frame(self, dt: float) -> Iterator[Pen]:
        imgui.set_current_context(self._context)
        # A minimized window reports no size.
        size = max(self.window.get_x_size(), 1), max(self.window.get_y_size(), 1)
        self._io.display_size, self._io.delta_time = imgui.ImVec2(*size), max(dt, 1e-4)
        self._follow_pointer()
        self._scrolling.advance(dt)
        scale = max(scale_to_fit(size, DESIGN_SIZE), min(scale_to_fit(size, LEAST_SIZE), LEGIBLE))
        imgui.get_style().font_scale_main = max(scale, LEGIBLE)
        imgui.get_style().anti_aliased_fill = quality_of(self._base).fine
        imgui.new_frame()
        yield Pen(imgui.get_background_draw_list(), self._fonts, size, scale)
        imgui.render()
        self._renderer.show(imgui.get_draw_data())

    def destroy(self) -> None:
        self.ignore_all()
        self._thrower.detach_node()
        self._renderer.destroy()
        imgui.destroy_context(self._context)

    def _follow_pointer(self) -> None:
        if isinstance(self.window, GraphicsWindow):
            pointer = self.window.get_pointer(0)
            if pointer.in_window:
                self._io.add_mouse_pos_event(pointer.x, pointer.y)

    def _button(self, is_down: bool, name: str) -> None:
        if name in MOUSE_BUTTONS:
            self._follow_pointer()
            # A tab takes a press only if it was hovered a frame earlier. ImGui gives a touch that
            # frame when it arrives together with a move, and does not give a mouse one.
            if is_down:
                self._io.add_mouse_source_event(imgui.MouseSource.touch_screen)
            self._io.add_mouse_button_event(MOUSE_BUTTONS[name], is_down)
            self._io.add_mouse_source_event(imgui.MouseSource.mouse)
        elif name in WHEEL_STEPS and is_down and self._scrolling.admit():
            self._io.add_mouse_wheel_event(0.0, WHEEL_STEPS[name])
        elif name in KEYS:
            if name in SHORTCUT_KEYS:
                self._shortcut_keys.add(name) if is_down else self._shortcut_keys.discard(name)
            # ImGui spends a frame on each press among typed letters, and would fall behind.
            is_plain_letter = len(name) == 1 and not self._shortcut_keys
            self._io.add_key_event(KEYS[name], is_down and not is_plain_letter)

    def _letter(self, letter: str) -> None:
        if self.is_typing and letter.isprintable():
            self._io.add_input_characters_utf8(letter)
