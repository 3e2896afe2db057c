"""Standing still: the hold that all wheels enter and leave together, and sleep."""

from physics.chassis.record import BECAME_STILL, BROKE_FREE, STIRRED, Chassis
from physics.chassis.supports import NO_SUPPORT
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import ZERO, cross, dot, norm
from physics.ground.layout import Body, Ground
from physics.ground.tree import is_disturbed_near
from physics.powertrain.engine import PER_RPM
from physics.wheel.record import WheelRecord, Wheels

HOLD_SPEED = 0.01  # m/s of rolling or sliding, under which the wheels hold
BREAK_SPEED = 0.08  # m/s over which they have let go; the gap lets the body rock on its springs
STILL_SPEED = 0.002  # m/s and rad/s
STILL_TIME = 1.0  # s before Bullet may put the body to sleep
DRIFT_SMOOTHING = 5.0  # 1/s; slow enough to stay clear of the tires' own ringing
IDLING = 1.005  # of idle_rpm, under which an engine has come back to idle


@kernel
def _tread_motion(wheel: WheelRecord) -> float:
    sliding = abs(wheel.patch.longitudinal_sliding) + abs(wheel.patch.lateral_sliding)
    return abs(wheel.angular_velocity) * wheel.wheel.radius + sliding


@kernel
def update_hold(group: Chassis, wheels: Wheels) -> None:
    first, last = group.first_wheel, group.first_wheel + group.wheel_count
    limit = BREAK_SPEED if group.is_static_friction else HOLD_SPEED
    holds = False
    for row in range(first, last):
        if wheels[row].is_grounded:
            holds = _tread_motion(wheels[row]) < limit
            if not holds:
                break
    if group.is_static_friction and not holds:
        group.events |= BROKE_FREE
    if holds or group.is_static_friction:
        for row in range(first, last):
            wheels[row].is_static_friction = holds and wheels[row].is_grounded
    group.is_static_friction = holds


@kernel
def measure_drift(group: Chassis, body: Body, dt: float) -> None:
    """How much faster Bullet has moved a held body than the substeps did.

    It moves the body by its final velocity, after joints have had their say. Tires that are not
    told of the difference let a parked car creep under a jointed load, or off a turntable.
    """
    state = group.state
    is_jolted = norm(body.velocity - state.velocity) > BREAK_SPEED  # by a blow or by the user
    if is_jolted or not (group.is_static_friction and group.has_history):
        group.drift = ZERO
        return
    mean = (state.position - group.start_position) * (1.0 / dt)
    mean -= (state.velocity - group.start_velocity) * (0.5 / group.substep_count)  # a turn's chord
    group.drift += cross(state.angular_velocity, group.drift) * dt
    group.drift += (body.velocity - mean - group.drift) * min(DRIFT_SMOOTHING * dt, 1.0)


@shared_kernel
def _input_sum(group: Chassis, wheels: Wheels) -> float:
    """A number that changes when any control does. The weights keep changes from canceling."""
    controls = group.machine.controls
    total = controls.throttle + 1.1 * controls.brake + 1.3 * controls.handbrake
    total += 1.7 * controls.steer + 1.9 * controls.turret + 2.3 * controls.gear
    total += 2.9 * controls.reverse + 3.1 * controls.neutral + 3.7 * controls.low_range
    for row in range(group.first_wheel, group.first_wheel + group.wheel_count):
        wheel = wheels[row]
        total = 1.01 * total + wheel.motor_torque + 1.1 * wheel.brake_torque
        total += 1.3 * wheel.handbrake_torque + 1.7 * wheel.steer_angle + 1.9 * wheel.damage
        total += 2.3 * wheel.angular_velocity + 2.9 * wheel.next_spring_rate
        total += 3.1 * wheel.next_damper_rate + 3.7 * wheel.next_travel
    return total


@kernel
def _is_idle(group: Chassis, wheels: Wheels) -> bool:
    machine, engine = group.machine, group.machine.engine
    is_revving = machine.has_engine and engine.speed > IDLING * engine.idle_rpm * PER_RPM
    is_idle = machine.controls.throttle == 0.0 and machine.controls.turret == 0.0 and not is_revving
    for row in range(group.first_wheel, group.first_wheel + group.wheel_count):
        wheel = wheels[row]
        # A sleeper would stop pressing on loose ground, and miss the start of a deck's motion.
        is_carried = wheel.is_grounded and wheel.contact.support != NO_SUPPORT
        is_powered = wheel.own_torque != 0.0
        is_moving = _tread_motion(wheel) + abs(wheel.spring.velocity) > 2.0 * STILL_SPEED
        is_idle = is_idle and not (is_carried or is_powered or is_moving or wheel.is_overridden)
    return is_idle


@kernel
def update_stillness(group: Chassis, wheels: Wheels, may_sleep: bool, dt: float) -> None:
    velocity, spin = group.state.velocity, group.state.angular_velocity
    motion = dot(velocity, velocity) + dot(spin, spin)
    is_calm = may_sleep and motion < STILL_SPEED**2 and _is_idle(group, wheels)
    group.still_time = group.still_time + dt if is_calm else 0.0
    is_still = group.still_time >= STILL_TIME
    if is_still != group.is_still:
        group.events |= BECAME_STILL if is_still else STIRRED
    group.is_still = is_still
    if is_still:
        group.input_sum = _input_sum(group, wheels)


@kernel
def has_reason_to_wake(group: Chassis, wheels: Wheels, ground: Ground) -> bool:
    body = ground.bodies[group.body]
    return (
        group.must_wake
        or body.is_active
        or body.is_disturbed
        or _input_sum(group, wheels) != group.input_sum
        or is_disturbed_near(ground, group.low, group.high, group.team)
    )


@kernel
def wake(group: Chassis) -> None:
    group.is_asleep = group.is_still = group.has_history = False
    group.still_time = 0.0
    group.events |= STIRRED
