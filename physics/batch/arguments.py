"""Checks of a batch's arguments, each of which is one value for all or a row for each member."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.blueprint import Blueprint
from physics.core.descriptor import Range
from physics.core.errors import InputError, check_table
from physics.core.fields import checked_number, numbers_in

Array = NDArray[Any]


def chosen(where: ArrayLike | None, count: int) -> NDArray[np.intp]:
    """The indices of the members that a mask picks. None picks all."""
    mask = numbers_in(True if where is None else where)
    if mask is None or mask.dtype != np.bool_ or mask.shape not in ((), (count,)):
        raise InputError(f"where must be a mask: {count} values that are True or False.")
    return np.flatnonzero(np.broadcast_to(mask, count))


def each_member(
    name: str, value: ArrayLike, members: Array, shape: tuple[int, ...], within: Range, unit: str
) -> NDArray[np.float64]:
    """The rows of `members`. The others' are not looked at."""
    array = numbers_in(value)
    if array is None or array.dtype == np.bool_ or array.shape not in (shape, shape[1:]):
        one = f"{shape[1]} numbers" if shape[1:] else "one number"
        raise InputError(f"{name} must be {one}, or an array shaped {shape}.")
    rows = np.ascontiguousarray(np.broadcast_to(array, shape)[members], np.float64)
    for number in (rows.min(), rows.max()) if rows.size else ():  # a NaN is both
        checked_number(f"Each of {name}", float(number), within, unit)
    return rows


def value_rows(
    blueprint: Blueprint, values: Mapping[str, Any], members: Array, count: int
) -> list[dict[str, Any]]:
    """The preset values of each of `members`, in the types that a preset has."""
    check_table("values", values)
    rows: list[dict[str, Any]] = [{} for _ in members]
    for key, given in values.items():
        is_shared = _depth(given) <= _depth_of_setting(blueprint, key)
        if not is_shared and len(given) != count:
            raise InputError(f"{key} must be one value, or {count} of them, not {len(given)}.")
        for row, member in zip(rows, members.tolist(), strict=True):
            row[key] = _plain(given if is_shared else given[member])
    return rows


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _depth(value: Any) -> int:
    """0 for a number, 1 for a list of numbers, and so on."""
    if isinstance(value, np.ndarray):
        return value.ndim
    return 1 + _depth(next(iter(value), 0)) if isinstance(value, list | tuple | range) else 0


@lru_cache(maxsize=256)
def _depth_of_setting(blueprint: Blueprint, key: str) -> int:
    """How deep one value is, which tells a center of mass from the masses of three members.

    A wheel's setting may be given under several tables, so the longest common ending decides.
    """
    steps = key.split(".")
    if steps[0] == "collision":
        return {"center": 1, "size": 1, "profile": 2, "points": 2}.get(steps[-1], 0)
    settings = list(blueprint.settings())
    for start in range(len(steps)):
        for setting in settings:
            if setting.key.split(".")[start - len(steps) :] == steps[start:]:
                return _depth(setting.value)
    return 0
