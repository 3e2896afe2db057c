"""Which inputs of one device do which action."""

from collections.abc import Collection, Sequence
from typing import Any

from drivekit.input.actions import KEYS, PAD_INPUTS, Action
from physics.core.errors import InputError, nearest

KEYBOARD, GAMEPAD, WHEEL = "keyboard", "gamepad", "wheel"


class Bindings:
    """Each input does one action at most. Binding an input takes it from its default action."""

    def __init__(self, noun: str, known: Sequence[str], defaults: dict[str, list[str]]) -> None:
        self._noun, self._known = noun, known
        self.inputs = defaults
        self._chosen: set[str] = set()

    def action_of(self, name: str) -> str | None:
        return next((action for action, names in self.inputs.items() if name in names), None)

    def check_action(self, action: str) -> None:
        if action not in self.inputs:
            offer = nearest(str(action), self.inputs)
            raise InputError(f"There is no action named '{action}'. {offer}")

    def bind(self, action: str, value: Any) -> None:
        """Gives `action` one input or a list of them, as typed in the settings file."""
        self.check_action(action)
        typed = value if isinstance(value, list | tuple) else [value]
        names = list(dict.fromkeys(self._checked(name) for name in typed if name != ""))
        for name in names:
            owner = self.action_of(name)
            if owner != action and owner in self._chosen:
                raise InputError(f"The {self._noun} '{name}' is already bound to {owner}.")
            if owner:
                self.inputs[owner].remove(name)
        self.inputs[action] = names
        self._chosen.add(action)

    def swap(self, action: str, name: str) -> list[str]:
        """Makes `name` the action's first input. Any action that had it gets the one replaced.

        Returns the actions that have changed.
        """
        owner, own = self.action_of(name), self.inputs[action]
        if owner:
            place = self.inputs[owner].index(name)
            self.inputs[owner][place : place + 1] = own[:1]
        own[:1] = [name]
        return list(dict.fromkeys([action, owner or action]))

    def _checked(self, typed: Any) -> str:
        name = "_".join(str(typed).casefold().split())
        if name not in self._known:
            containing = [known for known in self._known if name in known]
            offer = nearest(name, containing[:1] or self._known)
            raise InputError(f"There is no {self._noun} named '{typed}'. {offer}")
        return name


def default_bindings(actions: Collection[Action]) -> dict[str, Bindings]:
    """The bindings of each device, by its name."""
    return {
        KEYBOARD: Bindings("key", KEYS, {each.name: each.keys.split() for each in actions}),
        GAMEPAD: Bindings(
            "pad input", PAD_INPUTS, {each.name: each.pad.split() for each in actions}
        ),
    }
