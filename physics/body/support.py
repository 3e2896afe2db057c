"""Whatever holds a prop that the solver cannot see: a joint, a user's force, a trailer's wheels.

The host measures it in the last tick, as a force and a torque. In this tick it is one constraint
along them, which keeps the prop moving that way as it did. It can only push, and by no more than
`MAX_GROWTH` times what was measured.
"""

from physics.body.rigid import Motion
from physics.core.fields import Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Vec3, clamp, dot, norm

MAX_GROWTH = 2.0


class Support(Struct):
    force = Vector()
    torque = Vector()
    acceleration = Vector()  # that those two give the prop
    angular_acceleration = Vector()
    power = Number()  # the constraint's target: the force times the prop's velocity
    power_rate = Number()  # at which that target changes
    time = Number()  # s for which the force acts in this substep
    max_time = Number()
    total_time = Number()  # in this tick


@kernel
def clear_support(support: Support) -> None:
    support.force = support.torque = support.acceleration = support.angular_acceleration = ZERO
    support.power = support.power_rate = 0.0
    support.time = support.max_time = support.total_time = 0.0


@kernel
def power_of(support: Support, linear: Vec3, angular: Vec3) -> float:
    return dot(support.force, linear) + dot(support.torque, angular)


@kernel
def relax_support(support: Support, motion: Motion) -> float:
    """Returns the change that it made to the prop's speed."""
    error = support.power - power_of(support, motion.velocity, motion.angular_velocity)
    response = power_of(support, support.acceleration, support.angular_acceleration) + TINY
    change = clamp(error / response, -support.time, support.max_time - support.time)
    support.time += change
    motion.velocity += support.acceleration * change
    motion.angular_velocity += support.angular_acceleration * change
    return abs(change) * (norm(support.acceleration) + norm(support.angular_acceleration))
