"""The engine, with its governor and limiter, and the clutch that works itself."""

from physics.chassis.parts import Machine
from physics.core.curves import sample
from physics.core.kernel import kernel
from physics.core.vectors import TINY, clamp
from physics.powertrain.parts import Engine
from physics.wheel.record import ANGULAR_VELOCITY_TO_RPM

PER_RPM = 1 / ANGULAR_VELOCITY_TO_RPM
OVERSPEED = 1.08  # of max_rpm; the clutch stays open rather than drag the engine past this
SLIPPING = 0.001  # of max_rpm: a clutch whose sides differ by more is slipping
SLIP_MARGIN = 1.1  # of the asked torque, that a slipping clutch passes, to close with no jolt
DRAG_MARGIN = 0.4  # of braking_torque, that it passes as well, to pull a free engine down
LEAST_GRIP = 0.02  # of max_torque, on top of that
SYNCED = 0.03  # of max_rpm: near enough to the new gear's speed for the fuel to come back
SYNC_TIME = 0.6  # s after a shift in which an engine that is still too fast gets no fuel
LEAST_BITE = 1.25  # of idle_rpm: where the clutch is fully closed with the throttle shut
CREEP_GAIN = 5.0  # creep torque, as a share of full torque, per unit of throttle
MAX_CREEP = 0.2  # of full torque


@kernel
def read_torque_curve(engine: Engine) -> None:
    engine.full_torque = sample(engine.torque_curve, engine.speed * ANGULAR_VELOCITY_TO_RPM)


@kernel
def creep_share(throttle: float) -> float:
    """The share of full torque that the clutch takes from the idle governor to pull away.

    A light throttle gives less than the engine's own friction, so it cannot raise the engine from
    idle to close the clutch. An automated clutch bites anyway, and the governor adds the fuel.
    """
    return min(CREEP_GAIN * throttle, MAX_CREEP)


@kernel
def run_engine(machine: Machine, input_speed: float, step: float) -> None:
    """Spins the engine as if the clutch were open."""
    engine, gearbox = machine.engine, machine.gearbox
    idle, top = engine.idle_rpm * PER_RPM + engine.idle_raise, engine.max_rpm * PER_RPM
    drag = engine.braking_torque * engine.speed / top
    full = engine.full_torque * gearbox.efficiency
    per_speed = engine.inertia / step
    torque = machine.throttle * (full + drag) - drag
    if gearbox.shift_left > 0.0:  # match the next gear's speed, with a blip on the way down
        torque = (input_speed - engine.speed) * engine.inertia / max(gearbox.shift_left, step)
    elif gearbox.since_shift < gearbox.shift_time + SYNC_TIME and input_speed > LEAST_BITE * idle:
        torque = -drag if engine.speed > input_speed + SYNCED * top else torque
    torque = min(torque, (top - engine.speed) * per_speed + max(machine.clutch.torque, 0.0))
    torque = max(torque, (idle - engine.speed) * per_speed)
    # The governor adds fuel for a steering drive, so steering takes nothing from the throttle.
    engine.torque = clamp(torque + engine.accessory_torque, -drag, full)
    engine.load = (engine.torque + drag) / (full + drag + TINY)
    engine.speed = max(engine.speed + (engine.torque - engine.accessory_torque) / per_speed, 0.0)


@kernel
def clutch_capacity(machine: Machine, input_speed: float, step: float) -> float:
    """The torque that the clutch can pass. It closes as either side rises above idle."""
    engine, clutch = machine.engine, machine.clutch
    idle, top = engine.idle_rpm * PER_RPM + engine.idle_raise, engine.max_rpm * PER_RPM
    is_in_gear = machine.gearbox.shift_left == 0.0 and machine.gearbox.gear != 0
    if not is_in_gear or input_speed > OVERSPEED * top:
        return 0.0
    least = LEAST_BITE * idle
    bite = least + max(clutch.launch_rpm * PER_RPM - least, 0.0) * machine.throttle
    launching = (engine.speed - idle) / (bite - idle)
    rolling = (input_speed - idle) / (least - idle)
    closure = clamp(max(launching, rolling), 0.0, 1.0)
    engaged = clutch.max_torque * (1.0 - machine.controls.clutch)
    capacity = engaged * closure * closure
    grip = LEAST_GRIP * clutch.max_torque
    if input_speed < engine.speed - SLIPPING * top:
        asked = machine.throttle * engine.full_torque * machine.gearbox.efficiency
        capacity = min(capacity, SLIP_MARGIN * asked + DRAG_MARGIN * engine.braking_torque + grip)
    elif input_speed > engine.speed + SLIPPING * top:
        capacity = min(capacity, engine.braking_torque + grip)
    if input_speed < idle:  # never take so much that the engine would fall below idle
        capacity = min(capacity, max(engine.speed - idle, 0.0) * engine.inertia / step)
    return max(capacity, min(_creep_torque(machine, input_speed), engaged))


@kernel
def _creep_torque(machine: Machine, input_speed: float) -> float:
    """Fades out between idle and LEAST_BITE, where the clutch closes by itself."""
    engine = machine.engine
    fade = clamp(
        (LEAST_BITE - input_speed / (engine.idle_rpm * PER_RPM)) / (LEAST_BITE - 1.0), 0.0, 1.0
    )
    return creep_share(machine.throttle) * fade * engine.full_torque * machine.gearbox.efficiency
