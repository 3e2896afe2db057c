"""Choosing a gear. The automatic goes by speed and load, never by the engine's own speed.

While the vehicle gains speed it shifts up by road speed, so that wheelspin causes no shift. Once
the speed has leveled off, the slip that remains is what the ground needs, and it shifts up by the
speed of the treads. It always shifts down by tread speed: a lower gear cannot help a spinning tire.
"""

from physics.chassis.parts import Machine
from physics.core.curves import sample
from physics.core.kernel import kernel
from physics.core.vectors import TINY, clamp
from physics.wheel.record import ANGULAR_VELOCITY_TO_RPM, Wheels

DOWNSHIFT_MARGIN = 0.8  # a lower gear is taken if it would turn under this share of its upshift
LUGGING = 1.3  # of idle_rpm: too slow to stay in a gear
HOLD_TIME = 2.5  # s before a shift may be undone, unless the driver asks for something else
SETTLE_TIME = 0.5  # s after a shift before the acceleration says anything about the load
ACCELERATION_SMOOTHING = 5.0  # 1/s
MAX_ACCELERATION = 20.0  # m/s²; more is a blow, which says nothing about the load
PEDAL_CHANGE = 0.2  # of its travel, by which the driver asks for something else
CATCHING_UP = 0.15  # of its travel, that a driver adds to make up for a shift
COASTING = 0.05  # of the throttle
UPSHIFT_ROOM = 1.15  # times the lugging speed, at which a higher gear must turn
OVERREVVING = 1.05  # of max_rpm, from which a shift cannot wait
UNDER_WAY = 0.5  # m/s; slower, a gear goes in at once
MAX_USEFUL_SLIP = 1.0  # slip ratio, for a tire whose grip peaks later or never, as on mud
PLATEAU_BAND = 0.03  # of the road speed, within which it counts as level
PLATEAU_TIME = 2.0  # s for which it must stay there
FULL_THROTTLE = 0.95  # an engine that needs this much to hold the speed has no more to give


@kernel
def _overall_ratio(machine: Machine, gear: int) -> float:
    gearbox = machine.gearbox
    ratio = gearbox.ratios[gear - 1] if gear > 0 else gear * gearbox.reverse_ratio
    low_range = gearbox.low_range_ratio if machine.controls.low_range else 1.0
    return ratio * gearbox.final_drive * low_range


@kernel
def _rpm_in(machine: Machine, gear: int, speed: float) -> float:
    wheel_speed = max(speed, 0.0) / machine.driven_radius
    return wheel_speed * _overall_ratio(machine, gear) * ANGULAR_VELOCITY_TO_RPM


@kernel
def _upshift_rpm(machine: Machine, throttle: float) -> float:
    gearbox = machine.gearbox
    span = gearbox.full_upshift - gearbox.light_upshift
    return machine.engine.max_rpm * (gearbox.light_upshift + span * throttle * throttle)


@kernel
def _throttle_for(machine: Machine, gear: int, speed: float, axle_torque: float) -> float:
    engine, rpm = machine.engine, _rpm_in(machine, gear, speed)
    drag = engine.braking_torque * rpm / engine.max_rpm
    full = sample(engine.torque_curve, rpm) * machine.gearbox.efficiency
    return (axle_torque / _overall_ratio(machine, gear) + drag) / (full + drag + TINY)


@kernel
def _would_last(machine: Machine, gear: int, speed: float) -> bool:
    """Whether a higher gear would keep the speed up on this hill and with this load, and a driver
    who presses on for the same drive as before would not ask for the lower one again."""
    gearbox, throttle = machine.gearbox, machine.controls.throttle
    torque_per_acceleration = machine.train_mass * machine.driven_radius
    resistance = gearbox.axle_torque - gearbox.acceleration * torque_per_acceleration
    # The vehicle coasts during the shift, and the engine may be weaker at the speed that is left.
    after_shift = speed - resistance / torque_per_acceleration * gearbox.shift_time
    keeps_speed = _throttle_for(machine, gear, after_shift, resistance) < throttle
    pressed = _throttle_for(machine, gear, speed, gearbox.axle_torque) + CATCHING_UP
    kickdown = DOWNSHIFT_MARGIN * _upshift_rpm(machine, clamp(pressed, 0.0, 1.0))
    is_stable = _rpm_in(machine, gear - 1, speed) > kickdown
    return throttle < COASTING or (keeps_speed and is_stable)


@kernel
def _best_gear(machine: Machine, gear: int) -> int:
    """The gear for this road speed and throttle, coming from `gear`."""
    gearbox, engine = machine.gearbox, machine.engine
    upshift = _upshift_rpm(machine, machine.controls.throttle)
    lugging, best = LUGGING * engine.idle_rpm, gear
    while best < gearbox.count and _rpm_in(machine, best, gearbox.road_speed) > upshift:
        if _rpm_in(machine, best + 1, gearbox.road_speed) < UPSHIFT_ROOM * lugging:
            break
        best += 1
    while 1 < best <= gear:
        lower = _rpm_in(machine, best - 1, gearbox.tread_speed)
        is_lugging = _rpm_in(machine, best, gearbox.tread_speed) < lugging
        is_wanted = lower < DOWNSHIFT_MARGIN * upshift or is_lugging
        if not is_wanted or lower > gearbox.full_upshift * engine.max_rpm:
            break
        best -= 1
    return best


@kernel
def _is_next_gear_faster(machine: Machine, gear: int) -> bool:
    """Whether the speed has leveled off in this gear, and the next would take it further."""
    gearbox, throttle = machine.gearbox, machine.controls.throttle
    if gearbox.plateau_time < PLATEAU_TIME or gear == gearbox.count:
        return False
    speed, torque = gearbox.tread_speed, gearbox.axle_torque
    is_flat_out = _throttle_for(machine, gear, speed, torque) > FULL_THROTTLE
    is_due = is_flat_out or _rpm_in(machine, gear, speed) > _upshift_rpm(machine, throttle)
    has_room = _rpm_in(machine, gear + 1, speed) > UPSHIFT_ROOM * LUGGING * machine.engine.idle_rpm
    is_stronger = _throttle_for(machine, gear + 1, speed, torque) < throttle
    return is_due and has_room and is_stronger and _would_last(machine, gear + 1, speed)


@kernel
def _automatic_gear(machine: Machine) -> int:
    """The best gear, unless it is too soon after the last shift or the hill is too steep."""
    gearbox, controls = machine.gearbox, machine.controls
    gear = min(max(gearbox.gear, 1), gearbox.count)
    best = _best_gear(machine, gear)
    rpm = _rpm_in(machine, gear, gearbox.road_speed)
    if gearbox.gear < 1 or rpm > OVERREVVING * machine.engine.max_rpm:
        return best
    if best > gear and not _would_last(machine, best, gearbox.road_speed):
        best = gear
    if best == gear and _is_next_gear_faster(machine, gear):
        best = gear + 1
    is_undoing = (best - gear) * gearbox.last_shift < 0 and gearbox.since_shift < HOLD_TIME
    is_steady = (
        controls.brake == 0 and abs(controls.throttle - gearbox.shift_throttle) < PEDAL_CHANGE
    )
    if (is_undoing and is_steady) or gearbox.since_shift < gearbox.shift_time + SETTLE_TIME:
        return gear
    return best


@kernel
def _watch_road(machine: Machine, wheels: Wheels, first: int, count: int, dt: float) -> bool:
    """Updates speed, acceleration and drive, and says whether a driven wheel is on the ground."""
    gearbox, speed, spin, peak, grounded = machine.gearbox, 0.0, 0.0, 0.0, 0
    for row in range(first, first + count):
        spin += wheels[row].shaft.drive_share * wheels[row].angular_velocity
        if wheels[row].is_driven and wheels[row].is_grounded:
            speed += wheels[row].longitudinal_speed
            peak += wheels[row].grip.longitudinal_peak
            grounded += 1
    if grounded > 0:
        speed /= grounded
        smoothing = min(ACCELERATION_SMOOTHING * dt, 1.0)
        acceleration = clamp((speed - gearbox.road_speed) / dt, -MAX_ACCELERATION, MAX_ACCELERATION)
        gearbox.acceleration += (acceleration - gearbox.acceleration) * smoothing
        torque = machine.clutch.torque * gearbox.ratio
        gearbox.axle_torque += (torque - gearbox.axle_torque) * smoothing
        gearbox.road_speed = speed
        # Slip beyond the peak of grip gives no more drive, so it is no reason for a higher gear.
        most = (1.0 + min(peak / grounded, MAX_USEFUL_SLIP)) * speed
        gearbox.tread_speed = max(min(spin * machine.driven_radius, most), speed)
    return grounded > 0


@kernel
def _time_plateau(machine: Machine, dt: float) -> None:
    """Counts how long the road speed, the throttle and the gear have all stayed the same."""
    gearbox, throttle = machine.gearbox, machine.controls.throttle
    is_level = abs(gearbox.road_speed - gearbox.plateau_speed) < PLATEAU_BAND * gearbox.road_speed
    if is_level and abs(throttle - gearbox.plateau_throttle) < PEDAL_CHANGE:
        gearbox.plateau_time = min(gearbox.plateau_time + dt, gearbox.since_shift)
    else:
        gearbox.plateau_time = 0.0
        gearbox.plateau_speed, gearbox.plateau_throttle = gearbox.road_speed, throttle


@kernel
def select_gear(machine: Machine, wheels: Wheels, first: int, count: int, dt: float) -> None:
    gearbox, controls = machine.gearbox, machine.controls
    is_grounded = _watch_road(machine, wheels, first, count, dt)
    gearbox.since_shift += dt
    _time_plateau(machine, dt)
    gearbox.shift_left = max(gearbox.shift_left - dt, 0.0)
    if controls.neutral:
        gear = 0
    elif controls.reverse:
        gear = -1
    elif not gearbox.automatic:
        gear = min(controls.gear, gearbox.count)
    elif is_grounded or gearbox.gear < 1:
        gear = _automatic_gear(machine)
    else:
        gear = min(gearbox.gear, gearbox.count)
    if gear != gearbox.gear:
        is_under_way = abs(gearbox.road_speed) > UNDER_WAY
        gearbox.last_shift = 1 if gear > gearbox.gear else -1
        gearbox.since_shift, gearbox.shift_throttle = 0.0, machine.controls.throttle
        gearbox.shift_left = gearbox.shift_time if is_under_way else 0.0
        gearbox.gear = gear
    if gearbox.automatic:
        controls.gear = gear  # so that a switch to manual keeps the gear
    gearbox.ratio = _overall_ratio(machine, gear)
