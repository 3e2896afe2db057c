"""Where many wheels are drawn between two ticks, worked out for all of them at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from physics.blending import whole_turns
from physics.core.columns import CopiedColumns
from physics.visuals.arrays import Floats, crosses, units
from physics.visuals.interpolated import InterpolatedNode
from physics.wheel.record import WheelRecord

SUSPENSION, NON_ROTATING, ROTATING = range(3)

# The columns of a frame, which has a row for each wheel. The vectors are in the chassis frame.
TOP, UNSTEERED_TOP, AXLE, STRUT = (slice(start, start + 3) for start in range(0, 12, 3))
LENGTH, DRAWN_LENGTH = 12, 13  # m from the top to the hub, and to its containers
WOBBLE, SPIN_ANGLE, SPIN_RATE, FRAME_SIZE = range(14, 18)  # rad, rad, rad/s
IDENTITY = np.eye(4)


class WheelMotion:
    """The wheels of some bodies, at any moment of the last tick."""

    def __init__(self, wheels: Mapping[InterpolatedNode, Sequence[WheelRecord]]) -> None:
        records: list[WheelRecord] = []
        self._spans: dict[InterpolatedNode, slice] = {}
        for body, own in wheels.items():
            self._spans[body] = slice(len(records), len(records) + len(own))
            records += own
        self._wheels = CopiedColumns(WheelRecord, records)  # they need not be in a simulation
        self._before: Floats | None = None

    def keyframe(self) -> None:
        """Notes where the wheels are before a tick."""
        self._before = _read_frame(self._wheels.read())

    def frame(self, alpha: float, dt: float) -> Floats:
        """The wheels `alpha` of the way through the tick. Pose their bodies' nodes first."""
        after = _read_frame(self._wheels.read())
        if self._before is None:
            self._before = after
        for body, span in self._spans.items():
            if body.has_jumped:
                self._before[span] = after[span]
        return _between(self._before, after, alpha, dt)


def _read_frame(rows: Any) -> Floats:
    spring, strut = rows.spring, rows.strut
    length, travel = spring.length, spring.max_length
    resting = travel * (1 - spring.target_position)
    # A wheel that hangs at full droop has no ground to sink into.
    sunk = np.minimum(length + rows.ground_penetration, np.maximum(length, travel))
    frame = np.empty((len(length), FRAME_SIZE))
    frame[:, TOP], frame[:, UNSTEERED_TOP] = rows.alignment.top, strut.mount + strut.offset
    frame[:, AXLE], frame[:, STRUT] = rows.alignment.axle, strut.up
    frame[:, LENGTH] = length
    frame[:, DRAWN_LENGTH] = np.where(rows.disable_suspension_movement, resting, sunk)
    frame[:, WOBBLE] = np.radians(rows.damage * rows.damage_max_wobble_angle)
    frame[:, SPIN_ANGLE] = np.radians(rows.angular_position)
    frame[:, SPIN_RATE] = rows.angular_velocity
    return frame


def _between(before: Floats, after: Floats, alpha: float, dt: float) -> Floats:
    change = after - before
    mean_rate = (before[:, SPIN_RATE] + after[:, SPIN_RATE]) / 2
    change[:, SPIN_ANGLE] += whole_turns(change[:, SPIN_ANGLE], mean_rate, dt)
    change[(before == after).all(axis=1)] = 0.0
    return before + change * alpha


def container_matrices(frame: Floats) -> Floats:
    """Panda3D's matrices, as (wheels × 3, 4, 4): each wheel's three containers in turn."""
    right, strut = units(frame[:, AXLE]), frame[:, STRUT]
    ahead = units(crosses(strut, right))
    # Caster tilts the steering axis. It does not pitch what a straight wheel carries.
    forward, up = _turned(ahead, crosses(right, ahead), strut[:, 2:], strut[:, 1:2])
    spin, wobble = frame[:, SPIN_ANGLE, None], frame[:, WOBBLE, None]
    spun_forward, spun_up = _turned(forward, up, np.cos(spin), -np.sin(spin))
    bent_right, bent_forward = right, spun_forward
    if np.count_nonzero(wobble):  # a bent rim is tilted on its axle, and the tilt turns with it
        bent_right, bent_forward = _turned(right, spun_forward, np.cos(wobble), np.sin(wobble))

    drop = strut * frame[:, DRAWN_LENGTH, None]
    hub = frame[:, TOP] - drop
    matrices = np.empty((len(frame), 3, 4, 4))
    matrices[:] = IDENTITY
    matrices[:, SUSPENSION, 3, :3] = frame[:, UNSTEERED_TOP] - drop
    for place, axes in (
        (NON_ROTATING, (right, forward, up, hub)),
        (ROTATING, (bent_right, bent_forward, spun_up, hub)),
    ):
        for row, axis in enumerate(axes):
            matrices[:, place, row, :3] = axis
    return matrices.reshape(-1, 4, 4)


def _turned(first: Floats, second: Floats, cosine: Floats, sine: Floats) -> tuple[Floats, Floats]:
    """Two axes turned in their own plane, the first toward the second."""
    return first * cosine + second * sine, second * cosine - first * sine
