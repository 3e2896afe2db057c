"""Differentials. An open one only shares torque; any other adds a bounded impulse between sides."""

import math

from physics.chassis.parts import Axle, Machine
from physics.core.kernel import kernel
from physics.core.vectors import clamp
from physics.powertrain.parts import LIMITED_SLIP, LOCKED, Differential
from physics.wheel.record import Wheels
from physics.wheel.state import Shaft


@kernel
def _limit(machine: Machine, differential: Differential, torque: float, step: float) -> float:
    is_switched = differential.has_locker and machine.controls.lock_differentials
    if differential.kind_index == LOCKED or is_switched:
        return math.inf
    if differential.kind_index == LIMITED_SLIP:
        return 0.5 * (differential.preload + differential.locking * abs(torque)) * step
    return 0.0


@kernel
def set_lock_limits(machine: Machine, step: float) -> None:
    """Once a tick: how much each differential can move from one side to the other."""
    torque = machine.clutch.torque * machine.gearbox.ratio
    center = _limit(machine, machine.center_differential, torque, step)
    machine.has_locks = machine.has_tracks
    place = machine.first_driven
    while place >= 0:
        axle = machine.axles[place]
        across = _limit(machine, axle.differential, torque * axle.torque_share, step)
        axle.lock_limit = across if axle.left != axle.right else 0.0
        axle.center_limit = center if axle.next_driven >= 0 else 0.0
        axle.lock_impulse = clamp(axle.lock_impulse, -axle.lock_limit, axle.lock_limit)
        axle.center_impulse = clamp(axle.center_impulse, -axle.center_limit, axle.center_limit)
        machine.has_locks = machine.has_locks or axle.lock_limit + axle.center_limit > 0.0
        place = axle.next_driven


@kernel
def _shafts(axle: Axle, wheels: Wheels, first: int) -> tuple[Shaft, Shaft]:
    return wheels[first + axle.left].shaft, wheels[first + axle.right].shaft


@kernel
def _axle_speed(axle: Axle, wheels: Wheels, first: int) -> float:
    left, right = _shafts(axle, wheels, first)
    return 0.5 * axle.size * (left.speed + right.speed)


@kernel
def _axle_mobility(axle: Axle, wheels: Wheels, first: int) -> float:
    left, right = _shafts(axle, wheels, first)
    share = 0.5 if axle.left == axle.right else 0.25
    return share * axle.size * axle.size * (left.mobility + right.mobility)


@kernel
def _turn_axle(axle: Axle, wheels: Wheels, first: int, together: float, apart: float) -> None:
    """Applies one impulse to the axle as a whole, and another from its right wheel to its left."""
    left, right = _shafts(axle, wheels, first)
    left.speed += (0.5 * axle.size * together + apart) * left.mobility
    right.speed += (0.5 * axle.size * together - apart) * right.mobility


@kernel
def resume_locks(machine: Machine, wheels: Wheels, first: int) -> None:
    """Starts from the last substep's impulses."""
    place, from_ahead = machine.first_driven, 0.0
    while place >= 0:
        axle = machine.axles[place]
        _turn_axle(axle, wheels, first, axle.center_impulse - from_ahead, axle.lock_impulse)
        place, from_ahead = axle.next_driven, axle.center_impulse


@kernel
def correct_locks(machine: Machine, wheels: Wheels, first: int) -> float:
    """Returns the greatest change of speed."""
    most, place = 0.0, machine.first_driven
    while place >= 0:
        axle = machine.axles[place]
        place = axle.next_driven
        if axle.center_limit > 0.0:
            most = max(most, _lock_center(axle, machine.axles[place], wheels, first))
        if axle.lock_limit > 0.0:
            most = max(most, _lock_sides(axle, wheels, first))
    return most


@kernel
def _lock_center(axle: Axle, other: Axle, wheels: Wheels, first: int) -> float:
    mobility = _axle_mobility(axle, wheels, first) + _axle_mobility(other, wheels, first)
    behind = _axle_speed(other, wheels, first) - _axle_speed(axle, wheels, first)
    wanted = axle.center_impulse + behind / mobility
    change = clamp(wanted, -axle.center_limit, axle.center_limit) - axle.center_impulse
    axle.center_impulse += change
    _turn_axle(axle, wheels, first, change, 0.0)
    _turn_axle(other, wheels, first, -change, 0.0)
    return abs(change) * mobility


@kernel
def _lock_sides(axle: Axle, wheels: Wheels, first: int) -> float:
    left, right = _shafts(axle, wheels, first)
    mobility = left.mobility + right.mobility
    wanted = axle.lock_impulse + (axle.lock_target - left.speed + right.speed) / mobility
    change = clamp(wanted, -axle.lock_limit, axle.lock_limit) - axle.lock_impulse
    axle.lock_impulse += change
    _turn_axle(axle, wheels, first, 0.0, change)
    return abs(change) * mobility
