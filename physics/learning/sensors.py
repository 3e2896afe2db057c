"""What a driver observes and what its actions do, alike in a `Batch` and in a game's `Fleet`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_number, checked_whole, numbers_in
from physics.learning.track import Floats, Track
from physics.members import Members

RAYS, REACH = 16, 60.0  # m
LOOK_AHEAD = np.array([0.0, 10.0, 25.0, 50.0])  # m along the line
FORWARD_SPEED, SIDE_SPEED = 30.0, 10.0  # m/s that are observed as 1
SLIP_ANGLE = 30.0  # degrees that are observed as 1
LIMIT = 5.0  # observations are clipped to ± this
OWN_VALUES = 6 + len(LOOK_AHEAD)  # observations that come before the ranges


class Sensors:
    """Observes `members`, a `Batch` or a `Fleet`, on a track.

    After `read`, `distances` has how far along the line each is, and `offsets` how far right.
    """

    def __init__(
        self, track: Track, members: Members, rays: int = RAYS, reach: float = REACH
    ) -> None:
        check_kind("track", track, Track)
        check_kind("members (a Batch or a Fleet)", members, Members)
        self._track, self._members = track, members
        self.reach = checked_number("reach", reach, (0.1, 1e4), "m")
        count = checked_whole("rays", rays, (0, 1024))
        self.angles = np.pi * ((np.arange(count) + 0.5) / max(count, 1) - 0.5)
        """Of the rays, in radians to the right of forward."""
        self._fan = np.exp(-1j * self.angles)
        self._wheels = members.read("wheel_count")
        self._first_wheels = np.cumsum(self._wheels) - self._wheels
        self.distances = track.nearest(members.positions)
        self.offsets = np.zeros(len(self.distances))

    def read(self) -> NDArray[np.float32]:
        """A row for each member. It follows them along the line, so read at each step."""
        members, track = self._members, self._track
        rotations, values = members.rotations, np.empty((len(self.distances), self.size))
        self.distances, self.offsets = track.locate(members.positions, self.distances)
        velocity = np.einsum("ijk,ik->ji", rotations, members.read("state.velocity"))
        values[:, 0], values[:, 1] = velocity[1] / FORWARD_SPEED, velocity[0] / SIDE_SPEED
        values[:, 2] = -np.einsum(
            "ij,ij->i", rotations[:, 2], members.read("state.angular_velocity")
        )
        values[:, 3] = self._mean_of_wheels("slip_ratio")
        values[:, 4] = self._mean_of_wheels("slip_angle") / SLIP_ANGLE
        values[:, 5] = self.offsets / (track.width / 2)
        forward = (rotations[:, 1, 0] + 1j * rotations[:, 1, 1])[:, None]
        ahead = track.tangents(self.distances[:, None] + LOOK_AHEAD)
        values[:, 6:OWN_VALUES] = np.angle(forward * ahead.conj())
        values[:, OWN_VALUES:] = self._ranges(rotations, forward) / self.reach
        return values.clip(-LIMIT, LIMIT).astype(np.float32)

    @property
    def size(self) -> int:
        return OWN_VALUES + len(self.angles)

    def _mean_of_wheels(self, name: str) -> Floats:
        sums: Floats = np.add.reduceat(self._members.read_wheels(name), self._first_wheels)
        return sums / self._wheels

    def _ranges(self, rotations: Floats, forward: NDArray[np.complex128]) -> Floats:
        """The rays stay level, or roll and pitch would point them at the road."""
        level = np.exp(1j * np.angle(forward)) * self._fan
        pairs = level.view(np.float64).reshape(*level.shape, 2)
        return self._members.cast_rays(pairs @ rotations.transpose(0, 2, 1)[:, :2], self.reach)


def act(members: Members, actions: ArrayLike) -> None:
    """Each row is the steer and one pedal, from -1 to 1. A negative pedal brakes."""
    check_kind("members (a Batch or a Fleet)", members, Members)
    rows = numbers_in(actions)
    if rows is None or rows.shape != (len(members), 2):
        raise InputError(f"Actions must be {len(members)} × 2 numbers: the steer and the pedal.")
    for member, column in np.argwhere(np.isnan(rows))[:1]:
        raise InputError(f"The {('steer', 'pedal')[column]} in action {member} is NaN.")
    steer, pedal = rows.astype(np.float64).clip(-1, 1).T
    members.set_controls(steer=steer, throttle=pedal.clip(0, 1), brake=(-pedal).clip(0, 1))
