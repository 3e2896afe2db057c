"""Differentials. An open one only shares torque; any other adds a bounded impulse between sides."""

import math

from physics.chassis.parts import Axle, Machine
from physics.core.kernel import kernel
from physics.core.vectors import clamp
from physics.powertrain.parts import LIMITED_SLIP, LOCKED, Differential
from physics.wheel.record import Shaft, Wheels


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
def _turn_axle(axle: Axle, left: Shaft, right: Shaft, impulse: float) -> None:
    left.speed += 0.5 * axle.size * impulse * left.mobility
    right.speed += 0.5 * axle.size * impulse * right.mobility


@kernel
def _axle_mobility(axle: Axle, left: Shaft, right: Shaft) -> float:
    share = 0.5 if axle.left == axle.right else 0.25
    return share * axle.size * axle.size * (left.mobility + right.mobility)


@kernel
def solve_locks(machine: Machine, wheels: Wheels, first: int, is_resuming: bool) -> float:
    """Applies the last impulses again, or corrects them. Returns the greatest change of speed."""
    most, place = 0.0, machine.first_driven
    while place >= 0:
        axle = machine.axles[place]
        left, right = wheels[first + axle.left].shaft, wheels[first + axle.right].shaft
        place = axle.next_driven
        if axle.center_limit > 0.0:
            other = machine.axles[place]
            far_left, far_right = (
                wheels[first + other.left].shaft,
                wheels[first + other.right].shaft,
            )
            mobility = _axle_mobility(axle, left, right) + _axle_mobility(
                other, far_left, far_right
            )
            change = axle.center_impulse
            if not is_resuming:
                behind = other.size * (far_left.speed + far_right.speed)
                behind -= axle.size * (left.speed + right.speed)
                wanted = axle.center_impulse + 0.5 * behind / mobility
                change = clamp(wanted, -axle.center_limit, axle.center_limit) - axle.center_impulse
                axle.center_impulse += change
            _turn_axle(axle, left, right, change)
            _turn_axle(other, far_left, far_right, -change)
            most = max(most, abs(change) * mobility)
        if axle.lock_limit > 0.0:
            mobility, change = left.mobility + right.mobility, axle.lock_impulse
            if not is_resuming:
                wanted = change + (axle.lock_target - left.speed + right.speed) / mobility
                change = clamp(wanted, -axle.lock_limit, axle.lock_limit) - axle.lock_impulse
                axle.lock_impulse += change
            left.speed += change * left.mobility
            right.speed -= change * right.mobility
            most = max(most, abs(change) * mobility)
    return most
