"""A maneuver from the command line: a built-in one's name, or `FILE.py:FUNCTION`."""

import functools
import inspect
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from physics.core.errors import InputError, nearest
from physics.core.files import with_home
from physics.maneuver_names import find_maneuver, is_planner

Function = Callable[..., Any]
MODULE = "own_maneuvers"


def read_maneuver(text: str) -> str | Function:
    """A file that has only one maneuver needs no function's name."""
    match = re.fullmatch(r"(.+\.py)(?::(.*))?", text, re.I | re.S)
    if not match:
        return find_maneuver(text)
    path, name = with_home(match[1]), (match[2] or "").replace("-", "_")
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    sys.path.append(str(path.absolute().parent))  # for the modules beside it
    with _located(path):
        names = runpy.run_path(str(path), run_name=MODULE)
    functions = {key: each for key, each in names.items() if inspect.isfunction(each)}
    own = [key for key, each in functions.items() if _is_maneuver(key, each)]
    name = name or (own[0] if len(own) == 1 else "")
    if not own:
        raise InputError(f"{path} has no maneuver: a function that takes a rig, and yields.")
    if not name:
        raise InputError(f"{path} has {', '.join(own)}. Name one, as {path}:{own[0]}.")
    if name not in own:
        raise InputError(f"{path} has no maneuver '{name}'. {nearest(name, own)}")
    return _guarded(functions[name], path)


def _is_maneuver(name: str, function: Function) -> bool:
    is_own = function.__module__ == MODULE and not name.startswith("_")
    return is_own and (inspect.isgeneratorfunction(function) or is_planner(function))


@contextmanager
def _located(path: Path) -> Iterator[None]:
    """An error in the user's code becomes one message, with its line."""
    from physics.lab import ManeuverError  # here, so that `--help` loads no physics

    try:
        yield
    except Exception as error:
        if isinstance(error, ManeuverError):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{path}{''.join(lines[-1:])}: {kind}{error}") from None


def _guarded(function: Function, path: Path) -> Function:
    def script(*arguments: Any, **parameters: Any) -> Any:
        with _located(path):
            return (yield from function(*arguments, **parameters))

    def planner(*arguments: Any, **parameters: Any) -> Any:
        with _located(path):
            plan = function(*arguments, **parameters)
        return (
            plan._replace(script=_guarded(plan.script, path)) if hasattr(plan, "script") else plan
        )

    return functools.wraps(function)(planner if is_planner(function) else script)
