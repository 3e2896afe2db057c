"""The kernels that decide when an island may sleep, and when it must wake."""

from typing import Any

from physics.bullet.coupling import WOKE, Coupling
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import State
from physics.core.tolerances import TIME_TO_SLEEP
from physics.ground.bvh import is_disturbed_near
from physics.ground.layout import Ground
from physics.solver.chassis import NO_TRAILER
from physics.solver.commands import has_new_commands
from physics.solver.rest import is_at_rest
from physics.solver.tables import Chassis, Tables
from physics.wheel.record import Wheels


@kernel
def time_rest(
    coupling: State[Coupling], chassis: Chassis, wheels: Wheels, can_sleep: bool, dt: float
) -> bool:
    """Counts the time at rest. Returns whether `may_sleep` has changed."""
    is_allowed = can_sleep and chassis.model.can_sleep and not coupling.must_wake
    coupling.rest_time = (
        coupling.rest_time + dt if is_allowed and is_at_rest(chassis, wheels) else 0.0
    )
    before = coupling.may_sleep
    coupling.may_sleep, coupling.must_wake = coupling.rest_time >= TIME_TO_SLEEP, False
    return bool(coupling.may_sleep != before)


@shared_kernel
def _must_wake(tables: Tables, couplings: Any, ground: Ground, index: int) -> bool:
    chassis, body = tables.chassis[index], ground.bodies[couplings[index].inputs.body]
    low, high = chassis.state.reach_min, chassis.state.reach_max
    must_wake: bool = couplings[index].state.must_wake or body.is_active or body.is_disturbed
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
        state.rest_time = 0.0
        couplings[index].inputs.events |= WOKE
        index = tables.chassis[index].inputs.trailer
    return has_waker
