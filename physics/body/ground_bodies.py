"""Ground that moves: decks, seesaws, crates and other vehicles.

The substeps move a copy of each such body that the wheels are near. The host gives the real body
the copy's change of velocity when the tick ends.
"""

from physics.body.rigid import BodyInputs, Motion, RigidBody, copy_motion, velocity_at
from physics.body.support import Support, clear_support
from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, PartList, Struct
from physics.core.vectors import ZERO, Vec3, cross, dot
from physics.ground.layout import Body

MAX_GROUND_BODIES = 12
FIXED = -1  # in place of a ground body's slot, for ground that does not move


class GroundBody(Struct):
    index = Integer()  # among the bodies of the ground
    mass = Number()  # 0 if it is kinematic
    is_pushed = Flag()  # in this tick, by a wheel or through other props
    is_struck = Flag()  # by a wheel that cannot ride on it
    turn = Vector()  # since the tick began, as a rotation vector
    low = Vector()  # the corners of the box around its hull, in its own frame
    high = Vector()
    motion = Part(Motion)
    inputs = Part(BodyInputs)
    support = Part(Support)


class GroundBodies(Struct):
    count = Integer()
    items = PartList(GroundBody, MAX_GROUND_BODIES)


@kernel
def rigid_body_of(ground_body: GroundBody) -> RigidBody:
    return RigidBody(ground_body.motion, ground_body.inputs)


@kernel
def is_moving(body: Body) -> bool:
    speeds = dot(body.velocity, body.velocity) + dot(body.angular_velocity, body.angular_velocity)
    return body.is_dynamic or speeds > 0.0


@shared_kernel
def find_ground_body(bodies: GroundBodies, index: int) -> int:
    """The slot of a body of the ground, or `FIXED`."""
    for slot in range(bodies.count):
        if bodies.items[slot].index == index:
            return slot
    return FIXED


@kernel
def copy_mass(inputs: BodyInputs, body: Body, scale: float) -> None:
    """Takes a body's inverse mass and inertia, times `scale`, and its locked axes."""
    inputs.inverse_mass = body.linear_factor * (body.inverse_mass * scale)
    inputs.inverse_inertia, inputs.angular_factor = (
        body.inverse_inertia * scale,
        body.angular_factor,
    )


@kernel
def add_ground_body(bodies: GroundBodies, body: Body, index: int) -> int:
    """The slot of a body's copy, which it makes if there is none."""
    slot = find_ground_body(bodies, index)
    return append_ground_body(bodies, body, index) if slot == FIXED else slot


@shared_kernel
def append_ground_body(bodies: GroundBodies, body: Body, index: int) -> int:
    """Returns the slot of a new copy. A body that does not fit is taken for fixed ground."""
    slot: int = bodies.count
    if slot == MAX_GROUND_BODIES:
        return FIXED
    copy = bodies.items[slot]
    bodies.count += 1
    copy.index, copy.is_pushed, copy.is_struck, copy.turn = index, False, False, ZERO
    copy.mass = 1.0 / body.inverse_mass if body.inverse_mass > 0.0 else 0.0
    copy.low, copy.high = body.hull_center - body.hull_half, body.hull_center + body.hull_half
    clear_support(copy.support)
    motion, inputs = copy.motion, copy.inputs
    copy_motion(motion, body)
    copy_mass(inputs, body, 1.0)
    motion.force = motion.torque = motion.shift = motion.twist = inputs.gravity = ZERO
    inputs.external_acceleration = inputs.external_angular_acceleration = ZERO
    return slot


@kernel
def _centripetal(body: Body, point: Vec3) -> Vec3:
    return cross(body.angular_velocity, cross(body.angular_velocity, point - body.position))


@kernel
def lag_velocity(copy: GroundBody, body: Body, point: Vec3, step: float) -> None:
    """Gives a kinematic body's copy, at a point, the mean velocity of the substep before.

    That is what a chassis's own velocity is, in semi-implicit Euler. With any other, a braked car
    would spiral off a turntable.
    """
    copy.motion.velocity -= (body.acceleration + _centripetal(body, point) * 0.5) * step


@kernel
def lead_velocity(copy: GroundBody, body: Body, point: Vec3, step: float) -> None:
    """The same for a hull, whose contacts set the velocity of the substep to come."""
    copy.motion.velocity += _centripetal(body, point) * (0.5 * step)


@shared_kernel
def ground_velocity(bodies: GroundBodies, slot: int, point: Vec3) -> Vec3:
    return ZERO if slot == FIXED else velocity_at(bodies.items[slot].motion, point)
