"""Collides trains with other vehicles and heavy props, once a tick, before the substeps.

Bullet would strike one unit as if it stood alone. A pile is a train and all that it may touch,
directly or through others. Its contacts, its hitches and its contacts with fixed ground are solved
together, by the substeps' own kernels, so a blow meets the whole train's mass and adds no energy.

A lasting push between vehicles is predicted from the last ticks, as Bullet's forces are. The
substeps apply the prediction, and the next solve starts by taking it back.
"""

import math

from physics.body.constraints import (
    prepare_constraints,
    prepare_push,
    relax_constraints,
    total_impulse,
)
from physics.body.ground_bodies import FIXED, add_ground_body, copy_mass
from physics.body.hitch import relax_stop
from physics.body.hull.belly import soften_contacts
from physics.body.hull.contacts import begin_contacts, find_hull_contacts
from physics.body.hull.obstacles import STATIC_GROUND, Obstacle, copy_list, is_listed, listed_at
from physics.body.rigid import (
    angular_response,
    copy_motion,
    swap_pseudo_velocity,
)
from physics.body.touches import add_touch
from physics.bullet.coupling import approach
from physics.bullet.mirror.exchange import Exchange, add_impulse
from physics.bullet.neighbors import is_piled, is_prop
from physics.bullet.pile_members import (
    NONE,
    Pile,
    gather_pile,
    member_body,
    member_number,
    member_tables,
    tows,
)
from physics.bullet.tangles import note_placements, update_tangles
from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import MAX_ITERATIONS, SPEED_TOLERANCE
from physics.core.vectors import ZERO, cross, scaled
from physics.solver.island import prepare_link, solve_hitches
from physics.solver.tables import chassis_at

PILE_ITERATIONS = 4 * MAX_ITERATIONS  # as many as the usual substeps of a tick have


@shared_kernel
def solve_piles(pile: Pile, exchange: Exchange, chassis_count: int, dt: float) -> None:
    for lead in range(chassis_count if note_placements(pile, chassis_count, dt) else 0):
        inputs, coupling = pile.tables.chassis[lead].inputs, pile.couplings[lead]
        is_lead = inputs.collision_group != 0 and inputs.train_index == 0
        body = pile.ground.bodies[coupling.inputs.body]
        if is_lead and (is_piled(body) or coupling.state.neighbors.has_dynamic):
            count = gather_pile(pile, lead, dt)
            is_lone = count == 1 and not coupling.state.neighbors.has_dynamic
            update_tangles(pile, count)
            if not is_lone and _find_dynamic_contacts(pile, count, dt):
                _find_ground_contacts(pile, count, dt)
                _solve(pile, count, dt)
            for number in range(count):
                _hand_over(pile, exchange, number, dt)


@kernel
def _find_dynamic_contacts(pile: Pile, count: int, dt: float) -> bool:
    """Returns whether there is any."""
    has_any = False
    for number in range(count):
        scratch, member = pile.workspaces[number].chassis, pile.members[number]
        scratch.constraints.count = scratch.ground_bodies.count = 0
        scratch.hull_search.filtered.count = 0
        if member.row != NONE:
            body = pile.ground.bodies[member.body]
            begin_contacts(scratch.hull_search, scratch.constraints, body)
            _meet_neighbors(pile, count, number, True, dt)
        has_any |= scratch.constraints.count > 0
    return has_any


@kernel
def _find_ground_contacts(pile: Pile, count: int, dt: float) -> None:
    for number in range(count):
        scratch, member = pile.workspaces[number].chassis, pile.members[number]
        body, motion = pile.ground.bodies[member.body], member_body(pile, number).motion
        search, constraints = scratch.hull_search, scratch.constraints
        begin_contacts(search, constraints, body)
        find_hull_contacts(pile.ground, search, constraints, body, motion, STATIC_GROUND, dt)
        if member.row != NONE:
            _meet_neighbors(pile, count, number, False, dt)
        soften_contacts(
            constraints, search.manifold.first, body, pile.ground, pile.tables.surfaces, dt
        )


@shared_kernel
def _meet_neighbors(pile: Pile, count: int, number: int, are_dynamic: bool, dt: float) -> None:
    """The dynamic ones, or else the kinematic. Of two vehicles, the earlier member has the pair."""
    scratch, member, ground = pile.workspaces[number].chassis, pile.members[number], pile.ground
    search, constraints, copies = scratch.hull_search, scratch.constraints, scratch.ground_bodies
    own, motion = ground.bodies[member.body], member_body(pile, number).motion
    neighbors = pile.couplings[member.row].state.neighbors
    copy_list(search.filtered, neighbors.filtered)
    for entry in range(neighbors.bodies.count):
        index = listed_at(neighbors.bodies, entry)
        other, other_number = ground.bodies[index], member_number(pile, count, index)
        is_wanted = other.is_dynamic if are_dynamic else other.is_kinematic
        is_wanted &= not (own.is_tangled and other.is_tangled)
        is_ours = other_number != NONE if is_prop(other) else not NONE < other_number < number
        if not (is_wanted and is_ours) or is_listed(neighbors.filtered, index):
            continue
        slot = add_ground_body(copies, other, index)
        if slot != FIXED and other_number == NONE:
            copy_mass(copies.items[slot].inputs, other, 0.0)
            copies.items[slot].mass = 0.0
        elif slot != FIXED:
            copies.items[slot].inputs = member_body(pile, other_number).inputs
        copy_motion(search.obstacle, other)
        obstacle = Obstacle(index, slot)
        find_hull_contacts(ground, search, constraints, own, motion, obstacle, dt)


@shared_kernel
def _trade_velocities(pile: Pile, count: int, number: int, is_taking: bool) -> None:
    """Between a member's copies of other members, and those members themselves."""
    copies = pile.workspaces[number].chassis.ground_bodies
    for slot in range(copies.count):
        other = member_number(pile, count, copies.items[slot].index)
        if other != NONE:
            copy, real = copies.items[slot].motion, member_body(pile, other).motion
            source, target = (real, copy) if is_taking else (copy, real)
            target.velocity, target.angular_velocity = source.velocity, source.angular_velocity


@kernel
def _solve(pile: Pile, count: int, dt: float) -> None:
    for number in range(count):
        scratch, member = pile.workspaces[number].chassis, pile.members[number]
        _trade_velocities(pile, count, number, True)
        prepare_constraints(
            scratch.constraints, member_body(pile, number), scratch.ground_bodies, dt
        )
        if tows(pile, count, number):
            tables = member_tables(pile, member)
            prepare_link(tables, chassis_at(tables, member.row))
    _iterate(pile, count)
    needs_push = False
    for number in range(count):
        scratch, body = pile.workspaces[number].chassis, member_body(pile, number)
        _report(pile, count, number)
        _trade_velocities(pile, count, number, True)
        needs_push |= prepare_push(scratch.constraints, body, scratch.ground_bodies, dt)
        scratch.machine.hitch.stop_rate, scratch.machine.hitch.stop_impulse = math.inf, 0.0
    if needs_push:
        _swap_pseudo_velocities(pile, count, dt)
        _iterate(pile, count)
        _swap_pseudo_velocities(pile, count, dt)


@shared_kernel
def _swap_pseudo_velocities(pile: Pile, count: int, dt: float) -> None:
    for number in range(count):
        swap_pseudo_velocity(member_body(pile, number).motion, dt)


@shared_kernel
def _iterate(pile: Pile, count: int) -> None:
    for _ in range(PILE_ITERATIONS):
        residual = 0.0
        for number in range(count):
            scratch, body = pile.workspaces[number].chassis, member_body(pile, number)
            if scratch.constraints.count > 0:
                _trade_velocities(pile, count, number, True)
                change = relax_constraints(scratch.constraints, body, scratch.ground_bodies)
                residual = max(residual, change)
                _trade_velocities(pile, count, number, False)
            if tows(pile, count, number):
                trailer = member_body(pile, number + 1)
                residual = max(residual, relax_stop(scratch.machine.hitch, body, trailer))
        for number in range(count):
            member = pile.members[number]
            if member.first == number and tows(pile, count, number):
                residual = max(residual, solve_hitches(member_tables(pile, member), member.row))
        if residual < SPEED_TOLERANCE:
            break


@kernel
def _report(pile: Pile, count: int, number: int) -> None:
    """Tells both bodies of each contact."""
    constraints, own = pile.workspaces[number].chassis.constraints, pile.members[number]
    for index in range(constraints.count):
        contact = constraints.items[index]
        other = pile.ground.bodies[contact.body]
        is_between_vehicles = other.is_dynamic and not is_prop(other)
        taker, met, side = number, contact.body, 1.0
        while contact.impulse > 0.0 and taker != NONE:
            member, impulse = pile.members[taker], total_impulse(contact) * side
            if member.row != NONE:
                add_touch(pile.tables.chassis[member.row].outputs.touches, contact, met, side)
            if member.row == NONE or is_between_vehicles:
                lever = contact.point - pile.ground.bodies[member.body].position
                member.impulse += impulse
                member.angular_impulse += cross(lever, impulse)
            taker = member_number(pile, count, contact.body) if side > 0.0 else NONE
            met, side = own.body, -1.0


@kernel
def _hand_over(pile: Pile, exchange: Exchange, number: int, dt: float) -> None:
    """Gives a prop its impulse and a chassis its prediction. The wheels see the new speeds."""
    member, rigid = pile.members[number], member_body(pile, number)
    body, (motion, inputs) = pile.ground.bodies[member.body], rigid
    if body.is_dynamic:
        body.velocity, body.angular_velocity = motion.velocity, motion.angular_velocity
    if member.row != NONE:
        state = pile.couplings[member.row].state
        linear = scaled(inputs.inverse_mass, member.impulse) * (1.0 / dt)
        angular = angular_response(rigid, member.angular_impulse) * (1.0 / dt)
        is_touching = member.impulse != ZERO
        state.pile_acceleration = (
            approach(state.pile_acceleration, linear, dt) if is_touching else ZERO
        )
        state.pile_angular_acceleration = (
            approach(state.pile_angular_acceleration, angular, dt) if is_touching else ZERO
        )
        inputs.external_acceleration += state.pile_acceleration
        inputs.external_angular_acceleration += state.pile_angular_acceleration
    elif member.impulse != ZERO:
        add_impulse(exchange, member.body, member.impulse, member.angular_impulse, True)
