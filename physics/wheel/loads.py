"""A tire's force on a prop, which gives way to it.

The force is first found as if the ground were firm. It then becomes a soft constraint on the prop,
which starts from that force and loses `rate` newtons for each m/s that the prop gives way by. That
is backward Euler on the prop's speed, so a prop of any mass is stable. What the solve changes of
the force, the relief, is then given to the chassis, the hub and the wheel's spin.
"""

import math
from typing import NamedTuple

from physics.body.constraints import (
    MAX_CONSTRAINTS,
    ContactConstraint,
    set_constraint,
    total_impulse,
)
from physics.body.ground_bodies import FIXED, GroundBodies, GroundBody
from physics.body.props import Props, push_prop
from physics.body.rigid import Motion, RigidBody, add_force, apply_impulse, velocity_at
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Outputs, Scratch, State
from physics.core.tolerances import CONTACT_LOOKAHEAD, TINY
from physics.core.vectors import ZERO, Vec3, dot, greater, lesser, norm, to_local, to_world
from physics.ground.result import CastResult
from physics.ground.sweep import Separation
from physics.tire.records import Patch, Tire
from physics.wheel.contact import push_per_strut_force
from physics.wheel.footprint import Contact
from physics.wheel.hub import ease_hub, push_rate
from physics.wheel.record import WheelRows, Wheels, wheel_at

PATCH_SIZE = 0.2  # radii from the middle of the contact patch to its sides


class Load(NamedTuple):
    patch: Patch
    force: Vec3  # on the tire
    rate: float  # N·s/m, along the normal
    shear_rate: float  # across it
    grip: float  # N: the most friction at this load
    owner: int  # the wheel's index; a span's comes after all of those
    scale: float  # of the force, that the prop takes


class Relief(NamedTuple):
    impulse: Vec3  # on the tire, beyond what it has had
    point: Vec3
    normal: Vec3
    speed: float  # of the prop, along that normal
    body: int
    elapsed: float
    step: float


@kernel
def _in_series(first: float, second: float) -> float:
    return first * second / (first + second + TINY)


@kernel
def shear_rate(tire: State[Tire], scratch: Scratch[Tire]) -> float:
    """That of the tread and the carcass together, in the stiffer direction.

    The tread's is at least its secant, so that friction ends when the prop has stopped sliding.
    """
    force = math.hypot(tire.longitudinal_force, tire.lateral_force)
    secant = force / (math.hypot(tire.longitudinal_sliding, tire.lateral_sliding) + TINY)
    tread = max(tire.tread.longitudinal.rate, tire.tread.lateral.rate, secant)
    return _in_series(tread, max(scratch.longitudinal_carcass.rate, scratch.lateral_carcass.rate))


@kernel
def _center_of_pressure(prop: GroundBody, contact: Outputs[Contact], patch: Patch) -> Vec3:
    """That of the part of the patch that is on the prop. At its very edge, a board would flip."""
    rotation, size, move = prop.motion.rotation, PATCH_SIZE * patch.radius, ZERO
    middle = contact.point - prop.motion.position
    for along in (-size, size):
        for across in (-size, size):
            corner = to_local(rotation, middle + patch.forward * along + patch.side * across)
            move += greater(lesser(corner, prop.high), prop.low) - corner
    move = to_world(rotation, move * 0.25)
    return contact.point + move - contact.normal * dot(move, contact.normal)


@shared_kernel
def add_load(
    copies: GroundBodies, props: Props, contact: Outputs[Contact], load: Load, step: float
) -> None:
    slot, normal, scale = contact.ground_body, contact.normal, load.scale * contact.share
    pressure = dot(load.force, normal)
    if slot == FIXED or copies.items[slot].mass == 0.0 or min(pressure, scale) < TINY:
        return
    give = normal * (-pressure / (load.rate + TINY))  # the speed at which it would feel nothing
    push_prop(copies, props, slot, give * (CONTACT_LOOKAHEAD * step))
    motion, loads = copies.items[slot].motion, props.items[slot].loads
    props.items[slot].tire_mass += max(load.rate, load.shear_rate) * scale * step
    point = _center_of_pressure(copies.items[slot], contact, load.patch)
    if loads.count == MAX_CONSTRAINTS:
        add_force(motion, load.force * -scale, point)
        return
    row, shear = loads.items[loads.count], load.force - normal * pressure
    loads.count += 1
    set_constraint(
        row, Separation(0.0, -normal, point), load.owner, contact.body, FIXED, load.scale
    )
    row.impulse, row.friction_impulse = pressure * scale * step, shear * (-scale * step)
    row.first_impulse, row.friction = total_impulse(row), max(norm(shear), load.grip) / pressure
    row.softness = 1.0 / (load.rate * scale * step + TINY)
    row.shear_softness = 1.0 / (load.shear_rate * scale * step + TINY)
    row.velocity = velocity_at(motion, point) + give + row.friction_impulse * row.shear_softness


@shared_kernel
def load_ground(wheels: Wheels, copies: GroundBodies, props: Props, step: float) -> None:
    """Gives the body under each of a wheel's two contacts its share of the force."""
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        model, _, state, outputs, scratch = wheel
        contact: Contact
        for contact in (outputs.contact, outputs.second_contact):
            if state.is_grounded and contact.share > 0.0:
                push, cosine = (
                    push_per_strut_force(contact.normal, outputs.up),
                    outputs.patch.cosine,
                )
                load = Load(
                    outputs.patch,
                    push * (state.load * cosine) + outputs.friction_force,
                    push_rate(wheel, step) * dot(push, push) * cosine / scratch.strut.slant,
                    shear_rate(state.tire, scratch.tire),
                    state.tire.tread.lateral.limit,
                    index,
                    model.other_body_force_scale,
                )
                add_load(copies, props, contact, load, step)


@kernel
def relief_of(load: ContactConstraint, prop: Motion, elapsed: float, step: float) -> Relief:
    impulse = (load.first_impulse - total_impulse(load)) * (1.0 / load.reaction_scale)
    speed = dot(velocity_at(prop, load.point), load.normal)
    return Relief(impulse, load.point, load.normal, speed, load.body, elapsed, step)


@shared_kernel
def follow_prop(cast_result: CastResult, chassis: RigidBody, relief: Relief) -> None:
    """Gives the chassis the relief, and the prop's features its mean speed since the cast."""
    apply_impulse(chassis, relief.impulse, relief.point)
    weight = relief.step / (relief.elapsed + relief.step)
    for index in range(cast_result.feature_count):
        if cast_result.features[index].body == relief.body:
            triangle = cast_result.features[index].triangle
            change = relief.speed - dot(triangle.shape_velocity, relief.normal)
            triangle.shape_velocity += relief.normal * (change * weight)


@kernel
def ease_wheel(wheel: WheelRows, chassis: RigidBody, relief: Relief) -> None:
    model, _, state, outputs, scratch = wheel
    patch, force = outputs.patch, relief.impulse * (1.0 / relief.step)
    follow_prop(scratch.cast_result, chassis, relief)
    along, across, load = (
        dot(force, patch.forward),
        dot(force, patch.side),
        dot(force, patch.normal),
    )
    ease_hub(wheel, chassis, load * scratch.strut.slant, relief.step)
    state.load = max(state.load + load, 0.0)
    state.tire.longitudinal_force += along
    state.tire.lateral_force += across
    outputs.friction_force += patch.forward * along + patch.side * across
    if state.angular_velocity != 0.0:  # else the brake holds it
        state.angular_velocity -= along * patch.radius * relief.step / model.inertia
