"""Tracks: each side turns as one, steers by a difference in speed, and bears on its belt.

A group's rows are its road wheels from the front, left then right, and then its spans in the
same order. A span is the belt between two neighbors; the first ends at the idler and the last at
the sprocket. It has a patch like any wheel's, and a load that its two ends share.
"""

from physics.chassis.parts import Machine
from physics.chassis.record import Chassis
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import ZERO, Vec3, clamp, dot, to_world
from physics.ground.spans import SpanTouch, measure_span
from physics.powertrain.engine import PER_RPM, creep_share
from physics.wheel.contact import orient_patch, record_contact
from physics.wheel.record import WheelRecord, Wheels

SLACK = 0.015  # of the radius: ground pokes this far into a span before it bears
BELT_DAMPING = 0.5  # s/m: extra share of a span's force per m/s of approach
MAX_HYSTERESIS = 2.0  # times its force at a standstill
LEAST_TURNING = 0.1  # rad/s; keeps the torque of a given power finite at rest
STEERING_POWER_SHARE = 0.9  # of the power that is not reserved for the drive
MAX_DRIVE_RESERVE = 0.5  # of the engine's power, kept for the drive when the throttle asks for it
BRAKED_STEERING = 0.5  # of the belts' mean speed, by which steering may change each at full brake
IDLE_RAISE = 0.35  # of the way to the limiter, at full steer: idle has too little power to pivot
IDLE_RETURN = 0.15  # of that way per second; slower than the engine falls, so the clutch stays open
PIVOT_FADE = (
    15.0  # times pivot_speed: the road speed at which the steering is half as sharp as at rest
)


@shared_kernel
def span_end(group: Chassis, wheels: Wheels, place: int) -> Vec3:
    """The hub of the road wheel at `place`, or the idler or sprocket just beyond either end."""
    if 0 <= place < group.wheel_count:
        wheel = wheels[group.first_wheel + place]
        local = wheel.local_top - wheel.local_up * wheel.spring.length
    else:
        tracks = group.machine.tracks
        end = tracks.local_idler if place < 0 else tracks.local_sprocket
        local = Vec3(wheels[group.first_wheel + place % 2].mount.x, end.y, end.z)
    return group.state.position + to_world(group.state.rotation, local)


@kernel
def _lift(wheel: WheelRecord, force: float, stiffness: float) -> None:
    wheel.coupled_force -= force
    wheel.coupled_stiffness += stiffness


@kernel
def bear_on_span(group: Chassis, wheels: Wheels, place: int) -> None:
    """Finds a span's patch and load, and passes the load on to the struts at its ends."""
    first, state = group.first_wheel, group.state
    span = wheels[first + group.wheel_count + place]
    deepest, body = SpanTouch(SLACK * span.wheel.radius, 0.0, ZERO, ZERO), -1
    if span.probe.feature_count > 0:
        rear, front = span_end(group, wheels, place), span_end(group, wheels, place - 2)
        for index in range(span.probe.feature_count):
            feature, axle = span.probe.features[index], state.rotation.right
            touch = measure_span(feature, rear, front, axle, span.wheel.radius, group.elapsed)
            if touch.depth > deepest.depth:
                deepest, body = touch, feature.body
    span.is_grounded, span.load = body >= 0, 0.0
    if body < 0:
        return
    patch, normal = span.patch, deepest.normal
    span.up, span.wheel_right = normal, state.rotation.right
    span.angular_velocity = wheels[first + place % 2].angular_velocity
    patch.velocity = record_contact(group, span, span.contact, normal, deepest.point, body)
    patch.normal, patch.point, patch.radius = normal, deepest.point, span.wheel.radius
    orient_patch(span)
    stiffness = min(group.machine.tracks.belt_stiffness, group.max_stiffness)
    hysteresis = clamp(1.0 - BELT_DAMPING * span.spring.velocity, 0.0, MAX_HYSTERESIS)
    span.load = stiffness * (deepest.depth - SLACK * span.wheel.radius) * hysteresis
    lift = span.load * dot(normal, state.rotation.up)
    if place < group.wheel_count:
        _lift(wheels[first + place], lift * (1.0 - deepest.share), stiffness)
    if place >= 2:
        _lift(wheels[first + place - 2], lift * deepest.share, stiffness)


@kernel
def steer_tracks(machine: Machine, braking: float, step: float, dt: float) -> None:
    """A steering drive holds the sides at a difference in speed, on the engine's power.

    The difference changes sign in reverse gear, so that the vehicle backs the way a car does.
    The brakes take away its power to pivot: both belts then run one way, and stop together.
    """
    axle, engine, tracks = machine.axles[0], machine.engine, machine.tracks
    gearbox = machine.gearbox
    span = (engine.max_rpm - engine.idle_rpm) * PER_RPM
    wanted = IDLE_RAISE * span * abs(machine.controls.steer) * (1.0 - machine.controls.throttle)
    engine.idle_raise = max(wanted, engine.idle_raise - IDLE_RETURN * span * dt)
    fade = 1.0 + abs(gearbox.road_speed) / (PIVOT_FADE * tracks.pivot_speed)
    direction = -1.0 if gearbox.gear < 0 else 1.0
    mean_speed = 0.5 * abs(tracks.left_speed + tracks.right_speed)
    most = (1.0 - braking) * tracks.pivot_speed + BRAKED_STEERING * mean_speed
    change = direction * machine.controls.steer * min(tracks.pivot_speed / fade, most)
    axle.lock_target = 2.0 * change / machine.driven_radius
    turning = (tracks.left_speed - tracks.right_speed) / machine.driven_radius
    reserve = min(max(machine.throttle, creep_share(machine.throttle)), MAX_DRIVE_RESERVE)
    power = engine.full_torque * gearbox.efficiency * engine.speed
    power *= STEERING_POWER_SHARE * (1.0 - reserve)
    axle.lock_limit = min(tracks.steering_torque, power / (abs(turning) + LEAST_TURNING)) * step
    axle.lock_impulse = clamp(axle.lock_impulse, -axle.lock_limit, axle.lock_limit)
    engine.accessory_torque = max(axle.lock_impulse / step * turning, 0.0) / (engine.speed + 1.0)


@kernel
def join_belts(group: Chassis, wheels: Wheels) -> None:
    """Folds each side's rows into its first wheel's shaft, so that a belt is one unknown."""
    for side in range(2):
        inertia, momentum, drag = 0.0, 0.0, 0.0
        for place in range(side, group.row_count, 2):
            wheel = wheels[group.first_wheel + place]
            if place < group.wheel_count or wheel.is_grounded:
                inertia += 1.0 / wheel.shaft.mobility
                momentum += wheel.shaft.speed / wheel.shaft.mobility
                drag += wheel.shaft.drag_limit
        belt = wheels[group.first_wheel + side].shaft
        belt.mobility, belt.drag_limit = 1.0 / inertia, drag
        belt.speed = belt.free_speed = momentum / inertia


@kernel
def run_belts(group: Chassis, wheels: Wheels, step: float) -> None:
    first, tracks = group.first_wheel, group.machine.tracks
    for place in range(2, group.row_count):
        wheels[first + place].shaft.speed = wheels[first + place % 2].shaft.speed
    tracks.left_speed = wheels[first].shaft.speed * wheels[first].wheel.radius
    tracks.right_speed = wheels[first + 1].shaft.speed * wheels[first + 1].wheel.radius
    tracks.left_distance += tracks.left_speed * step
    tracks.right_distance += tracks.right_speed * step
