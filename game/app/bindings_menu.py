"""The menu's pages that give an action another key or pad input."""

from functools import partial

from drivekit.input.actions import KEYS, Action
from drivekit.input.bindings import GAMEPAD, KEYBOARD
from drivekit.input.inputs import Press
from game.actions import ACTIONS, GROUPS
from game.app.app import App
from game.app.part import Part
from game.interface.menu import Item, Page

TITLES = {KEYBOARD: "Keys", GAMEPAD: "Pad buttons"}
REQUESTS = {KEYBOARD: "Press its new key.", GAMEPAD: "Press its new button, or push a stick."}
NOTE = "Choose it, and press the new one. If another action has that, the two swap"
CANCEL = Press(KEYBOARD, "escape")
PATIENCE = 6.0  # s; a pad has no button to spare for canceling


class BindingsMenu(Part):
    def __init__(self, app: App) -> None:
        self._app, self._time_left = app, 0.0
        self._asking: Page | None = None
        self.items = [
            Item(title, page=partial(self._groups, device), note="Changes what each one does")
            for device, title in TITLES.items()
        ]

    def update(self, dt: float) -> None:
        self._time_left -= dt
        menu = self._app.menu
        if self._time_left < 0 and menu.is_open and menu.pages[-1] is self._asking:
            menu.back()

    def _groups(self, device: str) -> Page:
        def reset() -> None:
            self._app.settings.reset_bindings(device)
            self._app.notices.show(f"{TITLES[device]} are back to the defaults", "binding")

        items = [Item(group, page=partial(self._actions, device, group)) for group in GROUPS]
        return Page(TITLES[device], [*items, Item("Back to the defaults", reset)])

    def _actions(self, device: str, group: str) -> Page:
        items = [
            Item(
                action.title,
                page=partial(self._ask, device, action),
                value=partial(self._shown, device, action.name),
                note=NOTE,
            )
            for action in GROUPS[group]
        ]
        return Page(group, items)

    def _shown(self, device: str, action: str) -> str:
        return ", ".join(self._app.inputs.labels(action, device)) or "None"

    def _ask(self, device: str, action: Action) -> Page:
        menu = self._app.menu

        def take(press: Press) -> bool:
            is_known = press.device == device and (device == GAMEPAD or press.name in KEYS)
            if not is_known or press == CANCEL:
                return False
            menu.back()
            menu.run(Item("Bind", partial(self._bind, press, action.name)))
            return True

        cancel = Item("Cancel", menu.back, value=lambda: f"in {self._time_left:.0f} s")
        self._asking = Page(action.title, [cancel], REQUESTS[device], take=take)
        self._time_left = PATIENCE
        return self._asking

    def _bind(self, press: Press, action: str) -> None:
        changed = self._app.settings.rebind(press.device, action, press.name)
        lines = (f"{ACTIONS[each].title}: {self._shown(press.device, each)}" for each in changed)
        self._app.notices.show("\n".join(lines), "binding")
