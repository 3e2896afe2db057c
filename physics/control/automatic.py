"""Choosing a gear. The automatic goes by speed and load, never by the engine's own speed.

While the vehicle gains speed it shifts up by road speed, so that wheelspin causes no shift. Once
the speed has leveled off, the slip that remains is what the ground needs, and it shifts up by the
speed of the treads. It always shifts down by tread speed: a lower gear cannot help a spinning tire.
"""

from typing import NamedTuple

from physics.control.commands import DriverControls
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Controls, Model, State
from physics.core.tolerances import TINY
from physics.core.units import ANGULAR_VELOCITY_TO_RPM
from physics.core.vectors import clamp
from physics.powertrain.engine import drag_torque, full_torque
from physics.powertrain.gearbox import overall_ratio
from physics.powertrain.records import Gearbox, Powertrain, ShiftControl
from physics.wheel.record import Wheels, wheel_at

MAX_ACCELERATION = 20.0  # m/s²; more is an impact, which says nothing about the load
MAX_USEFUL_SLIP = 1.0  # slip ratio, for a tire whose grip peaks later or never, as on mud
FULL_THROTTLE = 0.95  # an engine that needs this much to hold the speed has no more to give


class Automatic(NamedTuple):
    """All that the choice of a gear depends on."""

    model: Model[Powertrain]
    gearbox: State[Gearbox]
    controls: Controls[DriverControls]
    train_mass: float
    throttle: float  # the pedals, as the driver or cruise control works them
    brake: float


@kernel
def rpm_in(box: Automatic, gear: int, speed: float) -> float:
    ratio = overall_ratio(box.model.gearbox, gear, box.controls.low_range)
    return max(speed, 0.0) / box.model.driven_radius * ratio * ANGULAR_VELOCITY_TO_RPM


@kernel
def _upshift_rpm(model: Model[Powertrain], throttle: float) -> float:
    light, full = model.gearbox.light_upshift, model.gearbox.full_upshift
    return model.engine.max_rpm * (light + (full - light) * throttle * throttle)


@shared_kernel
def _throttle_for(box: Automatic, gear: int, speed: float, axle_torque: float) -> float:
    rpm = rpm_in(box, gear, speed)
    drag = drag_torque(box.model.engine, rpm)
    torque = axle_torque / overall_ratio(box.model.gearbox, gear, box.controls.low_range)
    return (torque + drag) / (full_torque(box.model, rpm) + drag + TINY)


@shared_kernel
def _would_last(box: Automatic, gear: int, speed: float) -> bool:
    """Whether a higher gear would keep the speed up on this hill and with this load, and a driver
    who presses on for the same drive as before would not ask for the lower one again."""
    rules, road, throttle = box.model.gearbox.control, box.gearbox.control, box.throttle
    torque_per_acceleration = box.train_mass * box.model.driven_radius
    resistance = road.axle_torque - road.acceleration * torque_per_acceleration
    # The vehicle coasts during the shift, and the engine may be weaker at the speed that is left.
    after_shift = speed - resistance / torque_per_acceleration * box.model.gearbox.shift_time
    keeps_speed = _throttle_for(box, gear, after_shift, resistance) < throttle
    pressed = _throttle_for(box, gear, speed, road.axle_torque) + rules.catch_up
    kickdown = rules.downshift_margin * _upshift_rpm(box.model, clamp(pressed, 0.0, 1.0))
    return throttle < rules.coasting or (keeps_speed and rpm_in(box, gear - 1, speed) > kickdown)


@kernel
def best_gear(box: Automatic, gear: int) -> int:
    """The gear for this road speed and throttle, coming from `gear`."""
    model, rules, road = box.model, box.model.gearbox.control, box.gearbox.control
    upshift = _upshift_rpm(model, box.throttle)
    lugging, best = rules.lugging * model.engine.idle_rpm, gear
    while best < model.gearbox.gear_count and rpm_in(box, best, road.road_speed) > upshift:
        if rpm_in(box, best + 1, road.road_speed) < rules.upshift_margin * lugging:
            break
        best += 1
    while 1 < best <= gear:
        lower = rpm_in(box, best - 1, road.tread_speed)
        is_lugging = rpm_in(box, best, road.tread_speed) < lugging
        is_wanted = lower < rules.downshift_margin * upshift or is_lugging
        if not is_wanted or lower > model.gearbox.full_upshift * model.engine.max_rpm:
            break
        best -= 1
    return best


@kernel
def _is_next_gear_faster(box: Automatic, gear: int) -> bool:
    """Whether the speed has leveled off in this gear, and the next would take it further."""
    model, rules, road = box.model, box.model.gearbox.control, box.gearbox.control
    if road.level_time < rules.plateau_time or gear == model.gearbox.gear_count:
        return False
    speed, torque, throttle = road.tread_speed, road.axle_torque, box.throttle
    is_flat_out = _throttle_for(box, gear, speed, torque) > FULL_THROTTLE
    is_due = is_flat_out or rpm_in(box, gear, speed) > _upshift_rpm(model, throttle)
    least_rpm = rules.upshift_margin * rules.lugging * model.engine.idle_rpm
    has_room = rpm_in(box, gear + 1, speed) > least_rpm
    is_stronger = _throttle_for(box, gear + 1, speed, torque) < throttle
    return is_due and has_room and is_stronger and _would_last(box, gear + 1, speed)


@kernel
def _automatic_gear(box: Automatic) -> int:
    """The best gear, unless it is too soon after the last shift or the hill is too steep."""
    model, gearbox = box.model, box.gearbox
    rules, road = model.gearbox.control, gearbox.control
    gear = min(max(gearbox.gear, 1), model.gearbox.gear_count)
    best = best_gear(box, gear)
    if (
        gearbox.gear < 1
        or rpm_in(box, gear, road.road_speed) > rules.overrev * model.engine.max_rpm
    ):
        return best
    if best > gear and not _would_last(box, best, road.road_speed):
        best = gear
    if best == gear and _is_next_gear_faster(box, gear):
        best = gear + 1
    is_undoing = (best - gear) * road.last_shift < 0 and gearbox.since_shift < rules.hold_time
    pedal_change = abs(box.throttle - road.shift_throttle)
    is_steady = box.brake == 0 and pedal_change < rules.pedal_change
    is_settling = gearbox.since_shift < model.gearbox.shift_time + rules.settle_time
    return gear if (is_undoing and is_steady) or is_settling else best


@kernel
def watch_road(box: Automatic, wheels: Wheels, axle_torque: float, dt: float) -> bool:
    """Updates speed, acceleration and drive, and says whether a driven wheel is on the ground."""
    speed, spin, peak, grounded = 0.0, 0.0, 0.0, 0
    for index in range(wheels.size):
        model, _, state, _, _ = wheel_at(wheels, index)
        spin += model.drive_share * state.angular_velocity
        if model.is_driven and state.is_grounded:
            speed += state.tire.longitudinal_speed
            peak += state.tire.grip.longitudinal.peak_slip
            grounded += 1
    rules, road = box.model.gearbox.control, box.gearbox.control
    if grounded > 0:
        speed /= grounded
        blend = min(rules.smoothing * dt, 1.0)
        acceleration = clamp((speed - road.road_speed) / dt, -MAX_ACCELERATION, MAX_ACCELERATION)
        road.acceleration += (acceleration - road.acceleration) * blend
        road.axle_torque += (axle_torque - road.axle_torque) * blend
        road.road_speed = speed
        # Slip beyond the peak of grip gives no more drive, so it is no reason for a higher gear.
        most = (1.0 + min(peak / grounded, MAX_USEFUL_SLIP)) * speed
        road.tread_speed = max(min(spin * box.model.driven_radius, most), speed)
    _time_plateau(rules, road, box.throttle, box.gearbox.since_shift, dt)
    return grounded > 0


@kernel
def _time_plateau(
    rules: Model[ShiftControl],
    road: State[ShiftControl],
    throttle: float,
    since_shift: float,
    dt: float,
) -> None:
    """Counts how long the road speed, the throttle and the gear have all stayed the same."""
    is_level = abs(road.road_speed - road.level_speed) < rules.plateau_band * road.road_speed
    if is_level and abs(throttle - road.level_throttle) < rules.pedal_change:
        road.level_time = min(road.level_time + dt, since_shift)
    else:
        road.level_time, road.level_speed, road.level_throttle = 0.0, road.road_speed, throttle


@kernel
def choose_gear(box: Automatic, is_grounded: bool) -> int:
    """The gear that the selector, the lever or the automatic asks for."""
    model, gearbox, controls = box.model.gearbox, box.gearbox, box.controls
    if controls.neutral:
        gear = 0
    elif controls.reverse:
        gear = -1
    elif not model.automatic:
        gear = min(controls.gear, model.gear_count)
    elif is_grounded or gearbox.gear < 1:
        gear = _automatic_gear(box)
    else:
        gear = min(gearbox.gear, model.gear_count)
    if gear != gearbox.gear:
        gearbox.control.last_shift = 1 if gear > gearbox.gear else -1
        gearbox.control.shift_throttle = box.throttle
    return gear
