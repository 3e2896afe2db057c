"""The keys that are down, by their place on the keyboard, so that WASD works on any layout."""

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ButtonThrower, GraphicsWindow, NodePath

KEY_DOWN, KEY_UP = "key-down", "key-up"
"""Events that carry a key's name. A window sends them, and so can a script."""

LABELS = {
    "escape": "Esc",
    "backspace": "Bksp",
    "insert": "Ins",
    "delete": "Del",
    "page_up": "PgUp",
    "page_down": "PgDn",
    "lcontrol": "LCtrl",
    "rcontrol": "RCtrl",
    ".": "Period",
    ",": "Comma",
}


def add_button_thrower(base: ShowBase) -> "NodePath[ButtonThrower]":
    """A source of button events beside the ShowBase's own, whose events stay as they are.

    It sends only the events that it is given names for. With no window on screen, it sends none.
    """
    thrower = ButtonThrower("drivekit buttons")
    thrower.specific_flag = False
    path = NodePath(thrower)
    if watcher := base.dataRoot.find("**/+MouseWatcher"):  # it holds back what a text box takes
        path.reparent_to(watcher)
    return path


class Keyboard(DirectObject):
    def __init__(self, base: ShowBase) -> None:
        self.held: set[str] = set()
        self._presses: list[str] = []
        self._layout = None
        if isinstance(base.win, GraphicsWindow):
            self._layout = base.win.get_keyboard_map()
        self._thrower = add_button_thrower(base)
        thrower = self._thrower.node()
        thrower.raw_button_down_event, thrower.raw_button_up_event = KEY_DOWN, KEY_UP
        self.accept(KEY_DOWN, self._press)
        self.accept(KEY_UP, self.held.discard)

    def take_presses(self) -> list[str]:
        """The keys that went down since the last call, even those that are up again."""
        presses, self._presses = self._presses, []
        return presses

    def label(self, key: str) -> str:
        """What is printed on the key at that place."""
        if len(key) == 1 and not key.isdigit() and self._layout:
            mapped = self._layout.get_mapped_button(key)
            key = mapped.name if mapped.has_ascii_equivalent() else key
        return LABELS.get(key) or key.removeprefix("arrow_").replace("_", " ").capitalize()

    def destroy(self) -> None:
        self.ignore_all()
        self._thrower.detach_node()

    def _press(self, key: str) -> None:
        if key not in self.held:  # a held key repeats
            self.held.add(key)
            self._presses.append(key)
