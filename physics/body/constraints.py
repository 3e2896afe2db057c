"""Contact constraints, for what no spring can take: walls, sidewalls, and a rim that hits.

They are frictionless, have no bounce, and are solved by sequential impulses (Catto, "Iterative
Dynamics with Temporal Coherence", 2005). Each holds the speed apart along its normal at

    v ≥ -separation / h         while there is a gap: a speculative contact
    v ≥ rate · penetration      once inside: Baumgarte stabilization
"""

from physics.body.ground_bodies import (
    FIXED,
    GroundBodies,
    add_impact,
    ground_velocity,
    rigid_body_of,
)
from physics.body.rigid import RigidBody, apply_impulse, point_response, velocity_at
from physics.core.fields import Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import PartList, Struct
from physics.core.tolerances import (
    CONTACT_ITERATIONS,
    LINEAR_SLOP,
    MAX_RECOVERY_SPEED,
    RECOVERY_RATE,
    TINY,
)
from physics.core.vectors import dot
from physics.ground.sweep import Separation

MAX_CONSTRAINTS = 24


class ContactConstraint(Struct):
    point = Vector()
    normal = Vector()
    separation = Number()
    reaction_scale = Number()  # of the impulse, that the ground body takes
    effective_mass = Number()
    impulse = Number()
    peak_impulse = Number()
    wheel = Integer()
    ground_body = Integer()


class ContactConstraints(Struct):
    count = Integer()
    items = PartList(ContactConstraint, MAX_CONSTRAINTS)


@shared_kernel
def add_constraint(
    constraints: ContactConstraints,
    gap: Separation,
    wheel: int,
    ground_body: int,
    reaction_scale: float,
) -> None:
    if constraints.count < MAX_CONSTRAINTS:
        contact = constraints.items[constraints.count]
        constraints.count += 1
        contact.separation, contact.normal, contact.point = gap
        contact.wheel, contact.ground_body = wheel, ground_body
        contact.reaction_scale = reaction_scale
        contact.impulse = contact.peak_impulse = 0.0


@kernel
def _min_speed(separation: float, step: float) -> float:
    recovery = min(max(-separation - LINEAR_SLOP, 0.0) * RECOVERY_RATE, MAX_RECOVERY_SPEED)
    return -separation / step if separation > 0.0 else recovery


@kernel
def _effective_mass(contact: ContactConstraint, body: RigidBody, ground: GroundBodies) -> float:
    response = point_response(body, contact.normal, contact.point)
    if contact.ground_body != FIXED:
        other = rigid_body_of(ground.items[contact.ground_body])
        response += point_response(other, contact.normal, contact.point) * contact.reaction_scale
    return 1.0 / (dot(response, contact.normal) + TINY)


@shared_kernel
def solve_constraints(
    constraints: ContactConstraints, body: RigidBody, ground: GroundBodies, step: float
) -> None:
    for index in range(constraints.count):
        contact = constraints.items[index]
        contact.effective_mass = _effective_mass(contact, body, ground)
    for _ in range(CONTACT_ITERATIONS):
        has_converged = True
        for index in range(constraints.count):
            contact = constraints.items[index]
            normal, point, slot = contact.normal, contact.point, contact.ground_body
            apart = velocity_at(body.motion, point) - ground_velocity(ground, slot, point)
            error = _min_speed(contact.separation, step) - dot(apart, normal)
            change = max(error * contact.effective_mass, -contact.impulse)
            if change != 0.0:
                has_converged = False
                contact.impulse += change
                contact.peak_impulse = max(contact.peak_impulse, contact.impulse)
                apply_impulse(body, normal * change, point)
                if slot != FIXED:
                    reaction = normal * (-change * contact.reaction_scale)
                    add_impact(ground.items[slot], reaction, point)
        if has_converged:
            break
