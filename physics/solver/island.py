"""The constraints of an island in one substep: those of its hulls, wheels, hitches and props.

Gauss-Seidel sweeps over the contacts take turns with an exact solve of all the hitches. The same
loop then runs on pseudo-velocities, which take out penetration and gaps and add no energy.
"""

import math
from typing import Any

from physics.body.chain import ROWS, Link, apply_link, eliminate, factor, substitute
from physics.body.constraints import HULL, prepare_constraints, prepare_push, relax_constraints
from physics.body.hitch import hitch_impulse, prepare_hitch, relax_stop
from physics.body.hull.belly import soften_contacts
from physics.body.hull.clearance import prove_clear, stays_clear
from physics.body.hull.contacts import (
    begin_contacts,
    find_hull_contacts,
    reset_filter,
)
from physics.body.hull.manifold import recall_impulses, remember_impulses
from physics.body.hull.obstacles import NEAR_GROUND, Obstacle, listed_at
from physics.body.rigid import extrapolate, swap_pseudo_velocity
from physics.body.touches import add_touch
from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import (
    HITCH_SLOP,
    MAX_ITERATIONS,
    MAX_PUSH_SPEED,
    PUSH_FRACTION,
    SPEED_TOLERANCE,
)
from physics.core.vectors import clamp, norm
from physics.ground.layout import Ground
from physics.solver.chassis import NO_HULL, NO_TRAILER
from physics.solver.props import LOADS, finish_props, prepare_props, relax_props
from physics.solver.tables import Chassis, Tables, body_of, chassis_at, wheels_of
from physics.wheel.record import wheel_at


@kernel
def begin_hull(chassis: Chassis, ground: Ground, dt: float) -> None:
    search = chassis.scratch.hull_search
    search.movable.count = search.filtered.count = 0
    if chassis.inputs.hull_body != NO_HULL:
        body, motion = ground.bodies[chassis.inputs.hull_body], body_of(chassis).motion
        reset_filter(search.cast_filter, body)
        clearance, path = chassis.state.clearance, search.path
        prove_clear(ground, clearance, path, search.cast_filter, search.batch, body, motion, dt)


@kernel
def collide_hull(chassis: Chassis, ground: Ground, surfaces: Any, step: float) -> None:
    search = chassis.scratch.hull_search
    if chassis.inputs.hull_body != NO_HULL:
        body, motion = ground.bodies[chassis.inputs.hull_body], body_of(chassis).motion
        is_clear = stays_clear(search.path, body, motion, chassis.outputs.elapsed, step)
        if not is_clear or search.movable.count > 0:
            _find_contacts(chassis, ground, surfaces, is_clear, step)
    chassis.state.resting.count = 0


@shared_kernel
def _find_contacts(
    chassis: Chassis, ground: Ground, surfaces: Any, is_clear: bool, step: float
) -> None:
    search, constraints = chassis.scratch.hull_search, chassis.scratch.constraints
    body, motion = ground.bodies[chassis.inputs.hull_body], body_of(chassis).motion
    begin_contacts(search, constraints, body)
    for number in range(search.movable.count):
        index = listed_at(search.movable, number)
        slot = search.kinematic_slots[number]
        extrapolate(search.obstacle, ground.bodies[index], chassis.outputs.elapsed)
        obstacle = Obstacle(index, slot)
        find_hull_contacts(ground, search, constraints, body, motion, obstacle, step)
    if not is_clear:  # last, so that a hull that is crushed goes into the crusher
        find_hull_contacts(ground, search, constraints, body, motion, NEAR_GROUND, step)
    soften_contacts(constraints, search.manifold.first, body, ground, surfaces, step)
    recall_impulses(chassis.state.resting, search.manifold, constraints, motion, step)


@kernel
def _link_at(tables: Tables, train_index: int) -> Link:
    link: Link = tables.workspaces[max(train_index, 0)].chassis.machine.hitch.link
    return link


@kernel
def _first_column(tractor: Chassis) -> int:
    return ROWS if tractor.inputs.train_index == 0 else 0


@shared_kernel
def solve_island(tables: Tables, ground: Ground, lead: int, step: float) -> None:
    index = lead
    while index != NO_TRAILER:
        chassis = chassis_at(tables, index)
        index, scratch = chassis.inputs.trailer, chassis.scratch
        prepare_constraints(scratch.constraints, body_of(chassis), scratch.ground_bodies, step)
        if index != NO_TRAILER:
            prepare_link(tables, chassis)
        if scratch.ground_bodies.count > 0:
            prepare_props(tables, chassis, ground, step)
    _iterate(tables, lead, True)
    index, needs_push = lead, False
    while index != NO_TRAILER:
        chassis = chassis_at(tables, index)
        index = chassis.inputs.trailer
        _report(tables, chassis, step)
        if chassis.scratch.ground_bodies.count > 0:
            finish_props(tables, chassis, step)
        needs_push |= _prepare_push(chassis, step)
    if needs_push:
        _swap_pseudo_velocities(tables, lead, step)
        _iterate(tables, lead, False)
        _swap_pseudo_velocities(tables, lead, step)


@shared_kernel
def prepare_link(tables: Tables, tractor: Chassis) -> None:
    trailer = chassis_at(tables, tractor.inputs.trailer)
    hitch, coupler = tractor.model.machine.hitch, trailer.model.machine.coupler
    outputs, scratch = tractor.outputs.machine.hitch, tractor.scratch.machine.hitch
    prepare_hitch(hitch, coupler, outputs, scratch, body_of(tractor), body_of(trailer))
    previous = _link_at(tables, tractor.inputs.train_index - 1)
    factor(scratch.link, previous, _first_column(tractor), body_of(tractor), body_of(trailer))


@shared_kernel
def _iterate(tables: Tables, lead: int, has_props: bool) -> None:
    """It ends with the hitches, so they hold even where the contacts have not converged."""
    for iteration in range(MAX_ITERATIONS):
        index, residual, hitch_error = lead, 0.0, 0.0
        while index != NO_TRAILER:
            chassis = chassis_at(tables, index)
            index, scratch, body = chassis.inputs.trailer, chassis.scratch, body_of(chassis)
            if index != NO_TRAILER:
                trailer = body_of(chassis_at(tables, index))
                residual = max(residual, relax_stop(scratch.machine.hitch, body, trailer))
            if scratch.constraints.count > 0:
                change = relax_constraints(scratch.constraints, body, scratch.ground_bodies)
                residual = max(residual, change)
            if has_props and scratch.ground_bodies.count > 0:
                residual = max(residual, relax_props(tables.chassis, chassis, LOADS))
        if tables.chassis[lead].inputs.trailer != NO_TRAILER and (iteration == 0 or residual > 0.0):
            hitch_error = solve_hitches(tables, lead)
        if max(residual, hitch_error) < SPEED_TOLERANCE:
            break


@shared_kernel
def solve_hitches(tables: Tables, lead: int) -> float:
    """Returns the greatest error of speed that it found."""
    tractor, error = chassis_at(tables, lead), 0.0
    while tractor.inputs.trailer != NO_TRAILER:
        trailer, number = chassis_at(tables, tractor.inputs.trailer), tractor.inputs.train_index
        link, previous = _link_at(tables, number), _link_at(tables, number - 1)
        first = _first_column(tractor)
        error = max(error, eliminate(link, previous, first, body_of(tractor), body_of(trailer)))
        tractor = trailer
    last = tractor.inputs.train_index - 1
    for number in range(last, -1, -1):
        substitute(_link_at(tables, number), _link_at(tables, number + 1), number == last)
    tractor = chassis_at(tables, lead)
    while tractor.inputs.trailer != NO_TRAILER:
        trailer = chassis_at(tables, tractor.inputs.trailer)
        apply_link(tractor.scratch.machine.hitch.link, body_of(tractor), body_of(trailer))
        tractor = trailer
    return error


@kernel
def _report(tables: Tables, chassis: Chassis, step: float) -> None:
    constraints = chassis.scratch.constraints
    for index in range(constraints.count):
        contact = constraints.items[index]
        if contact.impulse > 0.0:
            add_touch(chassis.outputs.touches, contact, contact.body, 1.0)
        if contact.wheel != HULL:
            outputs = wheel_at(wheels_of(tables, chassis.inputs), contact.wheel).outputs
            outputs.impact_force = max(outputs.impact_force, contact.peak_impulse / step)
    remember_impulses(chassis.state.resting, constraints, body_of(chassis).motion, step)
    if chassis.inputs.trailer != NO_TRAILER:
        impulse = hitch_impulse(chassis.scratch.machine.hitch)
        chassis.outputs.machine.hitch.force = impulse * (1.0 / step)


@kernel
def _prepare_push(chassis: Chassis, step: float) -> bool:
    """Returns whether this chassis has need of the position pass."""
    body, scratch = body_of(chassis), chassis.scratch
    is_needed = prepare_push(scratch.constraints, body, scratch.ground_bodies, step)
    hitch = scratch.machine.hitch
    hitch.stop_rate, hitch.stop_impulse = math.inf, 0.0
    for index in range(0 if chassis.inputs.trailer == NO_TRAILER else ROWS):
        row = hitch.link.rows[index]
        row.target = clamp(-row.error * PUSH_FRACTION / step, -MAX_PUSH_SPEED, MAX_PUSH_SPEED)
        is_needed |= abs(row.error) > HITCH_SLOP
    return is_needed or norm(body.motion.shift) + norm(body.motion.twist) > HITCH_SLOP


@shared_kernel
def _swap_pseudo_velocities(tables: Tables, lead: int, step: float) -> None:
    index = lead
    while index != NO_TRAILER:
        swap_pseudo_velocity(tables.chassis[index].state.state, step)
        index = tables.chassis[index].inputs.trailer
