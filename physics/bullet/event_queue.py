"""Events that wait until all is consistent, and are then sent in order."""

from collections import deque
from functools import partial

from physics.bullet.deferred import Action, do_all
from physics.events import Event


class EventQueue:
    """A listener may do anything, so none is called in the middle of a tick, spawn or restore."""

    def __init__(self) -> None:
        self.waiting: deque[Action] = deque()

    def post(self, event: Event, *arguments: object) -> None:
        self.waiting.append(partial(event, *arguments))

    def flush(self) -> None:
        do_all([self._send_next] * len(self.waiting))

    def _send_next(self) -> None:
        if self.waiting:  # a listener that adds or removes a group has the rest sent first
            self.waiting.popleft()()
