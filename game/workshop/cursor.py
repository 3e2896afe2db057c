"""`Cursor`: works the workshop's panels from the keys or the pad, through ImGui's navigation."""

from imgui_bundle import imgui

from drivekit.input.bindings import GAMEPAD, KEYBOARD
from drivekit.input.inputs import Inputs, Press

NAVIGATION = imgui.ConfigFlags_.nav_enable_keyboard | imgui.ConfigFlags_.nav_enable_gamepad
KEYS = {"space", "enter", "escape", "tab", "page_up", "page_down", "home", "end"}
KEYS |= {"arrow_up", "arrow_down", "arrow_left", "arrow_right"}
"""The screen hands every key to ImGui. These are the ones that it then acts on."""

PAD_KEYS = {
    "dpad_up": imgui.Key.gamepad_dpad_up,
    "dpad_down": imgui.Key.gamepad_dpad_down,
    "dpad_left": imgui.Key.gamepad_dpad_left,
    "dpad_right": imgui.Key.gamepad_dpad_right,
    "a": imgui.Key.gamepad_face_down,
    "b": imgui.Key.gamepad_face_right,
    "left_bumper": imgui.Key.gamepad_l1,
    "right_bumper": imgui.Key.gamepad_r1,
}
TAB_STEPS = {
    Press(KEYBOARD, "q"): -1,
    Press(KEYBOARD, "e"): 1,
    Press(GAMEPAD, "left_bumper"): -1,
    Press(GAMEPAD, "right_bumper"): 1,
}
RESETS = (Press(KEYBOARD, "x"), Press(GAMEPAD, "y"))
EXITS = (Press(KEYBOARD, "escape"), Press(GAMEPAD, "b"))
KEY_HINT = "Arrows move. Space grips a slider, Enter types. {} resets. {} and {}: tabs. Esc leaves."
PAD_HINT = "D-pad moves. A presses, or grips a slider. Y resets. LB and RB: tabs. B leaves."


class Cursor:
    """While it is on, it takes the navigation keys. The other keys still drive."""

    def __init__(self, inputs: Inputs) -> None:
        self.is_on = False
        self.tab_step: int | None = None  # tabs to move by in this frame; 0 refocuses this one
        self.wants_reset = False  # of the setting that it is on, in this frame
        self._inputs = inputs
        self._held: set[str] = set()  # pad buttons that ImGui believes to be down
        self._is_busy = False  # in a list, a text box or a slider, where Esc leaves only that
        self._is_in_list = self._closes_list = False
        imgui.get_io().backend_flags |= imgui.BackendFlags_.has_gamepad

    @property
    def hint(self) -> str:
        inputs = self._inputs
        if not self.is_on:
            keys = inputs.labels("cursor")
            return f"{keys[0]} works these panels with no mouse." if keys else ""
        if inputs.last_device == GAMEPAD:
            return PAD_HINT
        return KEY_HINT.format(*map(inputs.keyboard.label, "xqe"))

    def switch(self, is_on: bool) -> None:
        self.is_on, self.tab_step = is_on, 0 if is_on else None
        self._is_in_list = False
        imgui.get_io().config_flags &= ~NAVIGATION
        self._release(set(self._held))

    def take(self, press: Press) -> bool:
        if not self.is_on:
            is_taken = press in EXITS and self._is_in_list
            self._closes_list |= is_taken
            return is_taken
        if press in EXITS and not self._is_busy:
            self.switch(False)
        elif press in TAB_STEPS and not self._is_busy:
            self.tab_step = (self.tab_step or 0) + TAB_STEPS[press]
        elif press in RESETS:
            self.wants_reset = True
        elif press.device == GAMEPAD and press.name in PAD_KEYS:
            imgui.get_io().add_key_event(PAD_KEYS[press.name], True)
            self._held.add(press.name)
        else:
            return press in TAB_STEPS or (press.device == KEYBOARD and press.name in KEYS)
        return True

    def end_frame(self) -> None:
        """Call it after the panels. ImGui navigates from the next frame on, so that it misses
        the press that switched the cursor on."""
        self.tab_step, self.wants_reset = None, False
        if self._closes_list:  # ImGui does that by itself only while it navigates
            imgui.internal.close_popups_except_modals()
        self._closes_list = False
        self._is_in_list = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        self._is_busy = self._is_in_list or imgui.is_any_item_active()
        if self.is_on:
            imgui.get_io().config_flags |= NAVIGATION
        self._release({n for n in self._held if not self._inputs.is_down(Press(GAMEPAD, n))})

    def _release(self, names: set[str]) -> None:
        for name in names:
            imgui.get_io().add_key_event(PAD_KEYS[name], False)
        self._held -= names
