"""Each belt as one unknown of the drivetrain, in the shaft of its side's first road wheel."""

from typing import Any

from physics.body.rigid import Motion, shift_at
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import State
from physics.core.vectors import ZERO
from physics.ground.layout import Ground
from physics.ground.surface_map import surface_at
from physics.powertrain.shaft import Shafts
from physics.tire.friction import prepare_friction, release_friction
from physics.tire.slip import measure_slip
from physics.tire.tread import read_tread, update_grip
from physics.tracks.records import SIDES, Spans, Tracks, span_at
from physics.wheel.footprint import tread_velocity
from physics.wheel.readings import grip_multiplier, rolling_resistance
from physics.wheel.record import Wheels, wheel_at


@shared_kernel
def prepare_span_friction(
    spans: Spans,
    wheels: Wheels,
    chassis: State[Motion],
    ground: Ground,
    surfaces: Any,
    files: Any,
    contact_mass: float,
    elapsed: float,
    step: float,
) -> None:
    for index in range(spans.size):
        state, outputs, span = span_at(spans, index)
        tire, patch = state.tire, span.patch
        if not span.is_grounded:
            release_friction(tire, span.tire)
            continue
        model, _, wheel, _, _ = wheel_at(wheels, index % SIDES)
        contact, scale = outputs.contact, grip_multiplier(model, wheel.damage)
        surface = surface_at(ground, contact.body, contact.point, elapsed)
        update_grip(tire, model.friction, files, surfaces[surface], surface, scale)
        velocity = tread_velocity(patch, ZERO, chassis, model.force_app_point_distance)
        if wheel.is_static_friction:
            velocity += shift_at(chassis, patch.point) * (1.0 / step)
        measure_slip(tire, span.tire, patch, velocity, chassis.rotation.right)
        read_tread(tire, model.friction, files, span.tire.slip, span.tire.samples, span.load, True)
        spin = wheel.angular_velocity
        prepare_friction(model.friction, tire, span.tire, patch, contact_mass, spin, step)


@shared_kernel
def join_belts(shafts: Shafts, wheels: Wheels, spans: Spans, step: float) -> None:
    """Sums each side's inertia, momentum and drag. A span adds its friction, and has no mass."""
    for side in range(SIDES):
        inertia, momentum, drag = 0.0, 0.0, 0.0
        model, _, wheel, _, _ = wheel_at(wheels, side)
        for index in range(side, wheels.size, SIDES):
            inertia += 1.0 / shafts[index].inverse_inertia
            momentum += shafts[index].speed / shafts[index].inverse_inertia
            drag += shafts[index].drag_limit
        for index in range(side, spans.size, SIDES):
            state, _, span = span_at(spans, index)
            if span.is_grounded:
                lever = span.patch.radius * step
                inertia += lever * span.tire.force_per_spin
                momentum -= lever * span.tire.force_at_rest
                drag += rolling_resistance(model, wheel.damage, state.tire.grip, span.load) * step
        belt = shafts[side]
        belt.inverse_inertia, belt.drag_limit = 1.0 / inertia, drag
        belt.speed = belt.free_speed = momentum / inertia


@kernel
def run_belts(
    tracks: State[Tracks], shafts: Shafts, wheel_count: int, radius: float, step: float
) -> None:
    """Gives each road wheel the solved speed of its belt."""
    for index in range(SIDES, wheel_count):
        shafts[index].speed = shafts[index % SIDES].speed
    tracks.left_speed, tracks.right_speed = shafts[0].speed * radius, shafts[1].speed * radius
    tracks.left_distance += tracks.left_speed * step
    tracks.right_distance += tracks.right_speed * step
