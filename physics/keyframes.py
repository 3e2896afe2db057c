"""Poses of bodies and wheels between two recorded moments, for rewinds and playbacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import LQuaternion, LVecBase3

from physics.blending import nlerp, whole_turns

SAME_TIME = 1e-6  # s; times this close differ only by rounding
TELEPORT_SPEED = 150.0  # m/s; a body that seems faster was teleported
LENGTH, SPIN_ANGLE, SPIN_RATE, AXLE = 0, 1, 2, slice(3, 6)  # the columns of `read_wheels`

Pose = tuple[LVecBase3, LQuaternion]
"""Kept `TransformState`s would slow each sweep of Panda3D's cache of them."""


def pose_between(first: Pose, last: Pose, alpha: float, duration: float) -> Pose:
    displacement = last[0] - first[0]
    if first == last or displacement.length() > TELEPORT_SPEED * duration:
        return first
    return first[0] + displacement * alpha, nlerp(first[1], last[1], alpha)


def read_wheels(rows: Any) -> NDArray[np.float32]:
    """What it takes to draw each wheel, from the columns of the wheel table."""
    wheels = np.empty((len(rows.load), AXLE.stop), np.float32)
    wheels[:, LENGTH], wheels[:, AXLE] = rows.spring.length, rows.alignment.axle
    wheels[:, SPIN_ANGLE] = np.radians(rows.angular_position)
    wheels[:, SPIN_RATE] = rows.angular_velocity
    return wheels


def wheels_between(
    first: NDArray[Any], last: NDArray[Any], alpha: float, duration: float
) -> NDArray[Any]:
    change, mean_rate = last - first, (first[:, SPIN_RATE] + last[:, SPIN_RATE]) / 2
    change[:, SPIN_ANGLE] += whole_turns(change[:, SPIN_ANGLE], mean_rate, duration)
    wheels: NDArray[Any] = first + change * alpha
    return wheels


def write_wheels(rows: Any, indices: Sequence[int] | slice, wheels: NDArray[Any]) -> None:
    rows.spring.length[indices] = wheels[:, LENGTH]
    rows.angular_position[indices] = np.degrees(wheels[:, SPIN_ANGLE])
    rows.alignment.axle[indices] = wheels[:, AXLE]
