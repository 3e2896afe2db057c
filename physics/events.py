"""Events that users listen to."""

from collections.abc import Callable
from typing import Any, Self, overload

from physics.core.errors import InputError

Listener = Callable[..., object]


def _check(listener: object) -> None:
    if not callable(listener):
        raise InputError(f"A listener must be a function, not {listener!r}.")


class Event:
    """Listeners, called in the order in which they were added. `+=` and `-=` work too."""

    def __init__(self, on_change: Callable[[], None] | None = None) -> None:
        self.listeners: tuple[Listener, ...] = ()
        self._kept: tuple[Listener, ...] = ()
        self._on_change = on_change

    def add(self, listener: Listener) -> Self:
        _check(listener)
        return self._set_listeners((*self.listeners, listener))

    def keep(self, listener: Listener) -> Self:
        """Adds a listener that `clear` and assignment leave alone, as the library's own are."""
        _check(listener)
        self._kept += (listener,)
        return self.add(listener)

    def remove(self, listener: Listener) -> Self:
        _check(listener)
        self._kept = tuple(other for other in self._kept if other != listener)
        return self._set_listeners(tuple(other for other in self.listeners if other != listener))

    def clear(self) -> Self:
        return self._set_listeners(self._kept)

    def replace(self, listener: Listener | None) -> None:
        if listener is not None:
            _check(listener)
        self._set_listeners(self._kept if listener is None else (*self._kept, listener))

    def __iadd__(self, listener: Listener) -> Self:
        return self.add(listener)

    def __isub__(self, listener: Listener) -> Self:
        return self.remove(listener)

    def _set_listeners(self, listeners: tuple[Listener, ...]) -> Self:
        self.listeners = listeners
        if self._on_change:
            self._on_change()
        return self

    def __call__(self, *arguments: object) -> None:
        """Calls the listeners. If one raises, only those added with `keep` are still called."""
        listeners = self.listeners
        waiting = iter(listeners)
        try:
            for listener in waiting:
                # Skip one that an earlier listener has removed.
                if self.listeners is listeners or listener in self.listeners:
                    listener(*arguments)
        except Exception:
            for listener in waiting:
                if listener in self._kept:
                    listener(*arguments)
            raise


class EventSlot:
    """An `Event` as an attribute. Assigning a function replaces those that were added."""

    def __init__(self, help: str) -> None:
        self.__doc__ = help

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = f"_{name}"

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Event: ...
    def __get__(self, instance: Any, owner: type) -> Self | Event:
        if instance is None:
            return self
        event: Event | None = instance.__dict__.get(self._key)
        if event is None:
            event = instance.__dict__[self._key] = Event(
                getattr(instance, "_listeners_changed", None)
            )
        return event

    def __set__(self, instance: object, value: Listener | None) -> None:
        event = self.__get__(instance, type(instance))
        if value is not event:
            event.replace(value)
