"""Choosing a gear. The automatic goes by road speed and load, never by the engine's own speed."""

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


@kernel
def _overall_ratio(machine: Machine, gear: int) -> float:
    gearbox = machine.gearbox
    ratio = gearbox.ratios[gear - 1] if gear > 0 else gear * gearbox.reverse_ratio
    low_range = gearbox.low_range_ratio if machine.controls.low_range else 1.0
    return ratio * gearbox.final_drive * low_range


@kernel
def _rpm_in(machine: Machine, gear: int) -> float:
    wheel_speed = max(machine.gearbox.road_speed, 0.0) / machine.driven_radius
    return wheel_speed * _overall_ratio(machine, gear) * ANGULAR_VELOCITY_TO_RPM


@kernel
def _upshift_rpm(machine: Machine, throttle: float) -> float:
    gearbox = machine.gearbox
    span = gearbox.full_upshift - gearbox.light_upshift
    return machine.engine.max_rpm * (gearbox.light_upshift + span * throttle * throttle)


@kernel
def _throttle_for(machine: Machine, gear: int, axle_torque: float) -> float:
    engine, rpm = machine.engine, _rpm_in(machine, gear)
    drag = engine.braking_torque * rpm / engine.max_rpm
    full = sample(engine.torque_curve, rpm) * machine.gearbox.efficiency
    return (axle_torque / _overall_ratio(machine, gear) + drag) / (full + drag + TINY)


@kernel
def _would_last(machine: Machine, gear: int) -> bool:
    """Whether a higher gear would keep the speed up on this hill and with this load, and a driver
    who presses on for the same drive as before would not ask for the lower one again."""
    gearbox, throttle = machine.gearbox, machine.controls.throttle
    spare = gearbox.acceleration * machine.train_mass * machine.driven_radius
    keeps_speed = _throttle_for(machine, gear, gearbox.axle_torque - spare) < throttle
    pressed = clamp(_throttle_for(machine, gear, gearbox.axle_torque) + CATCHING_UP, 0.0, 1.0)
    is_stable = _rpm_in(machine, gear - 1) > DOWNSHIFT_MARGIN * _upshift_rpm(machine, pressed)
    return throttle < COASTING or (keeps_speed and is_stable)


@kernel
def _best_gear(machine: Machine, gear: int) -> int:
    """The gear for this road speed and throttle, coming from `gear`."""
    gearbox, engine = machine.gearbox, machine.engine
    upshift = _upshift_rpm(machine, machine.controls.throttle)
    lugging, best = LUGGING * engine.idle_rpm, gear
    while best < gearbox.count and _rpm_in(machine, best) > upshift:
        if _rpm_in(machine, best + 1) < UPSHIFT_ROOM * lugging:
            break
        best += 1
    while 1 < best <= gear:
        lower = _rpm_in(machine, best - 1)
        is_wanted = lower < DOWNSHIFT_MARGIN * upshift or _rpm_in(machine, best) < lugging
        if not is_wanted or lower > gearbox.full_upshift * engine.max_rpm:
            break
        best -= 1
    return best


@kernel
def _automatic_gear(machine: Machine) -> int:
    """The best gear, unless it is too soon after the last shift or the hill is too steep."""
    gearbox, controls = machine.gearbox, machine.controls
    gear = min(max(gearbox.gear, 1), gearbox.count)
    best = _best_gear(machine, gear)
    is_urgent = gearbox.gear < 1 or _rpm_in(machine, gear) > OVERREVVING * machine.engine.max_rpm
    if best == gear or is_urgent:
        return best
    is_undoing = (best - gear) * gearbox.last_shift < 0 and gearbox.since_shift < HOLD_TIME
    is_steady = (
        controls.brake == 0 and abs(controls.throttle - gearbox.shift_throttle) < PEDAL_CHANGE
    )
    if (is_undoing and is_steady) or gearbox.since_shift < gearbox.shift_time + SETTLE_TIME:
        return gear
    return best if best < gear or _would_last(machine, best) else gear


@kernel
def _watch_road(machine: Machine, wheels: Wheels, first: int, count: int, dt: float) -> bool:
    """Updates speed, acceleration and drive, and says whether a driven wheel is on the ground."""
    gearbox, speed, grounded = machine.gearbox, 0.0, 0
    for row in range(first, first + count):
        if wheels[row].is_driven and wheels[row].is_grounded:
            speed += wheels[row].longitudinal_speed
            grounded += 1
    if grounded > 0:
        speed /= grounded
        smoothing = min(ACCELERATION_SMOOTHING * dt, 1.0)
        acceleration = clamp((speed - gearbox.road_speed) / dt, -MAX_ACCELERATION, MAX_ACCELERATION)
        gearbox.acceleration += (acceleration - gearbox.acceleration) * smoothing
        torque = machine.clutch.torque * gearbox.ratio
        gearbox.axle_torque += (torque - gearbox.axle_torque) * smoothing
        gearbox.road_speed = speed
    return grounded > 0


@kernel
def select_gear(machine: Machine, wheels: Wheels, first: int, count: int, dt: float) -> None:
    gearbox, controls = machine.gearbox, machine.controls
    is_grounded = _watch_road(machine, wheels, first, count, dt)
    gearbox.since_shift += dt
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
