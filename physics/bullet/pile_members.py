"""Gathers a pile: a train, and all the vehicles and heavy props that it may touch."""

import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.body.ground_bodies import copy_mass
from physics.body.hull.obstacles import is_listed, listed_at
from physics.body.rigid import (
    BodyInputs,
    Motion,
    RigidBody,
    copy_motion,
)
from physics.bullet.intake import read_chassis
from physics.bullet.neighbors import is_prop
from physics.bullet.waking import is_awake
from physics.core.fields import Integer, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, Struct
from physics.core.tolerances import RESTING_SPEED
from physics.core.vectors import ZERO, cross, norm
from physics.ground.layout import Body, Ground
from physics.solver.chassis import NO_TRAILER
from physics.solver.tables import WORKSPACE, Tables, chassis_at

PILE_TRAINS, PILE_ROOM = 4, 32
"""A pile holds this many of the longest train, and this many other bodies. It cannot move more."""


NONE = -1  # in place of a member's number, or of a prop's row


class Member(Struct):
    body = Integer()  # among the bodies of the ground
    row = Integer()  # among the chassis
    first = Integer()  # the member that leads its train
    impulse = Vector()  # from the vehicles that it touches; for a prop, from all
    angular_impulse = Vector()
    motion = Part(Motion)  # a prop's; a chassis has its own
    inputs = Part(BodyInputs)


class Pile(NamedTuple):
    tables: Tables
    couplings: Any
    ground: Ground
    members: Any
    workspaces: Any  # one for each member


def pile_arrays(longest_train: int) -> tuple[NDArray[Any], NDArray[Any]]:
    capacity = PILE_TRAINS * longest_train + PILE_ROOM
    # Few of these pages are ever touched. NumPy would ask for huge ones, and so use megabytes.
    pages = mmap.mmap(-1, capacity * WORKSPACE.itemsize, access=mmap.ACCESS_COPY)
    return np.zeros(capacity, Member.dtype), np.frombuffer(pages, WORKSPACE)


@kernel
def member_tables(pile: Pile, member: Member) -> Tables:
    """Those in which a member's train has workspaces of its own."""
    return Tables(*pile.tables[:-1], pile.workspaces[member.first :])


@kernel
def member_body(pile: Pile, number: int) -> RigidBody:
    member = pile.members[number]
    if member.row == NONE:
        return RigidBody(member.motion, member.inputs)
    row = pile.tables.chassis[member.row]
    return RigidBody(row.state.state, row.inputs.body)


@kernel
def tows(pile: Pile, count: int, number: int) -> bool:
    return bool(number + 1 < count and pile.members[number + 1].first == pile.members[number].first)


@kernel
def member_number(pile: Pile, count: int, body: int) -> int:
    for number in range(count):
        if pile.members[number].body == body:
            return number
    return NONE


@kernel
def gather_pile(pile: Pile, lead: int, dt: float) -> int:
    """Lists the members by a breadth-first search. Returns their count."""
    number, count, bodies = 0, _add_train(pile, int(np.int64(0)), lead, dt), pile.ground.bodies
    while number < count:
        member = pile.members[number]
        number += 1
        if member.row == NONE:
            continue
        neighbors = pile.couplings[member.row].state.neighbors
        for slot in range(neighbors.bodies.count if neighbors.has_dynamic else 0):
            index = listed_at(neighbors.bodies, slot)
            other, has_room = bodies[index], count < len(pile.members)
            if not other.is_dynamic or is_listed(neighbors.filtered, index):
                continue
            if not is_prop(other):
                count = _add_train(pile, count, other.lead, dt)
            elif (
                has_room
                and _may_strike(bodies[member.body], other)
                and member_number(pile, count, index) == NONE
            ):
                _add_prop(pile.members[count], other, index, count)
                count += 1
    return count


@kernel
def _may_strike(own: Body, prop: Body) -> bool:
    """A prop that rides along, or is pushed steadily, is left to Bullet."""
    lever, spin = prop.position - own.position, prop.angular_velocity - own.angular_velocity
    velocity = prop.velocity - own.velocity - cross(own.angular_velocity, lever)
    return norm(velocity) + norm(spin) * norm(prop.hull_half) > RESTING_SPEED


@kernel
def _add_prop(member: Member, body: Body, index: int, number: int) -> None:
    member.body, member.row, member.first = index, NONE, number
    member.impulse = member.angular_impulse = member.motion.shift = member.motion.twist = ZERO
    copy_motion(member.motion, body)
    copy_mass(member.inputs, body, 1.0)


@shared_kernel
def _add_train(pile: Pile, count: int, lead: int, dt: float) -> int:
    """Returns the new count. One that sleeps on, or is in a pile already, is left out."""
    tables, couplings, ground, members, _ = pile
    has_room = count + len(tables.workspaces) <= len(members)
    if (
        couplings[lead].inputs.is_read
        or not has_room
        or not is_awake(tables, couplings, ground, lead)
    ):
        return count
    row, first = lead, count
    while row != NO_TRAILER:
        member, coupling, chassis = members[count], couplings[row], chassis_at(tables, row)
        member.body, member.row, member.first = coupling.inputs.body, row, first
        member.impulse = member.angular_impulse = ZERO
        read_chassis(chassis, coupling, ground, dt)
        coupling.inputs.is_read, motion = True, chassis.state.state
        motion.velocity -= coupling.state.pile_acceleration * dt
        motion.angular_velocity -= coupling.state.pile_angular_acceleration * dt
        row, count = chassis.inputs.trailer, count + 1
    return count
