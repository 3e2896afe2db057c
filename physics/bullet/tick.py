"""The compiled part of a tick: all between reading Bullet's bodies and writing them back."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.body.hull.obstacles import copy_list
from physics.body.rigid import RigidBody
from physics.bullet.coupling import (
    BROKE_FREE,
    MAY_COLLIDE,
    NEW_NEIGHBORS,
    STRUCK,
    prepare_step,
)
from physics.bullet.intake import read_chassis, take_moving_ground
from physics.bullet.mirror.exchange import (
    Exchange,
    receive,
    set_correction,
    set_pose,
    set_velocity,
)
from physics.bullet.pile_members import Pile
from physics.bullet.piles import solve_piles
from physics.bullet.pushes import give_pushes, list_pushes
from physics.bullet.waking import is_awake, time_rest
from physics.core.kernel import entry, kernel, prefetch, shared_kernel
from physics.core.vectors import ZERO
from physics.ground.layout import Body, Ground
from physics.solver.chassis import NO_TRAILER
from physics.solver.commands import expire_commands, follow_gear
from physics.solver.substep import substep
from physics.solver.tables import CHASSIS_BYTES, WHEEL_BYTES, Chassis, Tables, chassis_at
from physics.solver.tick import begin_tick, end_tick, leave_ruts

WHOLE_TICK, READ, SOLVE, WRITE, BEGIN, SUBSTEP, END = range(7)
"""What one call of `run` does. READ, SOLVE and WRITE make up a whole tick, and only SOLVE may be
split among threads. It skips islands with substep callbacks, which take BEGIN, SUBSTEP and END."""

COUPLING_BYTES = 576  # all but its pushes


class Host(NamedTuple):
    couplings: Any
    eventful: NDArray[np.int64]  # the rows that have events for Python
    members: Any  # those of a pile, and their scratch
    workspaces: Any


@entry
def run(
    tables: Tables,
    host: Host,
    exchange: Exchange,
    ground: Ground,
    phase: int,
    first: int,
    last: int,
    dt: float,
) -> int:
    """Runs a phase for the islands led by rows `first` to `last`. Returns the eventful rows' count.

    All phases share one entry, because each entry is compiled on its own.
    """
    if phase in (WHOLE_TICK, READ):
        receive(exchange, ground, dt)
        pile = Pile(tables, host.couplings, ground, host.members, host.workspaces)
        solve_piles(pile, exchange, last, dt)
    if phase in (WHOLE_TICK, SOLVE):
        _solve_islands(tables, host.couplings, ground, first, last, dt)
    elif phase == BEGIN:
        is_awake(tables, host.couplings, ground, first)
        _begin(tables, host.couplings, ground, first, dt)
    elif phase == SUBSTEP:
        substep(tables, ground, first, dt / tables.chassis[first].inputs.substep_count)
    elif phase == END:
        _end(tables, host.couplings, ground, first, dt)
    return _write(tables, host, exchange, ground, last, dt) if phase in (WHOLE_TICK, WRITE) else 0


@kernel
def _solve_islands(
    tables: Tables, couplings: Any, ground: Ground, first: int, last: int, dt: float
) -> None:
    for lead in range(first, last):
        inputs = tables.chassis[lead].inputs
        is_lead = inputs.collision_group != 0 and inputs.train_index == 0
        if not is_lead or couplings[lead].inputs.is_stepped_by_python:
            continue
        if not is_awake(tables, couplings, ground, lead):
            continue
        _begin(tables, couplings, ground, lead, dt)
        for number in range(inputs.substep_count):
            if lead + 1 < last:
                _prefetch_chassis(tables, couplings, lead + 1, number, inputs.substep_count)
            substep(tables, ground, lead, dt / inputs.substep_count)
        _end(tables, couplings, ground, lead, dt)


@kernel
def _prefetch_chassis(tables: Tables, couplings: Any, index: int, part: int, parts: int) -> None:
    """A fleet does not fit in the cache, so the next chassis is loaded while this one is solved."""
    row = tables.chassis[index]
    if part == 0:
        prefetch(row, CHASSIS_BYTES)
        prefetch(couplings[index], COUPLING_BYTES)
    for wheel in range(part, 0 if row.state.is_asleep else row.inputs.wheel_count, parts):
        prefetch(tables.wheels[row.inputs.first_wheel + wheel], WHEEL_BYTES)


@shared_kernel
def _begin(tables: Tables, couplings: Any, ground: Ground, lead: int, dt: float) -> None:
    index = lead
    while index != NO_TRAILER:
        chassis, coupling = chassis_at(tables, index), couplings[index]
        if not coupling.inputs.is_read:
            read_chassis(chassis, coupling, ground, dt)
            coupling.state.pile_acceleration = coupling.state.pile_angular_acceleration = ZERO
        coupling.inputs.is_read = False
        index = chassis.inputs.trailer
    begin_tick(tables, ground, lead, dt)
    index = lead
    while index != NO_TRAILER:
        chassis, coupling = chassis_at(tables, index), couplings[index]
        neighbors = coupling.state.neighbors
        follow_gear(chassis)
        copy_list(chassis.scratch.hull_search.filtered, neighbors.filtered)
        if (
            chassis.scratch.ground_bodies.count + coupling.state.push_count > 0
            or neighbors.has_kinematic
        ):
            take_moving_ground(chassis, coupling, ground, dt)
        index = chassis.inputs.trailer


@shared_kernel
def _end(tables: Tables, couplings: Any, ground: Ground, lead: int, dt: float) -> None:
    end_tick(tables, lead, dt)
    time_rest(tables, couplings, ground, lead, dt)
    index = lead
    while index != NO_TRAILER:
        chassis, inputs, state = (
            chassis_at(tables, index),
            couplings[index].inputs,
            couplings[index].state,
        )
        moving = chassis.scratch.ground_bodies
        if chassis.outputs.has_broken_free:
            inputs.events |= BROKE_FREE
        _note_touches(couplings[index], chassis, ground.bodies[inputs.body])
        state.push_count = list_pushes(state.pushes, chassis, ground, dt) if moving.count else 0
        expire_commands(tables, index)
        index = chassis.inputs.trailer


@kernel
def _note_touches(coupling: Any, chassis: Chassis, body: Body) -> None:
    """Bullet skips a chassis's pairs with fixed ground, unless another body pins it there.

    A unit of a train is never pinned, since Bullet's contacts would work against the hitches.
    """
    inputs, state, has_loose = coupling.inputs, coupling.state, coupling.state.neighbors.has_loose
    is_touching = chassis.outputs.touches.count > 0
    is_pushed = state.is_pinned or inputs.events & STRUCK != 0
    if state.is_pinned != (is_pushed and is_touching and has_loose and not body.is_hitched):
        state.is_pinned = not state.is_pinned
        inputs.events |= NEW_NEIGHBORS
    if inputs.is_listened_to and (is_touching or has_loose):
        inputs.events |= MAY_COLLIDE


@kernel
def _write(
    tables: Tables, host: Host, exchange: Exchange, ground: Ground, count: int, dt: float
) -> int:
    """Hands out velocities, impulses and ruts in row order, whatever the threads did."""
    eventful, has_props = 0, False
    for index in range(count):
        chassis, inputs, state = (
            tables.chassis[index],
            host.couplings[index].inputs,
            host.couplings[index].state,
        )
        if chassis.inputs.collision_group == 0 or chassis.state.is_asleep:
            continue
        body, rigid = (
            ground.bodies[inputs.body],
            RigidBody(chassis.state.state, chassis.inputs.body),
        )
        # A correction after the step would wake a body that Bullet has just put to sleep.
        can_correct = exchange.links[inputs.body].is_driven and not state.may_sleep
        handover = prepare_step(state, rigid, body, can_correct, dt)
        if body.is_dynamic:
            set_velocity(exchange, inputs.body, handover.velocity, handover.angular_velocity)
            set_correction(exchange, inputs.body, handover.correction, handover.spin_correction)
            if handover.needs_pose:
                set_pose(exchange, inputs.body, state.step_position, state.step_rotation)
        if chassis.outputs.is_in_soil and len(tables.ruts) > 1:
            leave_ruts(tables, ground, index, dt)
        has_props |= state.push_count > 0
        if inputs.events != 0:
            host.eventful[eventful] = index
            eventful += 1
    if has_props:
        give_pushes(tables, host.couplings, exchange, ground, count, dt)
    return eventful
