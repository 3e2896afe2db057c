"""The tick: everything between reading Bullet's bodies and writing their velocities back."""

from physics.chassis.body import hand_over, learn_outside_load, take_motion
from physics.chassis.parts import Axle, Machine
from physics.chassis.record import STIRRED, STRUCK, Chassis
from physics.chassis.supports import repay_supports
from physics.core.kernel import CACHE_LINE, entry, kernel, prefetch, shared_kernel
from physics.core.vectors import norm
from physics.ground.bodies import set_velocity, update
from physics.ground.layout import Ground
from physics.ground.probe import Feature, Probe
from physics.solver.casting import cast_wheels
from physics.solver.controls import work_controls
from physics.solver.rest import (
    has_reason_to_wake,
    measure_drift,
    update_hold,
    update_stillness,
    wake,
)
from physics.solver.substep import substep
from physics.solver.tables import Tables
from physics.wheel.alignment import tire_in_world
from physics.wheel.contact import nearest_touches, rest_hub
from physics.wheel.damage import take_damage
from physics.wheel.parts import Spring
from physics.wheel.record import WheelRecord
from physics.wheel.spin import report_assists
from physics.wheel.suspension import drop_overrides, report_spring_rate

NOTICE, BEGIN, ALL_SUBSTEPS, ONE_SUBSTEP, END, REACT, BY_PYTHON = (1 << bit for bit in range(7))
"""Stages of a tick. NOTICE and REACT touch every body, so they run on one thread.

With BY_PYTHON a call runs the islands that have substep callbacks, and otherwise the rest.
"""
SOLVE = BEGIN | ALL_SUBSTEPS | END
WHOLE_TICK = NOTICE | SOLVE | REACT

BLOW_SPEED = 0.1  # m/s that Bullet has added in a tick, beyond what was expected of it

BUSY_GROUP_BYTES = Chassis.machine.offset + Machine.axles.offset + 2 * Axle.dtype.itemsize
BUSY_WHEEL_BYTES = WheelRecord.spring.offset + Spring.force_curve.offset + CACHE_LINE
BUSY_PROBE_BYTES = Probe.features.offset + Feature.dtype.itemsize
"""The start of each row, which every tick touches."""


@entry
def run(tables: Tables, ground: Ground, stages: int, first: int, last: int, dt: float) -> int:
    """Runs `stages` for the islands led by groups `first` to `last`. Returns the event count."""
    if stages & NOTICE:
        update(ground, dt)
    for index in range(first, last if stages & (SOLVE | ONE_SUBSTEP) else first):
        lead = tables.groups[index]
        if not lead.leads_island or lead.is_stepped_by_python != (stages & BY_PYTHON != 0):
            continue
        if stages & BEGIN and _is_awake(tables, ground, index):
            _begin(tables, ground, index, dt)
        if lead.is_asleep:
            continue
        count = lead.substep_count if stages & ALL_SUBSTEPS else int(stages & ONE_SUBSTEP != 0)
        for done in range(count):
            if index + 1 < last:
                _fetch_ahead(tables, tables.groups[index + 1], done, count)
            substep(tables, ground, index, dt / lead.substep_count)
        if stages & END:
            _end(tables, ground, index, dt)
    return _react(tables, ground, first, last, dt) if stages & REACT else 0


@kernel
def _fetch_ahead(tables: Tables, group: Chassis, part: int, parts: int) -> None:
    """A fleet does not fit in the cache, so the next group is loaded while this one is solved."""
    if part == 0:
        prefetch(group, BUSY_GROUP_BYTES)
    for place in range(part, 0 if group.is_asleep else group.wheel_count, parts):
        wheel = tables.wheels[group.first_wheel + place]
        prefetch(wheel, BUSY_WHEEL_BYTES)
        prefetch(wheel.probe, BUSY_PROBE_BYTES)


@kernel
def _is_awake(tables: Tables, ground: Ground, lead: int) -> bool:
    """An island wakes as one."""
    index, is_awake, has_sleeper = lead, False, False
    while index >= 0:
        group = tables.groups[index]
        has_sleeper = has_sleeper or group.is_asleep
        is_awake = (
            is_awake or not group.is_asleep or has_reason_to_wake(group, tables.wheels, ground)
        )
        index = group.trailer
    index = lead if is_awake and has_sleeper else -1
    while index >= 0:
        wake(tables.groups[index])
        index = tables.groups[index].trailer
    return is_awake


@shared_kernel
def _begin(tables: Tables, ground: Ground, lead: int, dt: float) -> None:
    index, driver = lead, tables.groups[lead]
    while index >= 0:
        group = tables.groups[index]
        group.substep_count = driver.substep_count
        _read_body(group, ground, dt)
        if group.machine.is_fitted:
            work_controls(group, tables.wheels, driver.machine.controls, dt)
        cast_wheels(group, tables.wheels, ground, dt)
        index = group.trailer


@kernel
def _read_body(group: Chassis, ground: Ground, dt: float) -> None:
    state, body = group.state, ground.bodies[group.body]
    measure_drift(group, body, dt)
    if group.has_history and norm(body.velocity - state.velocity) > BLOW_SPEED:
        group.events |= STRUCK
    take_motion(state, body)
    if group.has_history:
        learn_outside_load(state, dt)
    if not body.is_active and body.is_dynamic:
        group.events |= STIRRED
    group.start_position, group.start_velocity, group.elapsed = state.position, state.velocity, 0.0


@shared_kernel
def _end(tables: Tables, ground: Ground, lead: int, dt: float) -> None:
    index = lead
    while index >= 0:
        group, wheels = tables.groups[index], tables.wheels
        for row in range(group.first_wheel, group.first_wheel + group.wheel_count):
            _finish_wheel(group, wheels[row], dt / group.substep_count)
        update_hold(group, wheels)
        may_sleep = group.can_sleep and ground.bodies[group.body].can_sleep and not group.must_wake
        update_stillness(group, wheels, may_sleep and not group.is_stepped_by_python, dt)
        hand_over(group.state, dt)
        group.has_history, group.must_wake = True, False
        index = group.trailer


@kernel
def _finish_wheel(group: Chassis, wheel: WheelRecord, step: float) -> None:
    """Brings the hub up to the tick's last pose, and closes the tick's books."""
    tire = tire_in_world(wheel, group.state)
    rest_hub(wheel, tire, nearest_touches(wheel, tire, group.elapsed)[0].length)
    if abs(wheel.angular_position) >= 360.0:
        wheel.angular_position %= 360.0
    report_assists(wheel, step)
    report_spring_rate(wheel, group.max_stiffness)
    take_damage(wheel)
    drop_overrides(wheel)


@kernel
def _react(tables: Tables, ground: Ground, first: int, last: int, dt: float) -> int:
    """Hands out velocities and then impulses, in row order whatever the threads did."""
    count, has_supports = 0, False
    for index in range(first, last):
        group = tables.groups[index]
        if group.team != 0 and not group.is_asleep:
            state = group.state
            if ground.bodies[group.body].is_dynamic:
                set_velocity(
                    ground, group.body, state.handed_velocity, state.handed_angular_velocity
                )
            has_supports = has_supports or group.support_count > 0
            if group.events != 0:
                tables.eventful[count] = index
                count += 1
    for index in range(first, last if has_supports else first):
        if not tables.groups[index].is_asleep:
            repay_supports(tables.groups[index], ground, dt)
    return count
