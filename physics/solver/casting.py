"""Once a tick: each wheel and span of a group is cast against the ground that it can reach."""

from physics.chassis.body import velocity_at
from physics.chassis.record import Chassis
from physics.chassis.supports import expire_supports, is_moving, notice_support
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import Vec3, absolute, norm, to_world, unsigned
from physics.ground.cast import cast
from physics.ground.layout import Ground
from physics.ground.nearby import gather
from physics.ground.spans import cast_span
from physics.powertrain.tracks import span_end
from physics.wheel.alignment import align, tire_in_world
from physics.wheel.record import WheelRecord, Wheels
from physics.wheel.suspension import choose_rates


@shared_kernel
def cast_wheels(group: Chassis, wheels: Wheels, ground: Ground, dt: float) -> None:
    _gather_ground(group, ground, dt)
    expire_supports(group)
    for place in range(group.row_count):
        wheel = wheels[group.first_wheel + place]
        if place < group.wheel_count:
            _cast_wheel(group, wheel, ground, dt)
        else:
            _cast_belt(group, wheels, place, ground, dt)
        wheel.impact_force = 0.0
        _notice_moving_ground(group, wheel, ground, dt)


@kernel
def _gather_ground(group: Chassis, ground: Ground, dt: float) -> None:
    state, size = group.state, group.reach_size
    center = state.position + to_world(state.rotation, group.reach_center)
    center += state.velocity * (0.5 * dt)
    swing = norm(state.angular_velocity) * norm(size) * dt
    extent = to_world(unsigned(state.rotation), size)
    extent += absolute(state.velocity) * (0.5 * dt) + Vec3(swing, swing, swing)
    group.low, group.high = center - extent, center + extent
    gather(ground, group.neighborhood, group.low, group.high, group.team)


@kernel
def _cast_wheel(group: Chassis, wheel: WheelRecord, ground: Ground, dt: float) -> None:
    choose_rates(wheel)
    align(wheel)
    tire, travel = tire_in_world(wheel, group.state), wheel.last_runtime_suspension_travel
    velocity, length = velocity_at(group.state, tire.top), min(wheel.spring.length, travel)
    near, lower, upper = group.neighborhood, wheel.layer_mask, wheel.upper_layer_mask
    cast(ground, near, wheel.probe, tire, length, travel, velocity, dt, lower, upper)


@kernel
def _cast_belt(group: Chassis, wheels: Wheels, place: int, ground: Ground, dt: float) -> None:
    span, state, near = wheels[group.first_wheel + place], group.state, group.neighborhood
    rear = span_end(group, wheels, place - group.wheel_count)
    front = span_end(group, wheels, place - group.wheel_count - 2)
    axle, radius, half = state.rotation.right, span.wheel.radius, 0.5 * span.wheel.width
    velocity, mask = velocity_at(state, (rear + front) * 0.5), span.layer_mask
    cast_span(ground, near, span.probe, rear, front, axle, radius, half, velocity, dt, mask)


@kernel
def _notice_moving_ground(group: Chassis, wheel: WheelRecord, ground: Ground, dt: float) -> None:
    probe = wheel.probe
    wheel.is_near_moving_ground = False
    for place in range(probe.feature_count + probe.blocker_count):
        extra = place - probe.feature_count
        index = probe.features[place].body if extra < 0 else probe.blockers[extra].body
        if is_moving(ground.bodies[index]):
            wheel.is_near_moving_ground = True
            notice_support(group, ground.bodies[index], index, dt)
