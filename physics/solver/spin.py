"""In each substep: the spin of all wheels or belts, with powertrain, brakes and their aids."""

from physics.control.auto_clutch import clutch_capacity
from physics.control.slip_control import control_slip, no_slip_control
from physics.core.kernel import kernel, shared_kernel
from physics.core.units import ANGULAR_VELOCITY_TO_RPM
from physics.powertrain.drivetrain import gearbox_speed, solve_drivetrain
from physics.powertrain.engine import run_engine
from physics.powertrain.shaft import Shaft, Shafts, drive_impulse
from physics.solver.tables import Chassis
from physics.tracks.belts import join_belts, run_belts
from physics.tracks.records import SIDES, Spans
from physics.wheel.record import WheelRows, Wheels, wheel_at
from physics.wheel.spin import brake_torque, prepare_shaft


@shared_kernel
def solve_spins(chassis: Chassis, wheels: Wheels, spans: Spans, step: float) -> None:
    """The unknowns are the wheels' shafts, or on tracks the two belts'."""
    shafts, has_belts = wheels.workspace.shafts, spans.size > 0
    for index in range(wheels.size):
        _prepare(shafts[index], wheel_at(wheels, index), not has_belts, step)
    if has_belts:
        join_belts(shafts, wheels, spans, step)
    count = SIDES if has_belts else wheels.size
    _drive(chassis, shafts, count, step)
    for index in range(count):
        model, _, state, _, _ = wheel_at(wheels, index)
        state.drive_torque = drive_impulse(shafts[index]) / step if model.is_driven else 0.0
    if has_belts:
        radius = wheel_at(wheels, 0).model.wheel.radius
        run_belts(chassis.state.machine.tracks, shafts, wheels.size, radius, step)


@kernel
def _prepare(shaft: Shaft, wheel: WheelRows, turns_alone: bool, step: float) -> None:
    model, controls, state, outputs, scratch = wheel
    brake = brake_torque(wheel)
    no_slip_control(shaft)
    if turns_alone and state.is_grounded:
        aids, drive = model.stability_control, controls.motor_torque + state.drive_torque
        radius, slip = outputs.patch.radius, scratch.allowed_slip
        brake = control_slip(shaft, aids, state.tire, radius, slip, brake, drive, step)
    prepare_shaft(shaft, wheel, brake, step)


@kernel
def _drive(chassis: Chassis, shafts: Shafts, count: int, step: float) -> None:
    model, state, scratch = chassis.model.machine, chassis.state.machine, chassis.scratch.machine
    outputs, capacity = chassis.outputs.machine, 0.0
    if model.engine.is_fitted:
        input_speed = gearbox_speed(shafts, count, state.gearbox.ratio)
        outputs.clutch.slip_rpm = (state.engine.speed - input_speed) * ANGULAR_VELOCITY_TO_RPM
        run_engine(model, state, outputs.engine, scratch.demands, input_speed, step)
        capacity = clutch_capacity(
            model, state, scratch.demands, outputs.engine.full_torque, input_speed, step
        )
    solve_drivetrain(model, state, scratch, shafts, count, outputs.has_locks, capacity, step)
