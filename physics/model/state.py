"""Brings State in line with a new Model, and sets it for a vehicle that is already rolling."""

from collections.abc import Sequence

from physics.body.rigid import Motion, world_point
from physics.control.automatic import Automatic, best_gear
from physics.control.commands import DriverControls
from physics.core.kernel import kernel
from physics.core.roles import Controls, Model, Outputs, State
from physics.core.tolerances import MAX_SPIN
from physics.core.units import RPM_TO_ANGULAR_VELOCITY
from physics.core.vectors import clamp, to_world
from physics.model.wheels import hub_top, resting_deflection
from physics.powertrain.gearbox import overall_ratio
from physics.solver.machine import Machine
from physics.tire.records import NO_SURFACE, Tire
from physics.tracks.records import Span
from physics.wheel.record import NOT_ALIGNED, WheelRecord

NOT_APPLIED = 2.0  # no steer command is at this, so the next tick sets the wheels' angles again


def follow_model(machine: Machine, wheels: Sequence[WheelRecord], spans: Sequence[Span]) -> None:
    """Drops the state that was worked out from the settings as they were."""
    for wheel in wheels:
        follow_wheel(wheel, wheel)
    forget_grip((), spans)
    follow_machine(machine, machine)


@kernel
def follow_wheel(model: Model[WheelRecord], state: State[WheelRecord]) -> None:
    alignment = state.alignment
    alignment.top, alignment.steer, alignment.axle_tilt = hub_top(model), NOT_ALIGNED, 0.0
    if state.is_grounded:  # the top of the strut may have moved, and the tire stays down
        state.strut.is_seated = False
    elif not state.strut.is_seated:
        state.tire_deflection = resting_deflection(model)
    forget_tire_grip(state.tire)


@kernel
def follow_machine(model: Model[Machine], state: State[Machine]) -> None:
    engine = state.engine
    engine.speed = max(engine.speed, model.engine.idle_rpm * RPM_TO_ANGULAR_VELOCITY)
    if state.steering.applied:
        state.steering.applied = NOT_APPLIED


def forget_grip(wheels: Sequence[WheelRecord], spans: Sequence[Span]) -> None:
    for tire in (*(wheel.tire for wheel in wheels), *(span.tire for span in spans)):
        forget_tire_grip(tire)


@kernel
def forget_tire_grip(state: State[Tire]) -> None:
    state.grip.surface = NO_SURFACE


def start_rolling(machine: Machine, wheels: Sequence[WheelRecord], speed: float) -> None:
    """Spins the wheels for this forward speed, with the gear and the engine speed to match."""
    for wheel in wheels:
        roll_wheel(wheel, wheel, speed)
    roll_machine(machine, machine, machine.controls, machine.train_mass, speed)


@kernel
def roll_wheel(model: Model[WheelRecord], state: State[WheelRecord], speed: float) -> None:
    state.angular_velocity = clamp(speed / model.wheel.radius, -MAX_SPIN, MAX_SPIN)
    state.tire.longitudinal_speed = speed


@kernel
def roll_machine(
    model: Model[Machine],
    state: State[Machine],
    controls: Controls[DriverControls],
    train_mass: float,
    speed: float,
) -> None:
    if model.tracks.is_fitted:
        state.tracks.left_speed = state.tracks.right_speed = speed
    if not (model.engine.is_fitted and speed != 0.0):
        return
    gearbox, engine = state.gearbox, state.engine
    gearbox.control.road_speed = gearbox.control.tread_speed = speed
    controls.reverse = speed < 0
    automatic = Automatic(model, gearbox, controls, train_mass, controls.throttle, controls.brake)
    gear = best_gear(automatic, 1)
    if not (controls.reverse or model.gearbox.automatic):
        controls.gear = gear
    gearbox.gear = 0 if controls.neutral else -1 if controls.reverse else gear
    gearbox.ratio = overall_ratio(model.gearbox, gearbox.gear, controls.low_range)
    matched = speed / model.driven_radius * gearbox.ratio
    engine.speed = clamp(matched, engine.speed, model.engine.max_rpm * RPM_TO_ANGULAR_VELOCITY)


@kernel
def pose_wheel(
    model: Model[WheelRecord],
    state: State[WheelRecord],
    outputs: Outputs[WheelRecord],
    body: State[Motion],
) -> None:
    """Sets the readings of where a wheel is, for use before the next tick."""
    hub = state.alignment.top - model.strut.up * state.spring.length
    outputs.wheel_world_position = world_point(body, hub)
    outputs.up = to_world(body.rotation, model.strut.up)
    outputs.wheel_right = to_world(body.rotation, state.alignment.axle)
