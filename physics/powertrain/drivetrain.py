"""Solves every spin of a group together: engine, clutch, differentials, brakes and tires."""

from physics.chassis.parts import Machine
from physics.core.kernel import kernel
from physics.core.vectors import clamp
from physics.powertrain.differentials import correct_locks, resume_locks
from physics.powertrain.engine import clutch_capacity, run_engine
from physics.wheel.record import ANGULAR_VELOCITY_TO_RPM, Wheels
from physics.wheel.spin import resist, resume_resisting

MAX_ITERATIONS = 16  # one is usual; more are needed only as a brake or a lock changes state
TOLERANCE = 1e-3  # rad/s


@kernel
def _slip_clutch(machine: Machine, wheels: Wheels, first: int, last: int, limit: float) -> None:
    """The impulse that brings engine and gearbox to one speed, as far as the clutch can pass it.

    Through open differentials the gearbox turns at the wheels' speeds weighted by their shares of
    the torque, since the power in equals the power out.
    """
    engine, clutch, ratio = machine.engine, machine.clutch, machine.gearbox.ratio
    speed, mobility = 0.0, 0.0
    for row in range(first, last):
        shaft = wheels[row].shaft
        speed += shaft.drive_share * shaft.speed
        mobility += shaft.drive_share * shaft.drive_share * shaft.mobility
    mobility = ratio * ratio * mobility + 1.0 / engine.inertia
    wanted = clutch.impulse + (engine.speed - ratio * speed) / mobility
    change = clamp(wanted, -limit, limit) - clutch.impulse
    clutch.impulse += change
    engine.speed -= change / engine.inertia
    for row in range(first, last):
        shaft = wheels[row].shaft
        shaft.speed += change * ratio * shaft.drive_share * shaft.mobility


@kernel
def solve_spins(machine: Machine, wheels: Wheels, first: int, last: int, step: float) -> None:
    input_speed, limit = 0.0, 0.0
    for row in range(first, last):
        resume_resisting(wheels[row].shaft)
        input_speed += wheels[row].shaft.drive_share * wheels[row].angular_velocity
    if machine.has_engine:
        input_speed *= machine.gearbox.ratio
        machine.clutch.slip_rpm = (machine.engine.speed - input_speed) * ANGULAR_VELOCITY_TO_RPM
        run_engine(machine, input_speed, step)
        limit = clutch_capacity(machine, input_speed, step) * step
        machine.clutch.impulse = 0.0
    if machine.has_locks:
        resume_locks(machine, wheels, first)
    for _ in range(MAX_ITERATIONS):
        if limit > 0.0:
            _slip_clutch(machine, wheels, first, last, limit)
        change = correct_locks(machine, wheels, first) if machine.has_locks else 0.0
        for row in range(first, last):
            change = max(change, resist(wheels[row].shaft))
        if change < TOLERANCE:
            break
    machine.clutch.torque = machine.clutch.impulse / step


@kernel
def report_drive(wheels: Wheels, first: int, last: int, step: float) -> None:
    """What changed a driven wheel's speed, other than its tire and brakes, was the powertrain."""
    for row in range(first, last):
        wheel, shaft = wheels[row], wheels[row].shaft
        if wheel.is_driven:
            impulse = (shaft.speed - shaft.free_speed) / shaft.mobility
            drive = (impulse - shaft.drag_impulse - shaft.assist_impulse) / step
            wheel.motor_torque = wheel.reported_torque = wheel.own_torque + drive
