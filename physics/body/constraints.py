"""Contact constraints, for what no spring can take: the hull, walls, sidewalls, a rim that hits.

They are solved by sequential impulses (Catto, "Iterative Dynamics with Temporal Coherence", 2005).
Each holds the speed apart along its normal at

    v ≥ -separation / h         while there is a gap: a speculative contact
    v ≥ 0                       for a hull that is inside; the position pass moves it out
    v ≥ rate · penetration      for a wheel that is inside: Baumgarte stabilization

A hull's contacts have Coulomb friction and restitution. A wheel's have neither.
A tire's load on a prop is a soft constraint, which lets `v` fall short by softness · impulse.
"""

import math

from physics.body.ground_bodies import FIXED, GroundBodies, ground_velocity, rigid_body_of
from physics.body.rigid import RigidBody, apply_impulse, point_response, velocity_at
from physics.core.fields import Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import PartList, Struct
from physics.core.tolerances import (
    HULL_SLOP,
    LINEAR_SLOP,
    MAX_PUSH_SPEED,
    MAX_RECOVERY_SPEED,
    PUSH_FRACTION,
    RECOVERY_RATE,
    RESTING_SPEED,
    TINY,
)
from physics.core.vectors import FORWARD, RIGHT, UP, ZERO, Vec3, dot, limited, norm
from physics.ground.sweep import Separation

MAX_WHEEL_CONTACTS, MAX_HULL_CONTACTS = 24, 16
MAX_CONSTRAINTS = MAX_WHEEL_CONTACTS + MAX_HULL_CONTACTS + 1
HULL = -1  # in place of a wheel's index


class ContactConstraint(Struct):
    point = Vector()
    normal = Vector()
    separation = Number()
    friction = Number()
    restitution = Number()
    ground_move = Number()  # m that a static body may have been moved into the hull at once
    reaction_scale = Number()  # of the impulse, that the ground body takes
    speed = Number()  # of approach, before the solve
    min_speed = Number()  # apart, after it
    inverse_mass = Number()  # along the normal
    friction_mass = Number()  # no more than the effective mass in any direction across it
    impulse = Number()
    max_impulse = Number()  # finite on soil, which yields to more
    peak_impulse = Number()
    friction_impulse = Vector()
    wheel = Integer()
    body = Integer()  # among the bodies of the ground
    ground_body = Integer()
    velocity = Vector()  # of the other side, if that is no ground body
    softness = Number()  # 1/kg, along the normal
    shear_softness = Number()  # across it
    first_impulse = Vector()  # that a soft one started from


class ContactConstraints(Struct):
    count = Integer()
    items = PartList(ContactConstraint, MAX_CONSTRAINTS)


@kernel
def set_constraint(
    contact: ContactConstraint, gap: Separation, wheel: int, body: int, slot: int, scale: float
) -> None:
    contact.separation, contact.normal, contact.point = gap
    contact.wheel, contact.body, contact.ground_body, contact.reaction_scale = (
        wheel,
        body,
        slot,
        scale,
    )
    contact.friction = contact.restitution = contact.impulse = contact.peak_impulse = 0.0
    contact.friction_impulse, contact.max_impulse, contact.ground_move = ZERO, math.inf, 0.0
    contact.velocity, contact.softness, contact.shear_softness = ZERO, 0.0, 0.0


@shared_kernel
def add_constraint(
    constraints: ContactConstraints, gap: Separation, wheel: int, body: int, slot: int, scale: float
) -> None:
    """For a wheel. `slot` is the body's among the ground bodies, and `scale` its reaction's."""
    if constraints.count < MAX_WHEEL_CONTACTS:
        set_constraint(constraints.items[constraints.count], gap, wheel, body, slot, scale)
        constraints.count += 1


@kernel
def _velocity_apart(contact: ContactConstraint, body: RigidBody, ground: GroundBodies) -> Vec3:
    velocity = velocity_at(body.motion, contact.point)
    if contact.ground_body == FIXED:
        return velocity - contact.velocity
    return velocity - ground_velocity(ground, contact.ground_body, contact.point)


@kernel
def _inverse_mass(
    contact: ContactConstraint, body: RigidBody, ground: GroundBodies, axis: Vec3
) -> float:
    response = point_response(body, axis, contact.point)
    if contact.ground_body != FIXED:
        other = rigid_body_of(ground.items[contact.ground_body])
        response += point_response(other, axis, contact.point) * contact.reaction_scale
    return dot(response, axis)


@kernel
def _apply(
    contact: ContactConstraint, body: RigidBody, ground: GroundBodies, impulse: Vec3
) -> None:
    apply_impulse(body, impulse, contact.point)
    if contact.ground_body != FIXED:
        reaction = impulse * -contact.reaction_scale
        apply_impulse(rigid_body_of(ground.items[contact.ground_body]), reaction, contact.point)


@kernel
def total_impulse(contact: ContactConstraint) -> Vec3:
    return contact.normal * contact.impulse + contact.friction_impulse


@kernel
def _min_speed(contact: ContactConstraint, step: float) -> float:
    if contact.restitution > 0.0 and contact.speed > max(contact.separation / step, RESTING_SPEED):
        return contact.restitution * contact.speed
    if contact.separation > 0.0 or contact.wheel == HULL:
        return -max(contact.separation, 0.0) / step
    return min(max(-contact.separation - LINEAR_SLOP, 0.0) * RECOVERY_RATE, MAX_RECOVERY_SPEED)


@shared_kernel
def prepare_constraints(
    constraints: ContactConstraints, body: RigidBody, ground: GroundBodies, step: float
) -> None:
    """Sets each contact's masses and target, and then applies the impulses that it starts from."""
    for index in range(constraints.count):
        contact = constraints.items[index]
        normal = contact.normal
        contact.speed = -dot(_velocity_apart(contact, body, ground), normal)
        contact.min_speed = _min_speed(contact, step)
        contact.inverse_mass = _inverse_mass(contact, body, ground, normal) + TINY
        if contact.friction > 0.0:
            trace = 2.0 * TINY + contact.shear_softness
            for axis in (RIGHT, FORWARD, UP):
                trace += _inverse_mass(contact, body, ground, axis)
            contact.friction_mass = 1.0 / max(trace - contact.inverse_mass, TINY)
        contact.inverse_mass += contact.softness
    for index in range(constraints.count):
        contact = constraints.items[index]
        if contact.impulse > 0.0:
            apply_impulse(body, total_impulse(contact), contact.point)


@shared_kernel
def relax_constraints(
    constraints: ContactConstraints, body: RigidBody, ground: GroundBodies
) -> float:
    """One Gauss-Seidel sweep. Returns the greatest change that it made to a contact's speed."""
    residual = 0.0
    for index in range(constraints.count):
        contact = constraints.items[index]
        normal = contact.normal
        error = contact.min_speed - dot(_velocity_apart(contact, body, ground), normal)
        error -= contact.softness * contact.impulse
        change = max(error / contact.inverse_mass, -contact.impulse)
        change = min(change, contact.max_impulse - contact.impulse)
        if change != 0.0:
            residual = max(residual, abs(change) * contact.inverse_mass)
            contact.impulse += change
            contact.peak_impulse = max(contact.peak_impulse, contact.impulse)
            _apply(contact, body, ground, normal * change)
        if contact.friction > 0.0 and (change != 0.0 or contact.impulse > 0.0):
            velocity, before = _velocity_apart(contact, body, ground), contact.friction_impulse
            sliding = velocity - normal * dot(velocity, normal) + before * contact.shear_softness
            wanted = before - sliding * contact.friction_mass
            contact.friction_impulse = limited(wanted, contact.friction * contact.impulse)
            _apply(contact, body, ground, contact.friction_impulse - before)
            residual = max(
                residual, norm(contact.friction_impulse - before) / contact.friction_mass
            )
    return residual


@shared_kernel
def prepare_push(
    constraints: ContactConstraints, body: RigidBody, ground: GroundBodies, step: float
) -> bool:
    """Turns solved contacts into those of the position pass. Returns whether any is too deep."""
    is_too_deep = False
    for index in range(constraints.count):
        contact = constraints.items[index]
        contact.friction = contact.impulse = 0.0
        contact.min_speed = -math.inf
        if contact.wheel == HULL and contact.max_impulse == math.inf:
            travel = dot(_velocity_apart(contact, body, ground), contact.normal) * step
            depth = -contact.separation - travel
            most = MAX_PUSH_SPEED + contact.ground_move / step
            push = min(max(depth - HULL_SLOP, 0.0) * PUSH_FRACTION / step, most)
            contact.min_speed = push + min(depth, 0.0) / step
            is_too_deep |= depth > 2.0 * HULL_SLOP
            if contact.ground_body != FIXED and ground.items[contact.ground_body].mass == 0.0:
                contact.ground_body = FIXED  # its velocity is no part of a move
    return is_too_deep
