"""Elementary functions that are NumPy's from Python, and quick scalar ones in kernels.

A formula that uses only these, and branches on no input, runs on arrays and on a wheel alike.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from physics.core.kernel import stand_in
from physics.tire.pacejka import arctangent, sine

Function = Callable[..., Any]


def _with_scalar(scalar: Function) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        stand_in(function, lambda *_: scalar)
        return function

    return register


def _scalar_atan(x: float) -> float:
    return math.copysign(arctangent(abs(x)), x)


def _scalar_sin(x: float) -> float:
    angle = x - math.tau * math.floor(x * (1 / math.tau) + 0.5)
    return math.copysign(sine(abs(angle)), angle)


@_with_scalar(_scalar_atan)
def atan(x: Any) -> Any:
    return np.arctan(x)


@_with_scalar(_scalar_sin)
def sin(x: Any) -> Any:
    return np.sin(x)


@_with_scalar(lambda x: math.exp(x))
def exp(x: Any) -> Any:
    return np.exp(x)


@_with_scalar(lambda x: math.sqrt(x))
def sqrt(x: Any) -> Any:
    return np.sqrt(x)


@_with_scalar(lambda x: math.copysign(1.0, x))
def sign(x: Any) -> Any:
    """1 or -1, and never 0."""
    return np.copysign(1.0, x)


@_with_scalar(lambda x, y: min(x, y))
def minimum(x: Any, y: Any) -> Any:
    return np.minimum(x, y)


@_with_scalar(lambda x, y: max(x, y))
def maximum(x: Any, y: Any) -> Any:
    return np.maximum(x, y)
