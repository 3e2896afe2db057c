"""The compiled tick of a batch: the solver's own, with no other engine's step after it."""

import numpy as np
from numpy.typing import NDArray

from physics.core.kernel import entry, kernel, prefetch, shared_kernel
from physics.ground.layout import Ground
from physics.solver.chassis import NO_TRAILER
from physics.solver.commands import expire_commands, follow_gear
from physics.solver.substep import substep
from physics.solver.tables import CHASSIS_BYTES, WHEEL_BYTES, Tables, chassis_at
from physics.solver.tick import begin_tick, end_tick


@entry
def run_members(
    tables: Tables,
    ground: Ground,
    collided: NDArray[np.bool_],
    first: int,
    last: int,
    ticks: int,
    dt: float,
) -> None:
    """Members never meet, so each runs all its ticks while its rows are in the cache."""
    units = len(tables.workspaces)
    for member in range(first, last):
        lead = member * units
        substeps = tables.chassis[lead].inputs.substep_count
        for tick in range(ticks):
            _begin(tables, ground, lead, dt)
            for number in range(substeps):
                if tick == ticks - 1 and member + 1 < last:
                    _prefetch_chassis(tables, lead + units, number, substeps)
                substep(tables, ground, lead, dt / substeps)
            if _end(tables, lead, dt):
                collided[member] = True


@kernel
def _prefetch_chassis(tables: Tables, index: int, part: int, parts: int) -> None:
    row = tables.chassis[index]
    if part == 0:
        prefetch(row, CHASSIS_BYTES)
    for wheel in range(part, row.inputs.wheel_count, parts):
        prefetch(tables.wheels[row.inputs.first_wheel + wheel], WHEEL_BYTES)


@shared_kernel
def _begin(tables: Tables, ground: Ground, lead: int, dt: float) -> None:
    for index in range(lead, lead + len(tables.workspaces)):
        tables.chassis[index].outputs.touches.count = 0
    begin_tick(tables, ground, lead, dt)


@shared_kernel
def _end(tables: Tables, lead: int, dt: float) -> bool:
    """Returns whether any body of the train has pressed on the ground."""
    end_tick(tables, lead, dt)
    index, has_touched = lead, False
    while index != NO_TRAILER:
        chassis = chassis_at(tables, index)
        follow_gear(chassis)
        expire_commands(tables, index)
        has_touched |= chassis.outputs.touches.count > 0
        index = chassis.inputs.trailer
    return has_touched
