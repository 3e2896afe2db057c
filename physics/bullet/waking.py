"""The kernels that decide when an island may sleep, and when it must wake."""

from typing import Any

from physics.bullet.coupling import CAME_TO_REST, WOKE
from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import TIME_TO_SLEEP
from physics.ground.bvh import is_disturbed_near
from physics.ground.layout import Ground
from physics.solver.chassis import NO_TRAILER
from physics.solver.commands import has_new_commands
from physics.solver.rest import is_at_rest
from physics.solver.tables import Tables, chassis_at, wheels_of


@kernel
def time_rest(tables: Tables, couplings: Any, ground: Ground, lead: int, dt: float) -> None:
    """Counts the time for which a whole island has been at rest, and lets it sleep as one."""
    index, is_resting = lead, not couplings[lead].inputs.is_stepped_by_python
    while index != NO_TRAILER and is_resting:
        chassis, coupling = chassis_at(tables, index), couplings[index]
        can_sleep = chassis.model.can_sleep and ground.bodies[coupling.inputs.body].can_sleep
        is_resting = can_sleep and not coupling.state.must_wake
        is_resting = is_resting and is_at_rest(chassis, wheels_of(tables, chassis.inputs))
        index = chassis.inputs.trailer
    index, rest_time = lead, couplings[lead].state.rest_time + dt if is_resting else 0.0
    while index != NO_TRAILER:
        inputs, state = couplings[index].inputs, couplings[index].state
        if state.may_sleep != (rest_time >= TIME_TO_SLEEP):
            state.may_sleep = not state.may_sleep
            inputs.events |= CAME_TO_REST if state.may_sleep else WOKE
        state.rest_time, state.must_wake = rest_time, False
        index = tables.chassis[index].inputs.trailer


@shared_kernel
def _must_wake(tables: Tables, couplings: Any, ground: Ground, index: int) -> bool:
    chassis, body = tables.chassis[index], ground.bodies[couplings[index].inputs.body]
    state = couplings[index].state
    low, high = state.reach_min, state.reach_max
    must_wake: bool = state.must_wake or body.is_active or body.is_disturbed
    return (
        must_wake
        or has_new_commands(tables, index)
        or is_disturbed_near(ground, low, high, chassis.inputs.collision_group)
    )


@kernel
def is_awake(tables: Tables, couplings: Any, ground: Ground, lead: int) -> bool:
    """Wakes the whole island if any of it is awake, or has a reason to be."""
    index, has_waker, has_sleeper = lead, False, False
    while index != NO_TRAILER:
        is_asleep = tables.chassis[index].state.is_asleep
        has_sleeper = has_sleeper or is_asleep
        has_waker = has_waker or not is_asleep or _must_wake(tables, couplings, ground, index)
        index = tables.chassis[index].inputs.trailer
    index = lead if has_waker and has_sleeper else NO_TRAILER
    while index != NO_TRAILER:
        state = couplings[index].state
        tables.chassis[index].state.is_asleep = state.may_sleep = state.has_history = False
        state.rest_time, state.push_count = 0.0, 0
        couplings[index].inputs.events |= WOKE
        index = tables.chassis[index].inputs.trailer
    return has_waker
