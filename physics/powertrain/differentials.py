"""Differentials. An open one only splits torque; any other adds a bounded impulse between sides.

A limited slip's bound is `(preload + locking · torque) / 2`, and a locked one has none.
"""

import math

from physics.core.kernel import kernel
from physics.core.roles import Model, Scratch, State
from physics.core.vectors import clamp
from physics.powertrain.records import LIMITED_SLIP, LOCKED, Axle, Differential, Powertrain
from physics.powertrain.shaft import Shafts


@kernel
def _max_torque(differential: Model[Differential], torque: float, is_locker_on: bool) -> float:
    if differential.kind_index == LOCKED or (differential.has_locker and is_locker_on):
        return math.inf
    if differential.kind_index == LIMITED_SLIP:
        return 0.5 * (differential.preload + differential.locking * abs(torque))
    return 0.0


@kernel
def set_lock(
    state: State[Axle], scratch: Scratch[Axle], target: float, across: float, center: float
) -> None:
    """Bounds an axle's impulses: between its sides, and toward the next driven axle."""
    scratch.lock_target, scratch.lock_limit, scratch.center_limit = target, across, center
    state.lock_impulse = clamp(state.lock_impulse, -across, across)
    state.center_impulse = clamp(state.center_impulse, -center, center)


@kernel
def set_lock_limits(
    model: Model[Powertrain], state: State[Powertrain], scratch: Scratch[Powertrain], step: float
) -> bool:
    """Once a tick. Returns whether any differential resists."""
    torque, is_on = state.clutch.torque * state.gearbox.ratio, scratch.demands.lock_differentials
    between = _max_torque(model.center_differential, torque, is_on) * step
    index, has_locks = model.first_driven, False
    while index >= 0:
        axle = model.axles[index]
        across = _max_torque(axle.differential, torque * axle.torque_split, is_on) * step
        across = across if axle.left != axle.right else 0.0
        center = between if axle.next_driven >= 0 else 0.0
        set_lock(state.axles[index], scratch.axles[index], 0.0, across, center)
        has_locks = has_locks or across + center > 0.0
        index = axle.next_driven
    return has_locks


@kernel
def _axle_speed(axle: Model[Axle], shafts: Shafts) -> float:
    return 0.5 * axle.gearing * (shafts[axle.left].speed + shafts[axle.right].speed)


@kernel
def _axle_inverse_inertia(axle: Model[Axle], shafts: Shafts) -> float:
    both = shafts[axle.left].inverse_inertia + shafts[axle.right].inverse_inertia
    return (0.5 if axle.left == axle.right else 0.25) * axle.gearing * axle.gearing * both


@kernel
def _turn_axle(axle: Model[Axle], shafts: Shafts, together: float, apart: float) -> None:
    """Applies one impulse to the axle as a whole, and another from its right wheel to its left."""
    left, right = shafts[axle.left], shafts[axle.right]
    left.speed += (0.5 * axle.gearing * together + apart) * left.inverse_inertia
    right.speed += (0.5 * axle.gearing * together - apart) * right.inverse_inertia


@kernel
def warm_start_locks(model: Model[Powertrain], state: State[Powertrain], shafts: Shafts) -> None:
    index, from_ahead = model.first_driven, 0.0
    while index >= 0:
        axle, impulses = model.axles[index], state.axles[index]
        _turn_axle(axle, shafts, impulses.center_impulse - from_ahead, impulses.lock_impulse)
        index, from_ahead = axle.next_driven, impulses.center_impulse


@kernel
def solve_locks(
    model: Model[Powertrain], state: State[Powertrain], scratch: Scratch[Powertrain], shafts: Shafts
) -> float:
    """Corrects each impulse once, and returns the greatest change of speed."""
    most, index = 0.0, model.first_driven
    while index >= 0:
        axle, impulses, limits = model.axles[index], state.axles[index], scratch.axles[index]
        index = axle.next_driven
        if limits.center_limit > 0.0:
            other = model.axles[index]
            most = max(most, _lock_center(axle, other, impulses, limits.center_limit, shafts))
        if limits.lock_limit > 0.0:
            most = max(most, _lock_sides(axle, impulses, limits, shafts))
    return most


@kernel
def _lock_center(
    axle: Model[Axle], other: Model[Axle], state: State[Axle], limit: float, shafts: Shafts
) -> float:
    inverse_inertia = _axle_inverse_inertia(axle, shafts) + _axle_inverse_inertia(other, shafts)
    error = _axle_speed(other, shafts) - _axle_speed(axle, shafts)
    change = clamp(state.center_impulse + error / inverse_inertia, -limit, limit)
    change -= state.center_impulse
    state.center_impulse += change
    _turn_axle(axle, shafts, change, 0.0)
    _turn_axle(other, shafts, -change, 0.0)
    return abs(change) * inverse_inertia


@kernel
def _lock_sides(
    axle: Model[Axle], state: State[Axle], scratch: Scratch[Axle], shafts: Shafts
) -> float:
    left, right = shafts[axle.left], shafts[axle.right]
    inverse_inertia = left.inverse_inertia + right.inverse_inertia
    wanted = state.lock_impulse + (scratch.lock_target - left.speed + right.speed) / inverse_inertia
    change = clamp(wanted, -scratch.lock_limit, scratch.lock_limit) - state.lock_impulse
    state.lock_impulse += change
    _turn_axle(axle, shafts, 0.0, change)
    return abs(change) * inverse_inertia
