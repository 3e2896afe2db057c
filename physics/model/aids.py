"""What the driver aids need to know of the vehicle that they are fitted to."""

from collections.abc import Sequence
from statistics import fmean

from physics.core.tolerances import TINY
from physics.core.units import GRAVITY
from physics.model.wheels import hub_top, rest_length
from physics.powertrain.records import Axle
from physics.solver.machine import Machine
from physics.wheel.record import WheelRecord


def fit_aids(machine: Machine, axles: Sequence[Axle], wheels: Sequence[WheelRecord]) -> None:
    loads = [wheel.static_load for wheel in wheels]
    braking = sum(wheel.max_brake_torque / wheel.wheel.radius for wheel in wheels)
    machine.cruise.full_braking = braking / sum(loads) * GRAVITY

    esc, paired = machine.esc, [index for index, axle in enumerate(axles) if axle.track]
    esc.is_available = bool(paired) and not machine.tracks.is_fitted
    if paired:
        esc.front_axle, esc.rear_axle = paired[0], paired[-1]
    half_track = fmean([abs(hub_top(wheel).x) for wheel in wheels], loads)
    height = fmean([w.wheel.radius + rest_length(w) - hub_top(w).z for w in wheels], loads)
    esc.tipping = half_track / max(height, TINY)
