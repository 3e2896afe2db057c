"""Finds a call of a user's generator function whose result is dropped, so that it never runs.

Python gives no notice of that, so the maneuver's source is read. Only a call by a plain or dotted
name is judged, in the maneuver and in the functions of its own file that it names.
"""

import ast
import inspect
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import FunctionType
from typing import Any

from physics.core.errors import InputError

Scope = Mapping[str, Any]


@lru_cache(maxsize=16)
def check_helpers(maneuver: FunctionType) -> None:
    functions = [maneuver]
    for function in functions:  # it grows
        try:
            lines, first = inspect.getsourcelines(function)
            start = "if True:\n" if lines[0][0].isspace() else "\n"  # dedenting would spoil strings
            tree = ast.parse("".join([start, *lines]))
            found = inspect.getclosurevars(function)
        except (OSError, SyntaxError, ValueError):  # as at a prompt, or for part of a lambda's line
            continue
        scope = {**function.__globals__, **found.nonlocals} | _own_names(tree)
        for call in _dropped_calls(tree):
            if _makes_generator(_meaning(call.func, scope)):
                line, name = first + call.lineno - 2, ast.unparse(call.func)
                raise InputError(
                    f"{function.__code__.co_filename}, line {line}: {name} would never run. "
                    f"Write `yield from {name}(...)`."
                )
        for node in ast.walk(tree):
            other = _meaning(node, scope)
            is_own = inspect.isfunction(other) and other.__globals__ is function.__globals__
            if is_own and other not in functions:
                functions.append(other)


def _dropped_calls(tree: ast.AST) -> Iterator[ast.Call]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            yield node.value


def _own_names(tree: ast.AST) -> dict[str, ast.FunctionDef | None]:
    """The names that the code binds itself: a function's definition, or None if it is unknown."""
    names: dict[str, ast.FunctionDef | None] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            names[node.name] = None if node.name in names or node.decorator_list else node
        elif isinstance(node, ast.arg):
            names[node.arg] = None
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names[node.id] = None
    return names


def _meaning(node: ast.AST, scope: Scope) -> Any:
    if isinstance(node, ast.Attribute):
        owner = _meaning(node.value, scope)
        return vars(owner).get(node.attr) if inspect.ismodule(owner) else None
    return scope.get(node.id) if isinstance(node, ast.Name) else None


def _makes_generator(function: Any) -> bool:
    if isinstance(function, ast.FunctionDef):
        return any(map(_yields, function.body))
    return inspect.isgeneratorfunction(function)


def _yields(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        return False
    return isinstance(node, ast.Yield | ast.YieldFrom) or any(
        map(_yields, ast.iter_child_nodes(node))
    )
