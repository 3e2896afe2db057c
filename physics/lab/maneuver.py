"""`Maneuver`: a built-in test or a user's function, and the parameters that it takes."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, get_args, get_type_hints

from physics.core.errors import InputError, check_kind, check_table, nearest
from physics.core.fields import FINITE, checked_flag, checked_number, checked_whole
from physics.lab.bench import Bench, Plan
from physics.lab.maneuvers import PLANNERS
from physics.lab.parameters import Within
from physics.lab.site import Site
from physics.lab.unrun import check_helpers
from physics.maneuver_names import MANEUVERS, find_maneuver, is_planner

Named = str | Callable[..., Any]
"""A built-in maneuver's name, or a function."""

REQUIRED = inspect.Parameter.empty


class Maneuver:
    """Its function is a script, which takes a `Rig` and yields, or a planner, which takes `bench`.

    The function's other arguments are the maneuver's parameters.
    """

    def __init__(self, named: Named) -> None:
        if callable(named):
            self._function, own = named, named.func if isinstance(named, partial) else named
            self.name: str = getattr(own, "__name__", type(own).__name__).replace("_", "-")
            self.description = (inspect.getdoc(own) or "").partition("\n")[0]
        else:
            self.name = find_maneuver(named)
            self._function = own = PLANNERS[self.name]
            self.description = MANEUVERS[self.name]
        self.is_built_in = not callable(named)
        arguments = list(inspect.signature(self._function).parameters.values())
        self._is_planner = is_planner(self._function)
        if not (arguments and (self._is_planner or inspect.isgeneratorfunction(self._function))):
            raise InputError(f"The maneuver {self.name} must take a rig, and yield once a tick.")
        if not self.is_built_in and inspect.isfunction(own):
            check_helpers(own)
        self.defaults = {
            each.name: each.default
            for each in arguments[1:]
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        }
        self._hints: dict[str, Any] = {}
        with suppress(NameError, TypeError):  # a type that is imported only for type checkers
            self._hints = get_type_hints(own, include_extras=True)

    def checked(self, parameters: Mapping[str, Any] | None) -> dict[str, Any]:
        """The given parameters, which must be its own and include all that have no default."""
        given = {} if parameters is None else parameters
        check_table("parameters", given)
        for name in given:
            if name not in self.defaults:
                raise InputError(f"{self.name} has no parameter '{name}'. {self._offer(name)}")
        for name, default in self.defaults.items():
            if default is REQUIRED and name not in given:
                raise InputError(f"{self.name} needs its parameter '{name}': --with {name}=...")
        return {name: self._checked(name, value) for name, value in given.items()}

    def _offer(self, name: str) -> str:
        if "." in name:
            return "A preset's value goes in --set, or in `values`."
        return nearest(name, self.defaults) if self.defaults else "It takes none."

    def _checked(self, name: str, value: Any) -> Any:
        """A value must be in its stated range, or else of the same kind as the default."""
        default, title = self.defaults[name], f"{self.name}: {name}"
        if value is None and default is None:
            return None
        hint = self._hints.get(name)
        for within in (mark for mark in get_args(hint) if isinstance(mark, Within)):
            check = checked_whole if get_args(hint)[0] is int else checked_number
            return check(title, value, (within.low, within.high), within.unit)
        if isinstance(default, bool):
            return checked_flag(title, value)
        if isinstance(default, int | float):
            checked_number(title, value, FINITE, "")
        elif isinstance(default, str) or hint is str:
            value = os.fspath(value) if isinstance(value, os.PathLike) else value
            check_kind(title, value, str)
        return value

    def plan(self, bench: Bench, parameters: Mapping[str, Any]) -> Plan:
        if not self._is_planner:
            return Plan(Site(), partial(self._function, **parameters))
        plan: Plan = self._function(bench, **parameters)
        check_kind(f"What {self.name} returns", plan, Plan)
        return plan
