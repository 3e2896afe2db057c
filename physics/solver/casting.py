"""Once a tick: each wheel and span of a chassis is cast against the ground that it can reach."""

from physics.body.ground_bodies import GroundBodies, add_ground_body, is_moving
from physics.body.rigid import Motion, velocity_at, world_point
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import State
from physics.core.vectors import Vec3, absolute, norm, to_world, unsigned
from physics.ground.bvh import Bounds
from physics.ground.cast import cast
from physics.ground.layout import Ground
from physics.ground.result import CastResult
from physics.ground.triangle_cache import look_for_movable, prefetch_cached, prepare_filter
from physics.ground.triangles import CastFilter
from physics.solver.tables import Chassis, body_of
from physics.tracks.records import Spans, span_at
from physics.tracks.spans import cast_spans
from physics.wheel.alignment import align, tire_shape
from physics.wheel.contact import tread_length
from physics.wheel.record import WheelRows, Wheels, wheel_at
from physics.wheel.suspension import choose_rates


@shared_kernel
def cast_wheels(chassis: Chassis, wheels: Wheels, spans: Spans, ground: Ground, dt: float) -> None:
    motion, near = body_of(chassis).motion, chassis.scratch.cast_filter
    moving = chassis.scratch.ground_bodies
    for index in range(wheels.size):
        cache = wheel_at(wheels, index).state.contact_cache
        if cache.plane.ticks_left == 0:
            prefetch_cached(ground, cache.triangles)
    _gather_ground(chassis, ground, dt)
    moving.count = 0
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        _cast_wheel(wheel, motion, ground, near, dt)
        _collect_moving_ground(moving, wheel.scratch.cast_result, ground)
    cast_spans(chassis.model.machine.tracks, spans, wheels, motion, ground, near, dt)
    for index in range(spans.size):
        _collect_moving_ground(moving, span_at(spans, index).scratch.cast_result, ground)


@kernel
def wheel_bounds(chassis: Chassis, dt: float) -> Bounds:
    """Around all that the wheels can reach in this tick."""
    motion, half = body_of(chassis).motion, chassis.model.reach_half_size
    center = world_point(motion, chassis.model.reach_center) + motion.velocity * (0.5 * dt)
    swing = norm(motion.angular_velocity) * norm(half) * dt
    extent = to_world(unsigned(motion.rotation), half)
    extent += absolute(motion.velocity) * (0.5 * dt) + Vec3(swing, swing, swing)
    return center - extent, center + extent


@kernel
def _gather_ground(chassis: Chassis, ground: Ground, dt: float) -> None:
    """Sets up the query filter."""
    inputs, state, near = chassis.inputs, chassis.state, chassis.scratch.cast_filter
    near.ignored_count, near.is_tangled = inputs.ignored_count, state.is_tangled
    for index in range(inputs.ignored_count):
        near.ignored[index] = inputs.ignored[index]
    prepare_filter(near, inputs.collision_group)
    if not inputs.is_alone:
        aabb_min, aabb_max = wheel_bounds(chassis, dt)
        look_for_movable(ground, near, aabb_min, aabb_max)


@kernel
def _cast_wheel(
    wheel: WheelRows, chassis: State[Motion], ground: Ground, near: CastFilter, dt: float
) -> None:
    model, controls, state, outputs, scratch = wheel
    choose_rates(model, controls, outputs, scratch.strut)
    align(model, state, outputs)
    shape = tire_shape(model, state.alignment, chassis)
    travel = outputs.last_runtime_suspension_travel
    cast(
        ground,
        near,
        state.contact_cache,
        scratch.cast_result,
        shape,
        min(tread_length(model, state), travel),
        travel,
        velocity_at(chassis, shape.top),
        dt,
        model.layer_mask,
        model.upper_layer_mask,
    )
    outputs.impact_force = 0.0


@kernel
def _collect_moving_ground(moving: GroundBodies, cast_result: CastResult, ground: Ground) -> None:
    for index in range(cast_result.feature_count + cast_result.speculative_count):
        extra = index - cast_result.feature_count
        body = (
            cast_result.features[index].body
            if extra < 0
            else cast_result.speculative_contacts[extra].body
        )
        if is_moving(ground.bodies[body]):
            add_ground_body(moving, ground.bodies[body], body)
