"""Upkeep of the Controls table, which a host does around the tick. The solver only reads it."""

from physics.core.kernel import kernel
from physics.solver.controls import driver_of
from physics.solver.tables import Chassis, Tables
from physics.wheel.fields import NOT_OVERRIDDEN


@kernel
def follow_gear(chassis: Chassis) -> None:
    """Moves the lever with the automatic, so that a switch to manual keeps the gear."""
    machine = chassis.model.machine
    if machine.engine.is_fitted and machine.gearbox.automatic:
        driver_of(chassis).gear = chassis.state.machine.gearbox.gear


@kernel
def expire_commands(tables: Tables, index: int) -> None:
    """Ends the commands that last one tick, and notes that all others have been seen."""
    chassis = tables.chassis[index]
    chassis.is_touched, first = False, chassis.inputs.first_wheel
    for row in range(first, first + chassis.inputs.wheel_count):
        controls, tables.wheels[row].is_touched = tables.wheels[row].controls, False
        controls.runtime_spring_rate = controls.runtime_damper_rate = NOT_OVERRIDDEN
        controls.runtime_suspension_travel, controls.runtime_extra_downforce = NOT_OVERRIDDEN, 0.0


@kernel
def has_new_commands(tables: Tables, index: int) -> bool:
    """Whether the user has changed any control of a chassis or its wheels since its last tick."""
    chassis = tables.chassis[index]
    is_touched: bool = chassis.is_touched
    for wheel in range(chassis.inputs.wheel_count):
        is_touched |= tables.wheels[chassis.inputs.first_wheel + wheel].is_touched
    return is_touched
