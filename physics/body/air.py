"""Drag and downforce, each ½ ρ A v²."""

from physics.body.rigid import Motion
from physics.core.fields import Number
from physics.core.kernel import kernel
from physics.core.records import Record
from physics.core.roles import SETTING, Model, State
from physics.core.vectors import dot, norm

HALF_AIR_DENSITY = 0.5 * 1.225  # kg/m³, at sea level


class Air(Record):
    """Drag and downforce, in still air at sea level."""

    drag_area = Number(SETTING, "m²", "Drag coefficient times frontal area.", 0, (0, 100))
    downforce_area = Number(SETTING, "m²", "The same for downforce. Negative lifts.", 0, (-20, 20))
    downforce_offset = Number(SETTING, "m", "Forward of the center of mass.", 0, (-10, 10))


@kernel
def add_air_forces(air: Model[Air], motion: State[Motion], mass: float, step: float) -> None:
    if air.drag_area > 0.0:
        drag = HALF_AIR_DENSITY * air.drag_area * norm(motion.velocity)
        motion.force -= motion.velocity * min(drag, mass / step)  # it stops, but never reverses
    if air.downforce_area != 0.0:
        speed = dot(motion.velocity, motion.rotation.forward)
        downforce = HALF_AIR_DENSITY * air.downforce_area * speed * speed
        motion.force -= motion.rotation.up * downforce
        motion.torque -= motion.rotation.right * (downforce * air.downforce_offset)
