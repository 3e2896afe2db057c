"""A hull's contacts in one step: kept to a few that are well spread, and warm started."""

import math

import numpy as np

from physics.body.constraints import HULL, ContactConstraint, ContactConstraints, total_impulse
from physics.body.rigid import Motion
from physics.core.fields import Array, Integer, Number
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.roles import State
from physics.core.tolerances import MAX_WARM_START, RESTING_SPEED, SAME_CONTACT, TINY
from physics.core.vectors import ZERO, Vec3, dot, limited, norm, to_local
from physics.ground.layout import load_vector, store_vector

NO_ROOM = -1
MAX_RESTING = 7  # more seldom carry a load, and any more start from nothing


class Manifold(Struct):
    """The contacts from `first` on in a list of constraints. No two are within `spacing`."""

    first = Integer()
    size = Number()  # of the hull
    spacing = Number()


class RestingContacts(Struct):
    """The solver only starts from these, so 32 bits are enough."""

    count = Integer()
    points = Array(np.float32, 3 * MAX_RESTING)  # in the body's frame
    forces = Array(np.float32, 3 * MAX_RESTING)  # in the world


@kernel
def begin_manifold(manifold: Manifold, constraints: ContactConstraints, size: float) -> None:
    manifold.first, manifold.size, manifold.spacing = constraints.count, size, SAME_CONTACT * size


@kernel
def _distance(manifold: Manifold, contact: ContactConstraint, point: Vec3, normal: Vec3) -> float:
    apart, turn = point - contact.point, (normal - contact.normal) * manifold.size
    return math.sqrt(dot(apart, apart) + dot(turn, turn))


@kernel
def slot_for(
    manifold: Manifold, constraints: ContactConstraints, point: Vec3, normal: Vec3, gap: float
) -> int:
    """A new slot, that of a shallower contact in the same place, or `NO_ROOM`."""
    for slot in range(manifold.first, constraints.count):
        contact = constraints.items[slot]
        if _distance(manifold, contact, point, normal) < manifold.spacing:
            is_deeper = gap < contact.separation - SAME_CONTACT * manifold.spacing
            return slot if is_deeper else NO_ROOM
    count: int = constraints.count
    return count


@shared_kernel
def thin_out(manifold: Manifold, constraints: ContactConstraints) -> None:
    """Drops the shallower of the two contacts that are most alike."""
    manifold.spacing, dropped = math.inf, manifold.first
    for slot in range(manifold.first, constraints.count):
        contact = constraints.items[slot]
        for other_slot in range(manifold.first, slot):
            other = constraints.items[other_slot]
            distance = _distance(manifold, contact, other.point, other.normal)
            if distance < manifold.spacing:
                manifold.spacing = distance
                dropped = slot if contact.separation >= other.separation else other_slot
    constraints.count -= 1
    constraints.items[dropped] = constraints.items[constraints.count]


@shared_kernel
def recall_impulses(
    resting: RestingContacts,
    manifold: Manifold,
    constraints: ContactConstraints,
    motion: State[Motion],
    step: float,
) -> None:
    """Starts each contact from the force that acted at the same place in the last step."""
    for slot in range(manifold.first, constraints.count):
        contact = constraints.items[slot]
        point = to_local(motion.rotation, contact.point - motion.position)
        for index in range(resting.count):
            force = load_vector(resting.forces, 3 * index)
            pressure = dot(force, contact.normal)
            apart = norm(load_vector(resting.points, 3 * index) - point)
            if apart < SAME_CONTACT * manifold.size and pressure > TINY:
                shear = limited(force - contact.normal * pressure, contact.friction * pressure)
                contact.impulse, contact.friction_impulse = pressure * step, shear * step
                store_vector(resting.forces, 3 * index, ZERO)
                break


@kernel
def remember_impulses(
    resting: RestingContacts, constraints: ContactConstraints, motion: State[Motion], step: float
) -> None:
    """Only those of resting contacts: an impact's would be a poor start for the next step."""
    resting.count = 0
    for slot in range(constraints.count):
        contact = constraints.items[slot]
        is_resting = (
            contact.wheel == HULL and contact.impulse > 0.0 and contact.speed < RESTING_SPEED
        )
        is_resting &= contact.impulse * contact.inverse_mass < MAX_WARM_START
        if is_resting and resting.count < MAX_RESTING:
            point = to_local(motion.rotation, contact.point - motion.position)
            store_vector(resting.points, 3 * resting.count, point)
            store_vector(resting.forces, 3 * resting.count, total_impulse(contact) * (1.0 / step))
            resting.count += 1
