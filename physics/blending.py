"""Interpolation of rotations."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import LQuaternion


def nlerp(first: LQuaternion, last: LQuaternion, alpha: float) -> LQuaternion:
    """Normalized linear interpolation of two quaternions, the short way round."""
    rotation = first * (1 - alpha)
    rotation += last * math.copysign(alpha, first.dot(last))
    rotation.normalize()
    return rotation


def whole_turns(change: NDArray[Any], mean_rate: NDArray[Any], duration: float) -> NDArray[Any]:
    """The whole turns, in radians, that a change of wrapped angles omits, from the mean spin."""
    missing: NDArray[Any] = np.rint((mean_rate * duration - change) / math.tau) * math.tau
    return missing
