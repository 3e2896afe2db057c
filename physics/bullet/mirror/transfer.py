"""Copies the motion of dynamic bodies between Bullet's memory and `Exchange.vectors`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from physics.bullet.mirror.exchange import BODY_VECTORS, CORRECTION, FORCE, POSITION, VELOCITY
from physics.bullet.mirror.memory import FLOATS, Offsets, layout
from physics.bullet.mirror.proxy import BodyProxy
from physics.core.kernel import entry

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]


@entry
def _copy(target: Floats, places: Indices, source: Floats, origins: Indices, adds: bool) -> None:
    """NumPy would take four times as long for one vehicle, as it fears that the two overlap."""
    for index in range(len(places)):
        value = source[origins[index]]
        target[places[index]] = target[places[index]] + value if adds else value


class Transfer:
    """For the dynamic ones among `bodies`. It holds them, so one may leave the world safely."""

    def __init__(self, bodies: Iterable[BodyProxy]) -> None:
        self.bodies, fields = [body for body in bodies if body.is_dynamic], layout()
        starts = np.array([body.memory_start for body in self.bodies], np.int64)
        rows = np.array([body.index for body in self.bodies], np.int64) * (3 * BODY_VECTORS)

        def theirs(offsets: Offsets) -> Indices:
            return np.add.outer(starts, offsets).ravel()

        def ours(first: int, end: int) -> Indices:
            return np.add.outer(rows, range(3 * first, 3 * end)).ravel()

        self._their_motion = theirs(fields.position + fields.axes + fields.velocities)
        self._their_velocities = theirs(fields.velocities)
        self._motion, self._velocities = ours(POSITION, CORRECTION), ours(VELOCITY, CORRECTION)
        self._corrections = ours(CORRECTION, FORCE)
        is_prop = np.array([not body.is_watched for body in self.bodies], np.bool_)
        starts, rows = starts[is_prop], rows[is_prop]  # only their loads are read
        self._their_motion = np.concatenate([self._their_motion, theirs(fields.loads)])
        self._motion = np.concatenate([self._motion, ours(FORCE, BODY_VECTORS)])

    def read(self, vectors: Floats) -> None:
        _copy(vectors, self._motion, FLOATS, self._their_motion, False)

    def write_velocities(self, vectors: Floats) -> None:
        _copy(FLOATS, self._their_velocities, vectors, self._velocities, False)

    def add_corrections(self, vectors: Floats) -> None:
        _copy(FLOATS, self._their_velocities, vectors, self._corrections, True)
