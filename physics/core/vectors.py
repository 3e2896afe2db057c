"""Vectors and rotations as values, for kernels and for Python alike."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from physics.core.compiler import TUPLE_SLOTS
from physics.core.kernel import kernel, stand_in
from physics.core.tolerances import TINY


class Vec3(NamedTuple):
    """A vector with `+`, `-` and `* scalar`. In kernels, give it floats only."""

    x: float
    y: float
    z: float

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other[0], self.y + other[1], self.z + other[2])

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other[0], self.y - other[1], self.z - other[2])

    def __mul__(self, scale: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * scale, self.y * scale, self.z * scale)

    def __truediv__(self, divisor: float) -> "Vec3":
        return self * (1.0 / divisor)

    def length(self) -> float:
        return norm(self)

    def dot(self, other: "Vec3") -> float:
        return dot(self, Vec3(*other))

    def cross(self, other: "Vec3") -> "Vec3":
        return cross(self, Vec3(*other))

    def length_squared(self) -> float:
        return dot(self, self)

    def normalized(self) -> "Vec3":
        return normalized(self)

    def __radd__(self, other: Any) -> "Vec3":
        return self + other if other else self  # `sum` starts from 0

    def __neg__(self) -> "Vec3":
        return Vec3(-self.x, -self.y, -self.z)

    def __rmul__(self, scale: float) -> "Vec3":  # type: ignore[override]
        return self * scale


class Frame(NamedTuple):
    """A rotation, as the three local axes seen from outside. These are a Panda3D matrix's rows."""

    right: Vec3
    forward: Vec3
    up: Vec3


def _compile_operator(symbol: Callable[..., Any], method: Callable[..., Any]) -> None:
    def choose(first: Any, *_: Any) -> Any:
        return method if getattr(first, "instance_class", None) is Vec3 else None

    stand_in(symbol, choose)


TUPLE_SLOTS.update({(3,): Vec3, (3, 3): Frame})
_compile_operator(operator.add, Vec3.__add__)
_compile_operator(operator.iadd, Vec3.__add__)
_compile_operator(operator.sub, Vec3.__sub__)
_compile_operator(operator.isub, Vec3.__sub__)
_compile_operator(operator.mul, Vec3.__mul__)
_compile_operator(operator.neg, Vec3.__neg__)

ZERO = Vec3(0.0, 0.0, 0.0)
RIGHT = Vec3(1.0, 0.0, 0.0)
FORWARD = Vec3(0.0, 1.0, 0.0)
UP = Vec3(0.0, 0.0, 1.0)


def heading_of(x: float, y: float) -> float:
    """Of a direction, in degrees to the left of +Y."""
    return math.degrees(math.atan2(-x, y))


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def scaled(a: Vec3, b: Vec3) -> Vec3:
    """The product, component by component."""
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@kernel
def norm(a: Vec3) -> float:
    return math.sqrt(dot(a, a))


@kernel
def normalized(a: Vec3) -> Vec3:
    return a * (1.0 / (norm(a) + TINY))


@kernel
def limited(a: Vec3, length: float) -> Vec3:
    """`a`, shortened to `length` if it is longer."""
    return a if dot(a, a) <= length * length else a * (length / norm(a))


@kernel
def to_world(frame: Frame, local: Vec3) -> Vec3:
    return frame.right * local.x + frame.forward * local.y + frame.up * local.z


@kernel
def to_local(frame: Frame, world: Vec3) -> Vec3:
    return Vec3(dot(frame.right, world), dot(frame.forward, world), dot(frame.up, world))


@kernel
def lesser(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z))


@kernel
def greater(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z))


@kernel
def absolute(a: Vec3) -> Vec3:
    return Vec3(abs(a.x), abs(a.y), abs(a.z))


@kernel
def unsigned(frame: Frame) -> Frame:
    """The matrix that carries a box's half extents through a rotation."""
    return Frame(absolute(frame.right), absolute(frame.forward), absolute(frame.up))


@kernel
def composed(outer: Frame, inner: Frame) -> Frame:
    return Frame(
        to_world(outer, inner.right), to_world(outer, inner.forward), to_world(outer, inner.up)
    )
