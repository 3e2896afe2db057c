"""Pages of items that work alike from keyboard, pad and mouse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from drivekit.input.bindings import GAMEPAD, KEYBOARD
from drivekit.input.inputs import Inputs, Press
from game.interface.notices import Notices
from physics.core.errors import InputError

REPEAT_DELAY, REPEAT_INTERVAL = 0.4, 0.09  # s
MOVES = {
    "up": ("arrow_up", "w", "dpad_up", "left_stick_up"),
    "down": ("arrow_down", "s", "dpad_down", "left_stick_down"),
    "left": ("arrow_left", "dpad_left", "left_stick_left"),
    "right": ("arrow_right", "dpad_right", "left_stick_right"),
    "choose": ("enter", "space"),
    "back": ("escape", "backspace"),
}
MOVE_OF = {name: move for move, names in MOVES.items() for name in names}
MOVE_OF_LETTER = {
    Press(KEYBOARD, "a"): "left",
    Press(KEYBOARD, "d"): "right",
    Press(GAMEPAD, "a"): "choose",
    Press(GAMEPAD, "b"): "back",
}
"""Keys and pad buttons share these names."""


@dataclass
class Item:
    """A row of a menu and, with an `action`, what that action's key does during play."""

    label: str
    choose: Callable[[], object] | None = None
    adjust: Callable[[int], object] | None = None  # by -1 or 1; choosing it is 1
    page: Callable[[], "Page"] | None = None
    value: Callable[[], str] | None = None
    action: str = ""
    note: str = ""
    closes: bool = False
    refusal: Callable[[], str] = str  # why it does not apply just now, or nothing


@dataclass
class Page:
    title: str
    items: Sequence[Item]
    text: str = ""
    selected: int = 0
    first_shown: int = 0
    take: Callable[[Press], bool] | None = None  # is offered each press before the menu moves


class Menu:
    def __init__(self, inputs: Inputs, notices: Notices) -> None:
        self.pages: list[Page] = []  # the open one is last
        self._inputs, self._notices = inputs, notices
        self._repeating: Press | None = None
        self._until_repeat = 0.0

    @property
    def is_open(self) -> bool:
        return bool(self.pages)

    def open(self, page: Page) -> None:
        self.pages.append(page)

    def close(self) -> None:
        self.pages.clear()

    def back(self) -> None:
        del self.pages[-1:]

    def bind(self, *items: Item) -> None:
        """Makes each item's action do it during play."""
        for item in items:
            if item.action:
                self._inputs.on(item.action, partial(self._shortcut, item))

    def run(self, item: Item, step: int = 1) -> bool:
        """Does an item, or says why it cannot be done."""
        try:
            if reason := item.refusal():
                raise InputError(reason)
            if item.closes:
                self.close()
            if item.page:
                self.open(item.page())
            elif item.adjust:
                item.adjust(step)
            elif item.choose:
                item.choose()
        except InputError as error:
            self._notices.show(str(error), "refusal")
            return False
        return True

    def take(self, press: Press) -> bool:
        """An open menu takes every press."""
        if not self.is_open:
            return False
        if (take := self.pages[-1].take) and take(press):
            self._repeating = None
            return True
        move = MOVE_OF_LETTER.get(press) or MOVE_OF.get(press.name)
        if move:
            self._move(move)
            self._repeating = None if move in ("choose", "back") else press
            self._until_repeat = REPEAT_DELAY
        elif self._inputs.action_of(press) == "menu":
            self.close()
        return True

    def update(self, dt: float) -> None:
        press = self._repeating
        if not (press and self.is_open and self._inputs.is_down(press)):
            self._repeating = None
            return
        self._until_repeat -= min(dt, REPEAT_INTERVAL)  # a slow frame is not a long press
        if self._until_repeat < 0:
            self.take(press)
            self._until_repeat = REPEAT_INTERVAL

    def _move(self, move: str) -> None:
        page = self.pages[-1]
        item = page.items[page.selected]
        if move in ("up", "down"):
            page.selected = (page.selected + (1 if move == "down" else -1)) % len(page.items)
        elif move == "back":
            self.back()
        elif move == "choose" or item.adjust:
            self.run(item, -1 if move == "left" else 1)

    def _shortcut(self, item: Item) -> None:
        if self.run(item) and item.value and not item.page:
            self._notices.show(f"{item.label}: {item.value()}", item.label)


def switch(
    label: str,
    read: Callable[[], bool],
    write: Callable[[bool], object],
    action: str = "",
    note: str = "",
    refusal: Callable[[], str] = str,
) -> Item:
    """An item that turns something on and off."""
    return Item(
        label,
        adjust=lambda _: write(not read()),
        value=lambda: "On" if read() else "Off",
        action=action,
        note=note,
        refusal=refusal,
    )


def title_of(name: str) -> str:
    """A preset's or a setting's name, as a menu shows it."""
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]
