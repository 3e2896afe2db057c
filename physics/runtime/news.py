"""Which groups have joined or left, told to listeners in order and only when all is consistent."""

from collections import deque
from functools import partial

from physics.events import Event
from physics.group import WheelControllerGroup as Group
from physics.runtime.backlog import Action, do_all


class News:
    """A listener may do anything, so none is called in the middle of a tick, spawn or restore."""

    def __init__(self, on_add: Event, on_remove: Event) -> None:
        self.untold: deque[Action] = deque()
        self._on_add, self._on_remove = on_add, on_remove

    def has_joined(self, group: Group) -> None:
        self.untold.append(partial(self._on_add, group))

    def has_left(self, group: Group) -> None:
        self.untold.append(partial(self._on_remove, group))

    def tell(self) -> None:
        do_all([self._tell_next] * len(self.untold))

    def _tell_next(self) -> None:
        if self.untold:  # a listener that adds or removes a group has the rest told first
            self.untold.popleft()()
