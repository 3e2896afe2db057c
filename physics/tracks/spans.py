"""The belt between road wheels: ground that pokes into a span lifts its ends, and grips it.

A span's load is `stiffness · depth · (1 - damping · speed apart)`, Hunt and Crossley's model.
"""

from physics.body.ground_bodies import GroundBodies
from physics.body.props import Props
from physics.body.rigid import Motion, RigidBody, velocity_at, world_point
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, State
from physics.core.vectors import ZERO, Vec3, clamp, dot
from physics.ground.layout import Ground
from physics.ground.spans import SpanHit, cast_span, cast_span_feature
from physics.ground.triangles import CastFilter
from physics.tire.friction import finish_friction
from physics.tracks.records import SIDES, Spans, Tracks, span_at
from physics.wheel.contact import Surroundings, tread_length
from physics.wheel.footprint import add_tire_force, orient_patch, set_contact
from physics.wheel.hub import ease_hub
from physics.wheel.loads import Load, Relief, add_load, follow_prop, shear_rate
from physics.wheel.record import Coupling, Wheels, wheel_at

SLACK = 0.015  # of the radius: ground pokes this far into a span before it bears
BELT_DAMPING = 0.5  # s/m
MAX_HYSTERESIS = 2.0  # times its force at a standstill


@shared_kernel
def _span_end(tracks: Model[Tracks], wheels: Wheels, chassis: State[Motion], index: int) -> Vec3:
    """The hub of the road wheel at `index`, or the idler or sprocket just beyond either end."""
    if 0 <= index < wheels.size:
        model, _, state, _, _ = wheel_at(wheels, index)
        drop = model.strut.up * tread_length(model, state)  # the belt runs under a deflected tire
        return world_point(chassis, state.alignment.top - drop)
    end = tracks.local_idler if index < 0 else tracks.local_sprocket
    x = wheel_at(wheels, index % SIDES).model.strut.mount.x
    nearest = wheel_at(wheels, index + SIDES if index < 0 else index - SIDES)
    return world_point(chassis, Vec3(x, end.y, end.z + nearest.state.sinking.depth))


@kernel
def cast_spans(
    tracks: Model[Tracks],
    spans: Spans,
    wheels: Wheels,
    chassis: State[Motion],
    ground: Ground,
    near: CastFilter,
    dt: float,
) -> None:
    for index in range(spans.size):
        state, _, scratch = span_at(spans, index)
        wheel, axle = wheel_at(wheels, index % SIDES).model, chassis.rotation.right
        rear = _span_end(tracks, wheels, chassis, index)
        front = _span_end(tracks, wheels, chassis, index - SIDES)
        radius, half_width = wheel.wheel.radius, 0.5 * wheel.wheel.width
        velocity = velocity_at(chassis, (rear + front) * 0.5)
        cast_span(
            ground,
            near,
            state.triangles,
            scratch.cast_result,
            rear,
            front,
            axle,
            radius,
            half_width,
            velocity,
            dt,
            wheel.layer_mask,
        )


@kernel
def _lift(strut: Coupling, force: float, stiffness: float) -> None:
    strut.force -= force
    strut.stiffness += stiffness


@shared_kernel
def load_spans(tracks: Model[Tracks], spans: Spans, wheels: Wheels, around: Surroundings) -> None:
    """Finds each span's patch and load, and passes the load on to the struts at its ends."""
    chassis, stiffness = around.chassis.motion, min(tracks.belt_stiffness, around.max_stiffness)
    axle = chassis.rotation.right
    for index in range(spans.size):
        _, outputs, span = span_at(spans, index)
        radius = wheel_at(wheels, index % SIDES).model.wheel.radius
        deepest, body = SpanHit(SLACK * radius, 0.0, ZERO, ZERO), -1
        for kept in range(span.cast_result.feature_count):
            feature = span.cast_result.features[kept]
            rear = _span_end(tracks, wheels, chassis, index)
            front = _span_end(tracks, wheels, chassis, index - SIDES)
            hit = cast_span_feature(feature, rear, front, axle, radius, around.elapsed)
            if hit.depth > deepest.depth:
                deepest, body = hit, feature.body
        span.is_grounded = body >= 0
        if not span.is_grounded:
            continue
        patch, normal, point = span.patch, deepest.normal, deepest.point
        patch.velocity = set_contact(outputs.contact, normal, point, body, chassis, around.ground)
        patch.normal, patch.point, patch.radius = normal, point, radius
        apart = orient_patch(patch, normal, axle, 0.0)
        hysteresis = clamp(1.0 - BELT_DAMPING * apart, 0.0, MAX_HYSTERESIS)
        spring = stiffness * (deepest.depth - SLACK * radius)
        span.load, span.fraction = spring * hysteresis, deepest.fraction
        span.rate = stiffness * around.step + spring * BELT_DAMPING
        lift = span.load * dot(normal, chassis.rotation.up)
        if index < wheels.size:
            _lift(
                wheel_at(wheels, index).scratch.coupling, lift * (1.0 - deepest.fraction), stiffness
            )
        if index >= SIDES:
            _lift(
                wheel_at(wheels, index - SIDES).scratch.coupling, lift * deepest.fraction, stiffness
            )


@shared_kernel
def apply_span_forces(
    spans: Spans,
    wheels: Wheels,
    chassis: State[Motion],
    ground: GroundBodies,
    props: Props,
    step: float,
) -> None:
    for index in range(spans.size):
        state, outputs, span = span_at(spans, index)
        if span.is_grounded:
            wheel, patch = wheel_at(wheels, index % SIDES), span.patch
            friction = finish_friction(state.tire, span.tire, patch, wheel.state.angular_velocity)
            add_tire_force(
                chassis, patch, span.load, friction, wheel.model.force_app_point_distance
            )
            if ground.count > 0:
                force, grip = patch.normal * span.load + friction, state.tire.tread.lateral.limit
                shear, scale = shear_rate(state.tire, span.tire), wheel.model.other_body_force_scale
                load = Load(patch, force, span.rate, shear, grip, wheels.size + index, scale)
                add_load(ground, props, outputs.contact, load, step)


@kernel
def ease_span(spans: Spans, index: int, wheels: Wheels, chassis: RigidBody, relief: Relief) -> None:
    """A belt is too heavy for the relief to change its speed."""
    span = span_at(spans, index).scratch
    follow_prop(span.cast_result, chassis, relief)
    lift = dot(relief.impulse, relief.normal) * dot(relief.normal, chassis.motion.rotation.up)
    for end, share in ((index, 1.0 - span.fraction), (index - SIDES, span.fraction)):
        if 0 <= end < wheels.size:
            ease_hub(wheel_at(wheels, end), chassis, lift * share / relief.step, relief.step)
