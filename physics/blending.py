"""Rotations between two moments."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import LQuaternion


def turn_between(first: LQuaternion, last: LQuaternion, share: float) -> LQuaternion:
    """A rotation has two quaternions, of which the nearer gives the short way round."""
    turn = LQuaternion(first * (1 - share) + last * math.copysign(share, first.dot(last)))
    turn.normalize()
    return turn


def whole_turns(change: NDArray[Any], mean_rate: NDArray[Any], duration: float) -> NDArray[Any]:
    """What a change of wrapped angles leaves out, in radians. Only the rate of spin can tell."""
    missing: NDArray[Any] = np.rint((mean_rate * duration - change) / math.tau) * math.tau
    return missing
