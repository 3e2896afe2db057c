"""Moves a setting that differs between wheels, so that the differences stay.

Values are scaled together, or shifted together if they can change sign.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from physics.core.curves import MAX_POINTS
from physics.core.descriptor import Field
from physics.core.fields import Curve, Points
from physics.core.vectors import clamp


def largest(values: Sequence[float]) -> float:
    return max(values, key=abs)


def moved(values: Sequence[Any], edited: Any, field: Field[Any]) -> list[Any]:
    """The wheels' values, once the largest number or the first curve has become `edited`."""
    if isinstance(field, Curve):
        return [_followed_curve(curve, values[0], edited, field) for curve in values]
    return [_followed(value, largest(values), edited, field) for value in values]


def _followed(value: float, old: float, new: float, field: Field[Any]) -> float:
    low, high = field.within
    value = value + new - old if low < 0 or not old else value * new / old
    return clamp(float(f"{value:.4g}"), low, high)


def _followed_curve(own: Points, old: Points, new: Points, field: Curve) -> Points:
    """It has the edited curve's points, and those that were only its own if they all fit."""
    if own == old:
        return new
    own_xs, old_xs, new_xs = ({x for x, _ in points} for points in (own, old, new))
    xs = sorted(new_xs | (own_xs - old_xs))
    xs = xs if len(xs) <= MAX_POINTS else sorted(own_xs)
    heights = (np.interp(xs, x, y).tolist() for x, y in map(np.transpose, (own, old, new)))
    return tuple((x, _followed(y, a, b, field)) for x, y, a, b in zip(xs, *heights, strict=True))
