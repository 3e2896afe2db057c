"""Dynamic bodies under the wheels: what Bullet will do to each, and how much each can be given.

Bullet's contacts let a light prop through the floor under a great load. So the impulse that a prop
gets is capped, while the wheels are still carried in full.
"""

import math
from typing import Any

from physics.body.ground_bodies import (
    MAX_GROUND_BODIES,
    GroundBodies,
    GroundBody,
    copy_mass,
    rigid_body_of,
)
from physics.body.rigid import RigidBody, angular_response, velocity_at
from physics.core.fields import Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3, dot, normalized
from physics.ground.layout import Body

MAX_PROPS = MAX_GROUND_BODIES

MAX_ACCELERATION = 200.0
"""m/s² that wheels' loads can give a body. Bullet's contacts cannot hold a prop against more."""

MAX_SHIFT = 0.05
"""Of its least radius of gyration, by which loads may move a body in a tick, from rest. A mesh has
no depth to push back from, so a small prop that is pressed in further drops through."""

GLANCING = 0.55
"""The downward part of a push. A flatter one drives a prop aside, and not into the floor."""


class Prop(Struct):
    serial = Integer()
    body = Integer()  # among the bodies of the ground
    load_fraction = Number()  # of the wheels' load, that it was given
    impulse = Vector()  # to be given
    angular_impulse = Vector()
    written_velocity = Vector()  # after that
    written_angular_velocity = Vector()


@shared_kernel
def predict_props(props: Any, count: int, copies: GroundBodies, bodies: Any, dt: float) -> None:
    """Whatever held a prop up against the wheels in the last tick is expected to go on doing so."""
    for slot in range(copies.count):
        copy = copies.items[slot]
        body, inputs, copy.max_acceleration = bodies[copy.index], copy.inputs, MAX_ACCELERATION
        for index in range(count if body.is_dynamic else 0):
            prop = props[index]
            if prop.serial == body.serial:
                # A body that gets a fraction of its load moves as a heavier one would under all.
                copy_mass(inputs, body, prop.load_fraction)
                inputs.external_acceleration = (body.velocity - prop.written_velocity) * (1.0 / dt)
                turn = body.angular_velocity - prop.written_angular_velocity
                inputs.external_angular_acceleration = turn * (1.0 / dt)


@kernel
def _speed_from(body: RigidBody, impulse: Vec3, angular_impulse: Vec3) -> float:
    """The speed that holds as much energy as an impulse gives a body at rest, spin included."""
    inverse_mass = body.inputs.inverse_mass.z
    turning = dot(angular_impulse, angular_response(body, angular_impulse))
    return math.sqrt((dot(impulse, impulse) * inverse_mass + turning) * inverse_mass)


@kernel
def _max_speed_change(body: Body, impulse: Vec3, gravity: Vec3, dt: float) -> float:
    downward = dot(normalized(impulse), normalized(gravity))
    pressing = max(downward - GLANCING, TINY) / (1.0 - GLANCING)
    x, y, z = body.inverse_inertia
    size = math.sqrt(body.inverse_mass / (max(x, y, z) + TINY))
    return min(MAX_ACCELERATION * dt, MAX_SHIFT * size / (pressing * dt))


@kernel
def _inelastic_fraction(chassis: RigidBody, copy: GroundBody, body: Body, speed: float) -> float:
    """The fraction of the impacts that leaves the real body slowest relative to the chassis.

    That is all of a true impact, and less of one that a heavier or a faster copy has taken.
    """
    closing = velocity_at(chassis.motion, body.position) - body.velocity
    turning = chassis.motion.angular_velocity - body.angular_velocity
    work = dot(closing, copy.impact_impulse) + dot(turning, copy.impact_angular_impulse)
    return max(work, 0.0) * body.inverse_mass / (speed * speed + TINY)


@kernel
def _cap_impulses(prop: Prop, chassis: RigidBody, copy: GroundBody, body: Body, dt: float) -> None:
    total, real = copy.load_impulse + copy.impact_impulse, rigid_body_of(copy)
    most = _max_speed_change(body, total, chassis.inputs.gravity, dt)
    copy_mass(copy.inputs, body, 1.0)
    by_load = _speed_from(real, copy.load_impulse, copy.load_angular_impulse)
    by_impact = _speed_from(real, copy.impact_impulse, copy.impact_angular_impulse)
    prop.load_fraction = of_load = min(most / (by_load + TINY), 1.0)
    of_impact = _inelastic_fraction(chassis, copy, body, by_impact) + most / (by_impact + TINY)
    of_impact = min(of_impact, 1.0)
    prop.impulse = copy.load_impulse * of_load + copy.impact_impulse * of_impact
    prop.angular_impulse = (
        copy.load_angular_impulse * of_load + copy.impact_angular_impulse * of_impact
    )
    prop.written_velocity = body.velocity + prop.impulse * body.inverse_mass
    prop.written_angular_velocity = body.angular_velocity + angular_response(
        real, prop.angular_impulse
    )


@shared_kernel
def settle_props(
    props: Any, chassis: RigidBody, copies: GroundBodies, bodies: Any, dt: float
) -> int:
    """Lists each dynamic body with the impulses that it is to get. Returns their count."""
    count = 0
    for slot in range(copies.count):
        copy = copies.items[slot]
        body = bodies[copy.index]
        if body.inverse_mass > 0.0:
            prop = props[count]
            prop.serial, prop.body = body.serial, copy.index
            _cap_impulses(prop, chassis, copy, body, dt)
            count += 1
    return count
