"""Finds the difference between two presets' tables, and applies it to a third."""

from collections.abc import Mapping
from typing import Any

from physics.core.files import Table

Key = tuple[str, ...]
"""The path to a value through nested tables. It is a tuple, as an axle's name may hold a dot."""
Changes = Mapping[Key, Any]
"""New values. `None` leaves one out."""

FITTED_BY_TABLE = ("engine", "tracks", "rider")  # even an empty table gives a vehicle this part


def plain(value: Any) -> Any:
    """As `tomllib` would read it back: lists for tuples and arrays, and Python's own numbers."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return plain(list(value)) if hasattr(value, "__len__") and not isinstance(value, str) else value


def stated(table: Table, key: Key) -> Any:
    """The value under `key`, or `None`."""
    value: Any = table
    for name in key:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def difference(old: Table, new: Table, at: Key = ()) -> dict[Key, Any]:
    """The changes that turn `old` into `new`."""
    changes: dict[Key, Any] = {}
    for name in old | new:
        key, before, after = (*at, name), old.get(name), new.get(name)
        if not at and name in FITTED_BY_TABLE and (before is None) != (after is None):
            changes[key] = after
        elif isinstance(after, dict) or (after is None and isinstance(before, dict)):
            changes |= difference(before if isinstance(before, dict) else {}, after or {}, key)
        elif before != after and plain(before) != plain(after):
            changes[key] = after
    return changes


def changed(table: Table, changes: Changes) -> Table:
    """A copy with the changes applied. An emptied table is removed, unless it declares a part."""
    for key, value in changes.items():
        table = _with_value(table, key, plain(value), is_top=True)
    return table


def _with_value(table: Table, key: Key, value: Any, is_top: bool = False) -> Table:
    name, inner = key[0], table.get(key[0])
    if len(key) > 1:
        if value is None and not isinstance(inner, dict):
            return table
        value = _with_value(inner if isinstance(inner, dict) else {}, key[1:], value)
        if not value and not (is_top and name in FITTED_BY_TABLE):
            value = None
    if value is None:
        return {other: item for other, item in table.items() if other != name}
    return table | {name: value}
