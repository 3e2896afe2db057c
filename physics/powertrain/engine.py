"""The engine: a torque curve, drag that grows with speed, an idle governor and a limiter.

    torque = throttle (full + drag) - drag

The governor and the limiter each clip that to the torque which lands on their speed in a substep.
"""

from physics.core.curves import sample
from physics.core.kernel import kernel
from physics.core.roles import Model, Outputs, State
from physics.core.tolerances import TINY
from physics.core.units import ANGULAR_VELOCITY_TO_RPM, RPM_TO_ANGULAR_VELOCITY
from physics.core.vectors import clamp
from physics.powertrain.records import Demands, Engine, Powertrain


@kernel
def full_torque(model: Model[Powertrain], rpm: float) -> float:
    """At full throttle, less the gearbox's losses."""
    return sample(model.engine.torque_curve, rpm) * model.gearbox.efficiency


@kernel
def idle_speed(engine: Model[Engine], demands: Demands) -> float:
    return engine.idle_rpm * RPM_TO_ANGULAR_VELOCITY + demands.idle_raise


@kernel
def drag_torque(engine: Model[Engine], rpm: float) -> float:
    return engine.braking_torque * rpm / engine.max_rpm


@kernel
def run_engine(
    model: Model[Powertrain],
    state: State[Powertrain],
    outputs: Outputs[Engine],
    demands: Demands,
    input_speed: float,
    step: float,
) -> None:
    """Spins the engine as if the clutch were open. `input_speed` is that of the gearbox."""
    engine, gearbox = model.engine, state.gearbox
    speed, full, per_speed = state.engine.speed, outputs.full_torque, engine.inertia / step
    idle, top = idle_speed(engine, demands), engine.max_rpm * RPM_TO_ANGULAR_VELOCITY
    drag = drag_torque(engine, speed * ANGULAR_VELOCITY_TO_RPM)
    torque = demands.throttle * (full + drag) - drag
    if gearbox.shift_left > 0.0:  # match the next gear's speed, with a blip on the way down
        torque = (input_speed - speed) * engine.inertia / max(gearbox.shift_left, step)
    elif gearbox.since_shift < model.gearbox.shift_time + model.gearbox.control.sync_time:
        is_too_fast = speed > input_speed + model.gearbox.control.sync_band * top
        if is_too_fast and input_speed > model.clutch.control.bite * idle:
            torque = -drag
    torque = min(torque, (top - speed) * per_speed + max(state.clutch.torque, 0.0))
    torque = max(torque, (idle - speed) * per_speed)
    # The governor adds fuel for a steering drive, so steering takes nothing from the throttle.
    outputs.torque = clamp(torque + demands.accessory_torque, -drag, full)
    outputs.load = (outputs.torque + drag) / (full + drag + TINY)
    state.engine.speed = max(speed + (outputs.torque - demands.accessory_torque) / per_speed, 0.0)
