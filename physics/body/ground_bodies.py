"""Ground that moves: decks, seesaws, crates and other vehicles.

The substeps move a copy of each such body that the wheels are near, and add up the impulses that
it takes. The host passes those on to the real body when the tick ends.
"""

import math

from physics.body.rigid import (
    BodyInputs,
    Motion,
    RigidBody,
    add_force,
    apply_impulse,
    copy_motion,
    integrate_velocity,
    velocity_at,
)
from physics.core.fields import Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, PartList, Struct
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Vec3, cross, dot, limited, norm, normalized
from physics.ground.layout import Body

SHOVE_SPEED = 0.2  # m/s toward a wheel, beyond the way that a loaded prop shakes
MAX_GROUND_BODIES = 12
FIXED = -1  # in place of a ground body's slot, for ground that does not move


class GroundBody(Struct):
    index = Integer()  # among the bodies of the ground
    contact_count = Integer()  # in this substep
    mass = Number()  # 0 if it is kinematic
    max_acceleration = Number()  # m/s² that the host lets loads give it
    load_impulse = Vector()  # from the tires' forces, in this tick
    load_angular_impulse = Vector()
    impact_impulse = Vector()  # from contact constraints
    impact_angular_impulse = Vector()
    motion = Part(Motion)
    inputs = Part(BodyInputs)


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
    """Takes a body's inverse mass and inertia, times `scale`."""
    inputs.inverse_mass = Vec3(scale, scale, scale) * body.inverse_mass
    inputs.inverse_inertia = body.inverse_inertia * scale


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
    copy.index, copy.contact_count, copy.max_acceleration = index, 0, math.inf
    copy.mass = 1.0 / body.inverse_mass if body.inverse_mass > 0.0 else 0.0
    copy.load_impulse = copy.load_angular_impulse = ZERO
    copy.impact_impulse = copy.impact_angular_impulse = ZERO
    motion, inputs = copy.motion, copy.inputs
    copy_motion(motion, body)
    copy_mass(inputs, body, 1.0)
    motion.force = motion.torque = motion.shift = motion.twist = inputs.gravity = ZERO
    inputs.external_acceleration = inputs.external_angular_acceleration = ZERO
    inputs.angular_factor = Vec3(1.0, 1.0, 1.0)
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


@kernel
def max_load(prop: GroundBody, chassis: RigidBody, point: Vec3, normal: Vec3) -> float:
    """The most that a prop can push on a tire.

    A prop that lies on the floor bears any load, since the floor takes what the prop is spared.
    One that is being shoved into the wheel has no floor behind it. If it pushed harder than it was
    pushed, a trailer could drive a cone against its own tractor and so speed up the whole rig.
    """
    down = normalized(chassis.inputs.gravity)
    level = normal - down * dot(normal, down)  # a prop that hops on a mesh still lies on it
    own_speed = max(dot(velocity_at(chassis.motion, point), level), 0.0)
    is_shoved = dot(prop.motion.velocity, level) > own_speed + SHOVE_SPEED
    return prop.mass * prop.max_acceleration if is_shoved and prop.mass > 0.0 else math.inf


@shared_kernel
def add_load(bodies: GroundBodies, slot: int, force: Vec3, point: Vec3, step: float) -> None:
    if slot != FIXED:
        body = bodies.items[slot]
        add_force(body.motion, force, point)
        body.load_impulse += force * step
        body.load_angular_impulse += cross(point - body.motion.position, force) * step


@kernel
def add_impact(body: GroundBody, impulse: Vec3, point: Vec3) -> None:
    apply_impulse(rigid_body_of(body), impulse, point)
    body.impact_impulse += impulse
    body.impact_angular_impulse += cross(point - body.motion.position, impulse)


@shared_kernel
def integrate_ground_bodies(bodies: GroundBodies, step: float) -> None:
    for slot in range(bodies.count):
        body = bodies.items[slot]
        motion, inputs = body.motion, body.inputs
        velocity, spin = motion.velocity, motion.angular_velocity
        integrate_velocity(rigid_body_of(body), step)
        # The real body has this bound too. A light copy would outrun it when its load changes.
        most = body.max_acceleration * step
        most_spin = most * math.sqrt(norm(inputs.inverse_inertia) / (inputs.inverse_mass.z + TINY))
        motion.velocity = velocity + limited(motion.velocity - velocity, most)
        if most_spin > 0.0:
            motion.angular_velocity = spin + limited(motion.angular_velocity - spin, most_spin)
        motion.position += motion.velocity * step
        body.contact_count = 0
