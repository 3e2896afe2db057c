"""Objects on which a misspelled attribute raises, rather than being set and doing nothing."""

from collections.abc import Iterable
from functools import cache
from inspect import get_annotations
from typing import cast

from physics.core.errors import InputError, nearest


class UnknownFieldError(InputError, AttributeError):
    """A name that is not a field, or that cannot be set."""


class Strict:
    """A public name can be set only if the class declares it: annotated, or with a setter."""

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and name not in (known := _settable(cast(type, type(self)))):
            offer = nearest(name, (*known, *self._other_names()))
            raise UnknownFieldError(f"{type(self).__name__} has no '{name}' to set. {offer}")
        object.__setattr__(self, name, value)

    def _other_names(self) -> Iterable[str]:
        """What else a user may have meant."""
        return ()


@cache
def _settable(kind: type) -> frozenset[str]:
    names = {name for base in kind.__mro__ for name in get_annotations(base)}
    for name in dir(kind):
        member = getattr(kind, name)
        if member.fset if isinstance(member, property) else hasattr(member, "__set__"):
            names.add(name)
    return frozenset(name for name in names if not name.startswith("_"))
