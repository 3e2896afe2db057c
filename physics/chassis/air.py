"""Drag and downforce."""

from physics.chassis.parts import Air
from physics.chassis.record import BodyState
from physics.core.kernel import kernel
from physics.core.vectors import dot, norm

HALF_AIR_DENSITY = 0.5 * 1.225  # kg/m³, at sea level


@kernel
def add_air_forces(air: Air, state: BodyState, mass: float, step: float) -> None:
    drag = HALF_AIR_DENSITY * air.drag_area * norm(state.velocity)
    state.force -= state.velocity * min(drag, mass / step)  # it can stop a body, not reverse it
    if air.downforce_area != 0.0:
        speed = dot(state.velocity, state.rotation.forward)
        downforce = HALF_AIR_DENSITY * air.downforce_area * speed * speed
        state.force -= state.rotation.up * downforce
        state.torque -= state.rotation.right * (downforce * air.downforce_offset)
