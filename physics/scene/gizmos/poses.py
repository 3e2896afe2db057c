"""Where gizmos are drawn: on the bodies and wheels as `sim.visuals` has posed them."""

from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.controller import WheelController, record_of
from physics.core.tables import row_of
from physics.group import WheelControllerGroup, body_visual_of
from physics.scene.tires import Tires
from physics.simulation import Simulation
from physics.visuals.arrays import Floats, Indices, crosses, units
from physics.visuals.interpolated import WORLD
from physics.visuals.wheel_poses import (
    AXLE,
    FRAME_SIZE,
    LENGTH,
    SPIN_ANGLE,
    STRUT,
    TOP,
    WheelMotion,
)


class Pose(NamedTuple):
    """In the world. The first two have an entry for each group's row, the rest for each wheel's."""

    center: Floats
    rotation: Floats
    top: Floats
    hub: Floats
    up: Floats
    axle: Floats
    length: Floats
    spin: Floats  # rad


class Poses:
    """Follows the groups that have gizmos. The rows of any others are zeros."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._wheels: dict[WheelControllerGroup, tuple[WheelController, ...]] = {}
        self._motion = WheelMotion({})

    def follow(self, groups: Iterable[WheelControllerGroup]) -> None:
        wheels = {group: group.wheels for group in groups}
        if wheels != self._wheels:
            self._wheels = wheels
            self._motion = WheelMotion(
                {
                    body_visual_of(g).interpolated: list(map(record_of, own))
                    for g, own in wheels.items()
                }
            )

    def keyframe(self) -> None:
        self._motion.keyframe()

    def now(self, tires: Tires) -> Pose:
        """Call it once `sim.visuals` has posed the frame."""
        simulation, alpha = self._simulation, self._simulation.visuals.alpha
        bodies = np.zeros((simulation.runtime.registry.chassis.used, 4, 4))
        for group in self._wheels:
            bodies[row_of(group)] = np.asarray(group.visual.get_mat(WORLD))
        center, rotation = bodies[:, 3, :3], bodies[:, :3, :3]

        rows = np.array([row_of(wheel) for own in self._wheels.values() for wheel in own], np.intp)
        frame, has_row = np.zeros((len(tires.is_wheel), FRAME_SIZE)), rows >= 0
        frame[rows[has_row]] = self._motion.frame(alpha, simulation.dt)[has_row]
        local = np.stack([frame[:, TOP], frame[:, STRUT], frame[:, AXLE]], axis=1)
        top, up, axle = (local @ rotation[tires.group]).swapaxes(0, 1)
        top += center[tires.group]
        length = frame[:, LENGTH]
        hub = top - up * length[:, None]
        return Pose(center, rotation, top, hub, up, axle, length, frame[:, SPIN_ANGLE])


class DrawnWheels:
    """The wheels whose gizmos show. Each number is a column, ready to scale vectors."""

    def __init__(self, simulation: Simulation, tires: Tires, pose: Pose, shown: Indices):
        self.tires, self.pose, self.shown = tires, pose, shown
        self.groups, self._dt = simulation.runtime.chassis_columns(), simulation.dt
        self.hub, self.up, self.axle = pose.hub[shown], pose.up[shown], pose.axle[shown]
        self.forward = units(crosses(self.up, self.axle))
        self.upright = crosses(self.axle, self.forward)  # differs from `up` by the camber
        self.top = pose.top[shown]
        self.radius, self.half_width = self.read("wheel.radius"), 0.5 * self.read("wheel.width")
        self.is_grounded = self.read("is_grounded")

    def read(self, path: str) -> NDArray[Any]:
        """A field of each shown wheel, by its dotted name."""
        values: NDArray[Any] = attrgetter(path)(self.tires.rows)
        return values[self.shown] if values.ndim > 1 else values[self.shown, None]

    @cached_property
    def contact_shift(self) -> Floats:
        """Carries a contact, which was found at the start of the last substep, to the drawn hub."""
        groups = self.tires.group[self.shown]
        substep = self._dt / np.maximum(self.groups.substep_count[groups, None], 1)
        lag = self.groups.state.velocity[groups] * substep
        shift: Floats = self.hub - self.read("wheel_world_position") + lag
        return shift

    @cached_property
    def force_point(self) -> Floats:
        raised = self.read("patch.normal") * self.read("force_app_point_distance")
        point: Floats = self.read("patch.point") + raised + self.contact_shift
        return point
