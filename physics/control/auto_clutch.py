"""The clutch's controller, which sets how much torque the clutch may pass in each substep."""

from physics.core.kernel import kernel
from physics.core.roles import Model, State
from physics.core.tolerances import CLUTCH_SLIP
from physics.core.units import RPM_TO_ANGULAR_VELOCITY
from physics.core.vectors import clamp
from physics.powertrain.engine import idle_speed
from physics.powertrain.records import ClutchControl, Demands, Powertrain


@kernel
def creep_fraction(control: Model[ClutchControl], throttle: float) -> float:
    """The fraction of full torque that the clutch takes from the idle governor to pull away.

    A light throttle gives less than the engine's own friction, so it cannot raise the engine from
    idle to close the clutch. An automated clutch bites anyway, and the governor adds the fuel.
    """
    return min(control.creep_gain * throttle, control.max_creep)


@kernel
def clutch_capacity(
    model: Model[Powertrain],
    state: State[Powertrain],
    demands: Demands,
    full: float,
    input_speed: float,
    step: float,
) -> float:
    """The clutch closes as either side rises above idle, and is open during a shift.

    While it slips, it passes only a little more than the engine is asked for, so that it closes
    with no jolt. `full` is the engine's full torque.
    """
    engine, clutch, control = model.engine, model.clutch, model.clutch.control
    speed = state.engine.speed
    idle, top = idle_speed(engine, demands), engine.max_rpm * RPM_TO_ANGULAR_VELOCITY
    is_in_gear = state.gearbox.shift_left == 0.0 and state.gearbox.gear != 0
    if not is_in_gear or input_speed > control.overspeed * top:
        return 0.0
    bite = control.bite * idle
    launch = bite + max(clutch.launch_rpm * RPM_TO_ANGULAR_VELOCITY - bite, 0.0) * demands.throttle
    launching, rolling = (speed - idle) / (launch - idle), (input_speed - idle) / (bite - idle)
    closure = clamp(max(launching, rolling), 0.0, 1.0)
    engaged = clutch.max_torque * (1.0 - demands.clutch)
    capacity, least = engaged * closure * closure, control.min_capacity * clutch.max_torque
    if input_speed < speed - CLUTCH_SLIP * top:
        asked = control.slip_margin * demands.throttle * full
        capacity = min(capacity, asked + control.drag_margin * engine.braking_torque + least)
    elif input_speed > speed + CLUTCH_SLIP * top:
        capacity = min(capacity, engine.braking_torque + least)
    if input_speed < idle:  # never take so much that the engine would fall below idle
        capacity = min(capacity, max(speed - idle, 0.0) * engine.inertia / step)
    # Creep fades out between idle and the bite, where the clutch closes by itself.
    idling = input_speed / (engine.idle_rpm * RPM_TO_ANGULAR_VELOCITY)
    fade = clamp((control.bite - idling) / (control.bite - 1.0), 0.0, 1.0)
    return max(capacity, min(creep_fraction(control, demands.throttle) * fade * full, engaged))
