"""Where the containers of many wheels are drawn, worked out for all of them at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.scene.arrays import Floats, crosses, units
from physics.wheel.record import WheelRecord

SUSPENSION, NON_ROTATING, ROTATING = range(3)

# The columns of a keyframe, which has a row for each wheel. All are in the chassis frame.
HUB, UNSTEERED_HUB, AXLE, STRUT = (slice(start, start + 3) for start in range(0, 12, 3))
WOBBLE, SPIN_ANGLE, SPIN_RATE = 12, 13, 14  # rad, rad, rad/s

# A row up to its ground cache, which is most of its bytes and has no part in the picture.
_SIZE = WheelRecord.probe.offset
_FIELDS = {name: slot for name, slot in (WheelRecord.dtype.fields or {}).items() if slot[1] < _SIZE}
_ROW = np.dtype(
    {
        "names": list(_FIELDS),
        "formats": [slot[0] for slot in _FIELDS.values()],
        "offsets": [slot[1] for slot in _FIELDS.values()],
        "itemsize": _SIZE,
    }
)


def read_keyframe(wheels: Sequence[WheelRecord]) -> Floats:
    """Works wherever the rows are: a wheel joins the solver's table only with its first tick."""
    rows: NDArray[Any] = np.frombuffer(b"".join([w._row.data[:_SIZE] for w in wheels]), _ROW)
    spring, strut = rows["spring"], rows["local_up"]
    length, travel = spring["length"], spring["max_length"]
    resting = travel * (1 - spring["target_position"])
    # A wheel that hangs at full droop has no ground to sink into.
    sunk = np.minimum(length + rows["ground_penetration"], np.maximum(length, travel))
    drop = strut * np.where(rows["disable_suspension_movement"], resting, sunk)[:, None]
    frame = np.empty((len(rows), SPIN_RATE + 1))
    frame[:, HUB], frame[:, UNSTEERED_HUB] = rows["local_top"] - drop, rows["mount"] - drop
    frame[:, UNSTEERED_HUB.start] += rows["side"] * rows["wheel"]["rim_offset"]
    frame[:, AXLE], frame[:, STRUT] = rows["local_right"], strut
    frame[:, WOBBLE] = np.radians(rows["damage"] * rows["damage_max_wobble_angle"])
    frame[:, SPIN_ANGLE] = np.radians(rows["angular_position"])
    frame[:, SPIN_RATE] = rows["angular_velocity"]
    return frame


def between(before: Floats, after: Floats, share: float, dt: float) -> Floats:
    """A keyframe `share` of the way through a tick."""
    change = after - before
    # The angle wraps, and a fast wheel turns over half a turn in a tick: its rate tells how far.
    expected = (before[:, SPIN_RATE] + after[:, SPIN_RATE]) * (dt / 2)
    change[:, SPIN_ANGLE] += np.rint((expected - change[:, SPIN_ANGLE]) / (2 * np.pi)) * 2 * np.pi
    change[(before == after).all(axis=1)] = 0.0
    return before + change * share


def container_matrices(frame: Floats) -> Floats:
    """Panda3D's matrices, as (wheels × 3, 4, 4): each wheel's three containers in turn."""
    right, strut = units(frame[:, AXLE]), frame[:, STRUT]
    ahead = units(crosses(strut, right))
    # Caster tilts the steering axis. It does not pitch what a straight wheel carries.
    forward, up = _turned(ahead, crosses(right, ahead), strut[:, 2:], strut[:, 1:2])
    spin, wobble = frame[:, SPIN_ANGLE, None], frame[:, WOBBLE, None]
    spun_forward, spun_up = _turned(forward, up, np.cos(spin), -np.sin(spin))
    # A bent rim sits askew on its axle, and so its tilt goes round with it.
    bent_right, bent_forward = _turned(right, spun_forward, np.cos(wobble), np.sin(wobble))

    matrices = np.empty((len(frame), 3, 4, 4))
    matrices[:] = np.eye(4)
    matrices[:, SUSPENSION, 3, :3] = frame[:, UNSTEERED_HUB]
    for place, axes in (
        (NON_ROTATING, (right, forward, up, frame[:, HUB])),
        (ROTATING, (bent_right, bent_forward, spun_up, frame[:, HUB])),
    ):
        for row, axis in enumerate(axes):
            matrices[:, place, row, :3] = axis
    return matrices.reshape(-1, 4, 4)


def _turned(first: Floats, second: Floats, cosine: Floats, sine: Floats) -> tuple[Floats, Floats]:
    """Two axes turned in their own plane, the first toward the second."""
    return first * cosine + second * sine, second * cosine - first * sine
