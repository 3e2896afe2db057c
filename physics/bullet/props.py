"""Dynamic bodies under the wheels: what Bullet will do to each, and what each is given.

A prop gets what is left of the wheels' push after the fixed ground under it has taken its part.
The wheels are carried in full either way.
"""

import math
from typing import Any

from physics.body.constraints import ContactConstraints, prepare_constraints, relax_constraints
from physics.body.ground_bodies import (
    MAX_GROUND_BODIES,
    GroundBodies,
    GroundBody,
    copy_mass,
    rigid_body_of,
)
from physics.body.hull.contacts import find_hull_contacts
from physics.body.rigid import RigidBody, angular_response, copy_motion, velocity_at
from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.tolerances import MAX_ITERATIONS, RESTING_SPEED, SPEED_TOLERANCE, TINY
from physics.core.vectors import ZERO, Vec3, cross, dot, norm
from physics.ground.layout import Body, Ground
from physics.solver.tables import Chassis, body_of

MAX_PROPS = MAX_GROUND_BODIES

MAX_ACCELERATION = 200.0
"""m/s² that wheels' loads can give a body. Bullet's contacts, as on a deck, cannot hold more."""

RESTING_GAP = 0.005
"""m. Bullet may hold a body this far off the ground that it lies on."""

HELD_SPEED, STICKING = 0.01, 0.99
"""A prop is held, and as firm as the ground under it, if its contacts leave it slower (m/s) and
one of them uses less of its friction."""


class Prop(Struct):
    serial = Integer()
    body = Integer()  # among the bodies of the ground
    is_held = Flag()
    is_struck = Flag()  # most of its impulse is a blow, and not a load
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
            if prop.serial == body.serial and prop.is_held:
                copy_mass(inputs, body, 0.0)
                copy.motion.velocity = copy.motion.angular_velocity = ZERO
            elif prop.serial == body.serial:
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
    real, most = rigid_body_of(copy), MAX_ACCELERATION * dt
    copy_mass(copy.inputs, body, 1.0)
    by_load = _speed_from(real, copy.load_impulse, copy.load_angular_impulse)
    by_impact = _speed_from(real, copy.impact_impulse, copy.impact_angular_impulse)
    prop.load_fraction = of_load = min(most / (by_load + TINY), 1.0)
    of_impact = _inelastic_fraction(chassis, copy, body, by_impact) + most / (by_impact + TINY)
    of_impact = min(of_impact, 1.0)
    prop.is_struck = by_impact * of_impact > max(by_load * of_load, RESTING_SPEED)
    prop.impulse = copy.load_impulse * of_load + copy.impact_impulse * of_impact
    prop.angular_impulse = (
        copy.load_angular_impulse * of_load + copy.impact_angular_impulse * of_impact
    )
    prop.written_velocity = body.velocity + prop.impulse * body.inverse_mass
    prop.written_angular_velocity = body.angular_velocity + angular_response(
        real, prop.angular_impulse
    )


@kernel
def _pass_to_ground(
    prop: Prop, chassis: Chassis, copy: GroundBody, ground: Ground, body: Body, dt: float
) -> None:
    """Solves the pushed prop's contacts with fixed ground, and adds their impulses to its own."""
    real, scratch = rigid_body_of(copy), chassis.scratch
    constraints: ContactConstraints = scratch.constraints
    motion, constraints.count = real.motion, 0
    copy_motion(motion, body)
    motion.velocity = prop.written_velocity + chassis.inputs.body.gravity * dt
    motion.angular_velocity = prop.written_angular_velocity
    find_hull_contacts(ground, scratch.hull_search, constraints, body, motion, dt)
    for index in range(constraints.count):
        contact = constraints.items[index]
        contact.separation = 0.0 if contact.separation < RESTING_GAP else contact.separation
    prepare_constraints(constraints, real, scratch.ground_bodies, dt)
    for _ in range(MAX_ITERATIONS):
        if relax_constraints(constraints, real, scratch.ground_bodies) < SPEED_TOLERANCE:
            break
    does_stick = False
    for index in range(constraints.count):
        contact = constraints.items[index]
        does_stick |= norm(contact.friction_impulse) < STICKING * contact.friction * contact.impulse
        impulse = contact.normal * contact.impulse + contact.friction_impulse
        prop.impulse += impulse
        prop.angular_impulse += cross(contact.point - body.position, impulse)
    speed = norm(motion.velocity) + norm(motion.angular_velocity) * norm(body.hull_half)
    prop.is_held = does_stick and speed < HELD_SPEED
    if prop.is_held and not body.is_active:
        prop.impulse = prop.angular_impulse = ZERO


@shared_kernel
def settle_props(props: Any, chassis: Chassis, ground: Ground, dt: float) -> int:
    """Lists each dynamic body with the impulses that it is to get. Returns their count."""
    count, copies = 0, chassis.scratch.ground_bodies
    for slot in range(copies.count):
        copy = copies.items[slot]
        body = ground.bodies[copy.index]
        if body.inverse_mass > 0.0:
            prop = props[count]
            prop.serial, prop.body, prop.is_held = body.serial, copy.index, False
            _cap_impulses(prop, body_of(chassis), copy, body, dt)
            is_pushed = prop.impulse != ZERO or prop.angular_impulse != ZERO
            if is_pushed and body.collision_group == 0:  # a chassis solves its own contacts
                _pass_to_ground(prop, chassis, copy, ground, body, dt)
            count += 1
    return count
