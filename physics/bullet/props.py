"""Dynamic bodies under the wheels: what Bullet will do to each, and what each is given.

A prop takes as much of the wheels' push as evens out their speeds, plus `MAX_ACCELERATION`, and the
rest goes into what it leans on. One that is shoved into a wheel has no such rest to give.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.body.constraints import (
    prepare_constraints,
    relax_constraints,
    total_impulse,
)
from physics.body.ground_bodies import (
    MAX_GROUND_BODIES,
    GroundBodies,
    GroundBody,
    add_ground_body,
    copy_mass,
    is_moving,
    rigid_body_of,
)
from physics.body.hull.contacts import begin_contacts, find_hull_contacts
from physics.body.hull.obstacles import EVERYTHING, STATIC_GROUND, Obstacle, add_to_list
from physics.body.rigid import RigidBody, angular_response, copy_motion, velocity_at
from physics.core.fields import Array, Flag, Integer, Number
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.tolerances import MAX_ITERATIONS, RESTING_SPEED, SPEED_TOLERANCE, TINY
from physics.core.vectors import ZERO, Vec3, cross, dot, norm
from physics.ground.layout import Body, Ground, load_vector, store_vector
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
    impulses = Array(np.float32, 6)  # linear and angular, to be given; Bullet has 32 bits
    velocities = Array(np.float32, 6)  # the same, after those


@kernel
def load_pair(floats: NDArray[np.float32]) -> tuple[Vec3, Vec3]:
    return load_vector(floats, 0), load_vector(floats, 3)


@kernel
def _store_pair(floats: NDArray[np.float32], linear: Vec3, angular: Vec3) -> None:
    store_vector(floats, 0, linear)
    store_vector(floats, 3, angular)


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
                velocity, spin = load_pair(prop.velocities)
                inputs.external_acceleration = (body.velocity - velocity) * (1.0 / dt)
                turn = body.angular_velocity - spin
                inputs.external_angular_acceleration = turn * (1.0 / dt)


@kernel
def _speed_from(body: RigidBody, impulse: Vec3, angular_impulse: Vec3) -> float:
    """The speed that holds as much energy as an impulse gives a body at rest, spin included."""
    inverse_mass = body.inputs.inverse_mass.z
    turning = dot(angular_impulse, angular_response(body, angular_impulse))
    return math.sqrt((dot(impulse, impulse) * inverse_mass + turning) * inverse_mass)


@shared_kernel
def _take_share(prop: Prop, chassis: RigidBody, copy: GroundBody, body: Body, dt: float) -> float:
    """Gives a body the part of its copy's impulses that it can take, and returns that fraction."""
    real, most = (
        rigid_body_of(copy),
        MAX_ACCELERATION * dt * max(body.train_mass * body.inverse_mass, 1.0),
    )
    copy_mass(copy.inputs, body, 1.0)
    by_load = _speed_from(real, copy.load_impulse, copy.load_angular_impulse)
    by_impact = _speed_from(real, copy.impact_impulse, copy.impact_angular_impulse)
    closing = velocity_at(chassis.motion, body.position) - body.velocity
    turning = chassis.motion.angular_velocity - body.angular_velocity
    work = dot(closing, copy.impact_impulse) + dot(turning, copy.impact_angular_impulse)
    evening = min(max(work, 0.0) * body.inverse_mass / (by_impact + TINY), by_impact)
    of_blow = evening / (by_impact + TINY)  # this much of the impacts evens out the speeds
    rest, angular_rest = _push_of(copy, 1.0 - of_blow)
    share = min(most / (_speed_from(real, rest, angular_rest) + TINY), 1.0)
    # Only a load makes the next copy heavier. If a blow did, the next blow would be harder still.
    prop.load_fraction = min(most / (by_load + TINY), 1.0)
    prop.is_struck = evening + (by_impact - evening) * share > max(by_load * share, RESTING_SPEED)
    prop.serial, prop.body, prop.is_held = body.serial, copy.index, False
    linear = copy.impact_impulse * of_blow + rest * share
    angular = copy.impact_angular_impulse * of_blow + angular_rest * share
    _store_pair(prop.impulses, linear, angular)
    spin = body.angular_velocity + angular_response(real, angular)
    _store_pair(prop.velocities, body.velocity + linear * body.inverse_mass, spin)
    return share


@kernel
def _push_of(copy: GroundBody, of_impacts: float) -> tuple[Vec3, Vec3]:
    linear = copy.load_impulse + copy.impact_impulse * of_impacts
    return linear, copy.load_angular_impulse + copy.impact_angular_impulse * of_impacts


@shared_kernel
def _solve_contacts(
    chassis: Chassis, copy: GroundBody, ground: Ground, obstacle: Obstacle, dt: float
) -> None:
    """Those of a prop whose copy has been given its velocity. What it meets does not give way."""
    real, body, scratch = rigid_body_of(copy), ground.bodies[copy.index], chassis.scratch
    search, constraints, supports = scratch.hull_search, scratch.constraints, scratch.supports
    constraints.count = search.filtered.count = supports.count = 0
    add_to_list(search.filtered, copy.index)
    begin_contacts(search, constraints, body)
    find_hull_contacts(ground, search, constraints, body, real.motion, obstacle, dt)
    for index in range(constraints.count):
        contact = constraints.items[index]
        contact.separation = 0.0 if contact.separation < RESTING_GAP else contact.separation
        if is_moving(ground.bodies[contact.body]):
            contact.ground_body = add_ground_body(
                supports, ground.bodies[contact.body], contact.body
            )
    for slot in range(supports.count):
        copy_mass(supports.items[slot].inputs, body, 0.0)
    prepare_constraints(constraints, real, supports, dt)
    for _ in range(MAX_ITERATIONS):
        if relax_constraints(constraints, real, supports) < SPEED_TOLERANCE:
            break


@kernel
def _pass_on(
    props: Any, count: int, chassis: Chassis, copy: GroundBody, ground: Ground, dt: float
) -> int:
    """Lists the dynamic bodies that bear what the last prop was spared. Returns the new count.

    Without them, a trailer could drive a cone against its own tractor and so speed up the rig.
    """
    body, (linear, angular) = ground.bodies[copy.index], _push_of(copy, 1.0)
    taken, angular_taken = load_pair(props[count - 1].impulses)
    copy_motion(copy.motion, body)
    copy.motion.velocity += (linear - taken) * body.inverse_mass
    copy.motion.angular_velocity += angular_response(rigid_body_of(copy), angular - angular_taken)
    _solve_contacts(chassis, copy, ground, EVERYTHING, dt)
    for slot in range(chassis.scratch.supports.count):
        support = chassis.scratch.supports.items[slot]
        if support.mass > 0.0 and support.impact_impulse != ZERO and count < MAX_PROPS:
            support.load_impulse, support.impact_impulse = support.impact_impulse, ZERO
            support.load_angular_impulse = support.impact_angular_impulse
            support.impact_angular_impulse = ZERO
            _take_share(props[count], body_of(chassis), support, ground.bodies[support.index], dt)
            props[count].serial = 0  # the wheels predict nothing from it
            count += 1
    return count


@kernel
def _rest_on_ground(
    prop: Prop, chassis: Chassis, copy: GroundBody, ground: Ground, body: Body, dt: float
) -> None:
    """Solves the pushed prop's contacts with fixed ground, and adds their impulses to its own."""
    motion, constraints = copy.motion, chassis.scratch.constraints
    copy_motion(motion, body)
    velocity, motion.angular_velocity = load_pair(prop.velocities)
    motion.velocity = velocity + chassis.inputs.body.gravity * dt
    _solve_contacts(chassis, copy, ground, STATIC_GROUND, dt)
    does_stick, (linear, angular) = False, load_pair(prop.impulses)
    for index in range(constraints.count):
        contact = constraints.items[index]
        does_stick |= norm(contact.friction_impulse) < STICKING * contact.friction * contact.impulse
        impulse = total_impulse(contact)
        linear += impulse
        angular += cross(contact.point - body.position, impulse)
    speed = norm(motion.velocity) + norm(motion.angular_velocity) * norm(body.hull_half)
    prop.is_held = does_stick and speed < HELD_SPEED
    if prop.is_held and not body.is_active:
        linear = angular = ZERO
    _store_pair(prop.impulses, linear, angular)


@shared_kernel
def settle_props(props: Any, chassis: Chassis, ground: Ground, dt: float) -> int:
    """Lists each dynamic body with the impulses that it is to get. Returns their count."""
    count, copies = 0, chassis.scratch.ground_bodies
    for slot in range(copies.count):
        copy = copies.items[slot]
        body = ground.bodies[copy.index]
        if body.inverse_mass > 0.0 and count < MAX_PROPS:
            prop = props[count]
            share = _take_share(prop, body_of(chassis), copy, body, dt)
            count += 1
            if share < 1.0:
                count = _pass_on(props, count, chassis, copy, ground, dt)
            is_pushed = load_pair(prop.impulses) != (ZERO, ZERO)
            if is_pushed and body.collision_group == 0:  # a chassis solves its own contacts
                _rest_on_ground(prop, chassis, copy, ground, body, dt)
    return count
