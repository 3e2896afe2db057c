"""A body's channels, in a driver's terms, from samples of its pose and velocity."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.body import rigid
from physics.core.columns import Leaf
from physics.core.roles import STATE
from physics.core.units import GRAVITY
from physics.lab.channels import Bytes, Channel, Floats

_SLOTS = ("position", "rotation", "velocity", "angular_velocity")  # with which a `Motion` starts
_DTYPE = np.dtype([(slot, rigid.Motion.fields[slot].dtype) for slot in _SLOTS])
MOTION_LEAVES = tuple(
    Leaf(("state", slot), rigid.Motion.fields[slot], STATE.table) for slot in _SLOTS
)
SLIP_SPEED = 0.5  # m/s; slower, the direction of travel is only noise


class Motion:
    """Samples of one body. Level axes follow its heading but neither pitch nor roll."""

    def __init__(self, times: Floats, samples: Bytes) -> None:
        states: NDArray[Any] = samples.view(_DTYPE)[:, 0]
        self.times, self.position, self.velocity = times, states["position"], states["velocity"]
        self.spin = states["angular_velocity"]
        self.right, self.forward, self.up = states["rotation"].transpose(1, 0, 2)

    @cached_property
    def heading(self) -> Floats:
        heading: Floats = np.arctan2(-self.forward[:, 0], self.forward[:, 1])
        return heading

    def along(self, vectors: Floats) -> Floats:
        return vectors[:, 1] * np.cos(self.heading) - vectors[:, 0] * np.sin(self.heading)

    def across(self, vectors: Floats) -> Floats:
        return vectors[:, 0] * np.cos(self.heading) + vectors[:, 1] * np.sin(self.heading)

    def acceleration(self) -> Floats:
        """In g, since the sample before. It is read from velocity, so that collisions count."""
        if len(self.times) < 2:
            return np.zeros_like(self.velocity)
        rates = np.diff(self.velocity, axis=0) / (np.diff(self.times)[:, None] * GRAVITY)
        return np.concatenate([rates[:1], rates])

    def body_slip(self) -> Floats:
        along, across = self.along(self.velocity), self.across(self.velocity)
        angle = np.degrees(np.arctan2(across, np.abs(along)))
        return np.where(np.hypot(along, across) > SLIP_SPEED, angle, 0.0)


def _tilt(sine: Floats) -> Floats:
    return np.degrees(np.arcsin(np.clip(sine, -1, 1)))


BODY_CHANNELS: dict[str, tuple[Channel, Callable[[Motion], Floats]]] = {
    "speed": (Channel("m/s", "Forward."), lambda m: (m.velocity * m.forward).sum(axis=1)),
    "x": (Channel("m", "The center of mass, in the world."), lambda m: m.position[:, 0]),
    "y": (Channel("m", "The center of mass, in the world."), lambda m: m.position[:, 1]),
    "z": (Channel("m", "The center of mass, in the world."), lambda m: m.position[:, 2]),
    "heading": (Channel("°", "To the left of +Y."), lambda m: np.degrees(m.heading)),
    "pitch": (Channel("°", "Positive with the nose up."), lambda m: _tilt(m.forward[:, 2])),
    "roll": (
        Channel("°", "Positive leaning right."),
        lambda m: np.degrees(np.arctan2(-m.right[:, 2], m.up[:, 2])),
    ),
    "yaw_rate": (Channel("rad/s", "Positive turning right."), lambda m: -m.spin[:, 2]),
    "body_slip": (Channel("°", "Positive moving to the right of its nose."), Motion.body_slip),
    "longitudinal_g": (Channel("g", "Level, forward."), lambda m: m.along(m.acceleration())),
    "lateral_g": (Channel("g", "Level, to the right."), lambda m: m.across(m.acceleration())),
    "vertical_g": (Channel("g", "Upward: -1 in free fall."), lambda m: m.acceleration()[:, 2]),
}
