"""Users' code inside a tick: what it asks for, and what it raises, waits for the tick's end."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack

Action = Callable[[], object]


def do_all(actions: Iterable[Action]) -> None:
    """Runs each in turn, even after one has raised. The exception then goes on to the caller."""
    with ExitStack() as stack:
        for action in reversed(list(actions)):
            stack.callback(action)


class DeferredCommands:
    def __init__(self) -> None:
        self.is_open = False
        self._actions: list[Action] = []
        self._failure: BaseException | None = None

    def run(self, action: Action) -> None:
        """Runs `action` now or, while it is open, when it closes."""
        if self.is_open:
            self._actions.append(action)
        else:
            action()

    def call(self, callbacks: Iterable[Callable[[float], object]], step: float) -> None:
        """After one has raised, the tick is finished without any."""
        try:
            for callback in () if self._failure else callbacks:
                callback(step)
        except BaseException as error:
            self._failure = error

    def close(self) -> None:
        failure, actions = self._failure, self._actions
        self.is_open, self._failure, self._actions = False, None, []
        try:
            if failure:
                raise failure
        finally:
            do_all(actions)
