"""A member's motion to and from a `VehicleState`."""

import numpy as np

from physics.batch.designs import Unit
from physics.bullet.mirror.exchange import quaternion_of, rotation_of
from physics.core.vectors import ZERO
from physics.model.state import pose_wheel
from physics.vehicle.state import BodyState, VehicleState, pack_unit, unpack_unit

ROUNDING, RELATIVE_ROUNDING = 1e-5, 1e-6
"""A body's 32-bit motion that is this near the solver's, or relatively so, is the same one."""


def capture(train: list[Unit]) -> VehicleState:
    units = []
    for unit in train:
        body, motion = BodyState(), unit.chassis.state
        body.position, body.velocity = motion.position, motion.velocity
        body.quaternion_real, body.quaternion_axis = quaternion_of(motion.rotation)
        body.angular_velocity = motion.angular_velocity
        units.append(pack_unit(unit, body))
    return VehicleState(tuple(units))


def apply(train: list[Unit], state: VehicleState) -> None:
    """The body's motion wins where Bullet or a user had changed it since the solver saw it."""
    for unit, saved in zip(train, state._units, strict=True):
        body, motion = unpack_unit(unit, saved), unit.chassis.state
        is_blank = body.quaternion_axis == ZERO
        rotation = rotation_of(1.0 if is_blank else body.quaternion_real, body.quaternion_axis)
        for name in ("position", "rotation", "velocity", "angular_velocity"):
            value = rotation if name == "rotation" else getattr(body, name)
            if not np.allclose(getattr(motion, name), value, RELATIVE_ROUNDING, ROUNDING):
                setattr(motion, name, value)
        for wheel in unit.wheels:
            pose_wheel(wheel, wheel, wheel, motion)
