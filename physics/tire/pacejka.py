"""Pacejka's Magic Formula ("Tire and Vehicle Dynamics", chapter 4), with four coefficients.

Its arctangent and sine are polynomials, which cost a fraction of the library's functions.
"""

import math
from typing import Any

from physics.core.fields import Number
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Record
from physics.core.roles import SETTING
from physics.core.tolerances import PEAK_BISECTIONS

MAX_SLIP = math.pi / 2
"""Fully sideways. A faster spin slides with the same friction."""
MAX_ANGLE = math.pi - 0.1
"""Stops the sine short of zero, so that no shape factor makes friction push."""


class Pacejka(Record):
    """The friction coefficient `d sin(c atan(b s - e (b s - atan(b s))))` at slip `s`."""

    b = Number(SETTING, "", "Stiffness.", 12, (0.5, 100))
    c = Number(SETTING, "", "Shape: higher loses more grip past the peak.", 1.65, (0.5, 3))
    d = Number(SETTING, "g", "Peak grip.", 1, (0, 10))
    e = Number(SETTING, "", "Curvature: higher makes the peak later and broader.", 0.7, (-10, 1))

    def __init__(self, b: float = 12, c: float = 1.65, d: float = 1, e: float = 0.7) -> None:
        super().__init__(b=b, c=c, d=d, e=e)

    def __call__(self, slip: float) -> float:
        """The coefficient at a slip ratio, or at a slip angle in radians."""
        return math.copysign(magic_formula(self, abs(slip)), slip)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Pacejka) and repr(self) == repr(other)


@kernel
def _small_arctangent(z: float) -> float:
    z2 = z * z
    z4 = z2 * z2
    tail = (0.19354346 - 0.11643287 * z2) + (0.05265332 - 0.0117212 * z2) * z4
    return z * ((0.99997726 - 0.33262347 * z2) + tail * z4)


@kernel
def arctangent(x: float) -> float:
    """atan(x) for x ≥ 0, within 2e-6."""
    return _small_arctangent(x) if x <= 1.0 else math.pi / 2 - _small_arctangent(1.0 / x)


@kernel
def sine(angle: float) -> float:
    """sin(angle) from 0 to π, within 4e-6."""
    z = min(angle, math.pi - angle)
    z2 = z * z
    z4 = z2 * z2
    return z * ((1.0 - z2 * (1 / 6)) + (1 / 120 - z2 * (1 / 5040) + z4 * (1 / 362880)) * z4)


@kernel
def _sine_angle(x: float, c: float, e: float) -> float:
    """What the formula takes the sine of. It rises with `x = b s`, and grip peaks at π / 2."""
    return c * arctangent(x - e * (x - arctangent(x)))


@kernel
def shape_on(c: float, falloff: float) -> float:
    """The shape factor on a surface with this falloff."""
    return 1.0 + (c - 1.0) * falloff if c > 1.0 else c


@kernel
def magic_formula(curve: Any, slip: float) -> float:
    """The friction coefficient at a slip of zero or more."""
    angle = _sine_angle(curve.b * slip, curve.c, curve.e)
    coefficient: float = curve.d * sine(min(angle, MAX_ANGLE))
    return coefficient


@shared_kernel
def peak_slip(b: float, c: float, e: float) -> float:
    """The slip of greatest grip, or a locked wheel's if the curve is still rising there."""
    low, high = 0.0, 1.0
    for _ in range(PEAK_BISECTIONS):
        middle = 0.5 * (low + high)
        if _sine_angle(b * middle, c, e) < math.pi / 2:
            low = middle
        else:
            high = middle
    return high
