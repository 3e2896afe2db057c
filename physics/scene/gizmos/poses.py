"""Where bodies and wheels are drawn: part of the way through the last tick."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.scene.arrays import Floats, Indices, crosses, lengths, units
from physics.scene.tires import Tires
from physics.simulation import Simulation

TELEPORT = 0.05  # m by which a body may miss where its velocity took it, and still be blended


class Keyframe(NamedTuple):
    """What moves, for every group's row and then for every wheel's."""

    center: Floats
    rotation: Floats
    hub: Floats
    up: Floats
    axle: Floats
    length: Floats
    spin: Floats  # degrees

    @classmethod
    def of(cls, simulation: Simulation) -> "Keyframe":
        state, rows = simulation.group_rows()["state"], simulation.wheel_rows()
        wheels = rows["wheel_world_position"], rows["up"], rows["wheel_right"]
        travel = rows["spring"]["length"], rows["angular_position"]
        return cls(*map(np.array, (state["position"], state["rotation"], *wheels, *travel)))


def blend(simulation: Simulation, tires: Tires, old: Keyframe | None, share: float) -> Keyframe:
    """The pose `share` of the way from `old` to the present. A teleported body is not blended."""
    new, dt = Keyframe.of(simulation), simulation.dt
    if old is None or (len(old.center), len(old.hub)) != (len(new.center), len(new.hub)):
        return new
    travel = simulation.group_rows()["state"]["velocity"] * dt
    is_steady = lengths(new.center - old.center) < 2 * lengths(travel) + TELEPORT
    back = (1.0 - share) * (is_steady & (lengths(new.rotation[:, 2] - old.rotation[:, 2]) < 0.5))
    wheel_back = back[tires.group] * old.up.any(axis=1, keepdims=True)
    # The angle wraps at a full turn, and the spin says how many turns that hid.
    expected = np.degrees(tires.rows["angular_velocity"] * dt)
    turned = expected + (new.spin - old.spin - expected + 180.0) % 360.0 - 180.0
    return Keyframe(
        new.center + (old.center - new.center) * back,
        new.rotation + (old.rotation - new.rotation) * back[:, None],
        new.hub + (old.hub - new.hub) * wheel_back,
        new.up + (old.up - new.up) * wheel_back,
        new.axle + (old.axle - new.axle) * wheel_back,
        new.length + (old.length - new.length) * wheel_back[:, 0],
        new.spin - turned * wheel_back[:, 0],
    )


class DrawnWheels:
    """The wheels whose gizmos show. Each number is a column, ready to scale vectors."""

    def __init__(self, simulation: Simulation, tires: Tires, pose: Keyframe, shown: Indices):
        self.tires, self.pose, self.shown = tires, pose, shown
        self.groups, self._dt = simulation.group_rows(), simulation.dt
        self.hub, self.up, self.axle = pose.hub[shown], pose.up[shown], pose.axle[shown]
        self.forward = units(crosses(self.up, self.axle))
        self.upright = crosses(self.axle, self.forward)  # differs from `up` by the camber
        self.top = self.hub + self.up * pose.length[shown, None]
        self.radius, self.half_width = self.read("wheel.radius"), 0.5 * self.read("wheel.width")
        self.is_grounded = self.read("is_grounded")

    def read(self, path: str) -> NDArray[Any]:
        """A field of each shown wheel, by its dotted name."""
        values = self.tires.rows
        for name in path.split("."):
            values = values[name]
        return values[self.shown] if values.ndim > 1 else values[self.shown, None]

    @cached_property
    def contact_shift(self) -> Floats:
        """Carries a contact, which was found at the start of the last substep, to the drawn hub."""
        groups = self.tires.group[self.shown]
        substep = self._dt / np.maximum(self.groups["substep_count"][groups, None], 1)
        lag = self.groups["state"]["velocity"][groups] * substep
        shift: Floats = self.hub - self.read("wheel_world_position") + lag
        return shift

    @cached_property
    def force_point(self) -> Floats:
        raised = self.read("patch.normal") * self.read("force_app_point_distance")
        point: Floats = self.read("patch.point") + raised + self.contact_shift
        return point
