"""The compiled part of a tick: all between reading Bullet's bodies and writing them back."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.bullet.coupling import (
    BROKE_FREE,
    CAME_TO_REST,
    STRUCK,
    WOKE,
    prepare_velocity,
    read_body,
)
from physics.bullet.mirror.exchange import Exchange, add_impulse, receive, set_velocity
from physics.bullet.props import predict_props, settle_props
from physics.bullet.waking import is_awake, time_rest
from physics.core.kernel import entry, kernel, prefetch, shared_kernel
from physics.core.vectors import ZERO
from physics.ground.layout import Ground
from physics.solver.chassis import NO_TRAILER, ChassisRecord
from physics.solver.commands import expire_commands, follow_gear
from physics.solver.substep import substep
from physics.solver.tables import Tables, body_of, chassis_at, wheels_of
from physics.solver.tick import begin_tick, end_tick
from physics.wheel.record import WheelRecord

WHOLE_TICK, READ, SOLVE, WRITE, BEGIN, SUBSTEP, END = range(7)
"""What one call of `run` does. READ, SOLVE and WRITE make up a whole tick, and only SOLVE may be
split among threads. It skips islands with substep callbacks, which take BEGIN, SUBSTEP and END."""

CHASSIS_BYTES, WHEEL_BYTES = ChassisRecord._layout.row.itemsize, WheelRecord._layout.row.itemsize
COUPLING_BYTES = 256  # all but its props


class Host(NamedTuple):
    couplings: Any
    eventful: NDArray[np.int64]  # the rows that have events for Python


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
    if phase in (WHOLE_TICK, SOLVE):
        _solve_islands(tables, host.couplings, ground, first, last, dt)
    elif phase == BEGIN:
        is_awake(tables, host.couplings, ground, first)
        _begin(tables, host.couplings, ground, first, dt)
    elif phase == SUBSTEP:
        substep(tables, ground, first, dt / tables.chassis[first].inputs.substep_count)
    elif phase == END:
        _end(tables, host.couplings, ground, first, dt)
    return _write(tables, host, exchange, ground, last) if phase in (WHOLE_TICK, WRITE) else 0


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
        body = ground.bodies[coupling.inputs.body]
        if read_body(coupling.state, chassis, body, dt):
            coupling.inputs.events |= STRUCK
        if body.is_dynamic and not body.is_active:
            coupling.inputs.events |= WOKE
        index = chassis.inputs.trailer
    begin_tick(tables, ground, lead, dt)
    index = lead
    while index != NO_TRAILER:
        chassis, state = chassis_at(tables, index), couplings[index].state
        follow_gear(chassis)
        if chassis.scratch.ground_bodies.count > 0:
            predict_props(
                state.props, state.prop_count, chassis.scratch.ground_bodies, ground.bodies, dt
            )
        index = chassis.inputs.trailer


@shared_kernel
def _end(tables: Tables, couplings: Any, ground: Ground, lead: int, dt: float) -> None:
    end_tick(tables, lead, dt)
    index = lead
    while index != NO_TRAILER:
        chassis, inputs, state = (
            chassis_at(tables, index),
            couplings[index].inputs,
            couplings[index].state,
        )
        wheels, body, moving = (
            wheels_of(tables, chassis.inputs),
            body_of(chassis),
            chassis.scratch.ground_bodies,
        )
        can_sleep = ground.bodies[inputs.body].can_sleep and not inputs.is_stepped_by_python
        if time_rest(state, chassis, wheels, can_sleep, dt):
            inputs.events |= CAME_TO_REST if state.may_sleep else WOKE
        if chassis.outputs.has_broken_free:
            inputs.events |= BROKE_FREE
        prepare_velocity(state, body, dt)
        state.prop_count = (
            settle_props(state.props, body, moving, ground.bodies, dt) if moving.count else 0
        )
        expire_commands(tables, index)
        index = chassis.inputs.trailer


@kernel
def _write(tables: Tables, host: Host, exchange: Exchange, ground: Ground, count: int) -> int:
    """Hands out velocities and impulses in row order, whatever the threads did."""
    eventful = 0
    for index in range(count):
        chassis, inputs, state = (
            tables.chassis[index],
            host.couplings[index].inputs,
            host.couplings[index].state,
        )
        if chassis.inputs.collision_group == 0 or chassis.state.is_asleep:
            continue
        if ground.bodies[inputs.body].is_dynamic:
            set_velocity(
                exchange, inputs.body, state.written_velocity, state.written_angular_velocity
            )
        for number in range(state.prop_count):
            prop = state.props[number]
            if prop.impulse != ZERO or prop.angular_impulse != ZERO:
                add_impulse(exchange, prop.body, prop.impulse, prop.angular_impulse)
        if inputs.events != 0:
            host.eventful[eventful] = index
            eventful += 1
    return eventful
