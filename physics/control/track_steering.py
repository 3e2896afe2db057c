"""A tracked vehicle's steering drive, which holds the belts at a difference in speed."""

from physics.control.auto_clutch import creep_fraction
from physics.control.commands import DriverControls
from physics.core.kernel import kernel
from physics.core.roles import Controls, Model, Scratch, State
from physics.core.tolerances import MIN_TURNING_RATE
from physics.core.units import RPM_TO_ANGULAR_VELOCITY
from physics.powertrain.differentials import set_lock
from physics.powertrain.records import Demands, Powertrain
from physics.tracks.records import Tracks


@kernel
def override_throttle(demands: Demands) -> None:
    """The brakes shut the throttle, since a low gear would drive the belts through them."""
    demands.throttle = min(demands.throttle, 1.0 - max(demands.brake, demands.handbrake))


@kernel
def _belt_speed_change(
    tracks: Model[Tracks], belts: State[Tracks], steer: float, road_speed: float, braking: float
) -> float:
    """The brakes take away the power to pivot: both belts then run one way, and stop together."""
    fade = 1.0 + abs(road_speed) / (tracks.control.fade * tracks.pivot_speed)
    mean_speed = 0.5 * abs(belts.left_speed + belts.right_speed)
    most = (1.0 - braking) * tracks.pivot_speed + tracks.control.braked_steering * mean_speed
    return steer * min(tracks.pivot_speed / fade, most)


@kernel
def steer_tracks(
    tracks: Model[Tracks],
    belts: State[Tracks],
    model: Model[Powertrain],
    state: State[Powertrain],
    scratch: Scratch[Powertrain],
    controls: Controls[DriverControls],
    full_torque: float,
    step: float,
    dt: float,
) -> None:
    """Sets the first axle's lock, within the engine's power, and raises the idle to supply it.

    The difference changes sign in reverse gear, so that the vehicle backs the way a car does.
    """
    control, demands, speed = tracks.control, scratch.demands, state.engine.speed
    rev_range = (model.engine.max_rpm - model.engine.idle_rpm) * RPM_TO_ANGULAR_VELOCITY
    wanted = control.idle_raise * rev_range * abs(controls.steer) * (1.0 - controls.throttle)
    falling = belts.control.raised_idle - control.idle_return * rev_range * dt
    demands.idle_raise = belts.control.raised_idle = max(wanted, falling)

    steer = -controls.steer if state.gearbox.gear < 0 else controls.steer
    road_speed, braking = state.gearbox.control.road_speed, max(demands.brake, demands.handbrake)
    change = _belt_speed_change(tracks, belts, steer, road_speed, braking)
    turning = (belts.left_speed - belts.right_speed) / model.driven_radius
    drive = max(demands.throttle, creep_fraction(model.clutch.control, demands.throttle))
    power = full_torque * speed * control.power
    power *= 1.0 - min(drive, control.drive_reserve)
    limit = min(tracks.steering_torque, power / (abs(turning) + MIN_TURNING_RATE)) * step
    axle = state.axles[0]
    set_lock(axle, scratch.axles[0], 2.0 * change / model.driven_radius, limit, 0.0)
    demands.accessory_torque = max(axle.lock_impulse / step * turning, 0.0) / (speed + 1.0)
