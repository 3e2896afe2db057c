"""Finds a wheel's contact patch among the features that its cast has kept."""

import math
from typing import NamedTuple

from physics.body.constraints import ContactConstraints, add_constraint
from physics.body.ground_bodies import FIXED, GroundBodies, find_ground_body
from physics.body.rigid import RigidBody
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, Outputs, State
from physics.core.tolerances import (
    CAST_MARGIN,
    FLATTENING_RATE,
    MAX_RECOVERY_SPEED,
    MIN_CONTACT_COSINE,
    MIN_SHARING_DEPTH,
    RIGID_SQUASH,
    SAME_NORMAL,
    SHARING_LOOKAHEAD,
)
from physics.core.vectors import UP, ZERO, Vec3, clamp, dot, normalized
from physics.ground.result import CastResult, cast_feature
from physics.ground.shape_cast import CastHit, TireShape
from physics.ground.sweep import Separation, separation_at
from physics.wheel.footprint import orient_patch, set_contact
from physics.wheel.record import WheelRecord, WheelRows


class Surroundings(NamedTuple):
    """What all the wheels of a chassis meet in one substep."""

    chassis: RigidBody
    ground: GroundBodies
    constraints: ContactConstraints
    elapsed: float  # s since the cast
    step: float
    max_stiffness: float


@kernel
def nearest_hits(
    cast_result: CastResult, shape: TireShape, elapsed: float
) -> tuple[CastHit, int, CastHit, int]:
    """The hit that lifts the wheel most, the next that faces another way, and their bodies."""
    first = second = CastHit(math.inf, UP, ZERO, False)
    first_body = second_body = 0
    for index in range(cast_result.feature_count):
        feature = cast_result.features[index]
        hit = cast_feature(feature, shape, elapsed)
        if hit.length < second.length:
            is_distinct = dot(hit.normal, first.normal) < SAME_NORMAL
            if hit.length < first.length:
                if is_distinct:
                    second, second_body = first, first_body
                first, first_body = hit, feature.body
            elif is_distinct:
                second, second_body = hit, feature.body
    return first, first_body, second, second_body


@kernel
def max_hub_lift(ground: GroundBodies, body: int, step: float) -> float:
    """How far a body that is through the rim may put the hub up at once.

    That takes no force, so a prop may do it only slowly, or a light one would wind up the spring.
    """
    slot = find_ground_body(ground, body) if ground.count > 0 else FIXED
    is_prop = slot != FIXED and ground.items[slot].mass > 0.0
    return MAX_RECOVERY_SPEED * step if is_prop else math.inf


@kernel
def place_hub(wheel: WheelRows, shape: TireShape, hit_length: float, max_lift: float) -> bool:
    """Puts the hub where its speed has taken it, or on its rim. Says whether the tire touches."""
    model, _, state, outputs, scratch = wheel
    strut, travel = state.strut, outputs.last_runtime_suspension_travel
    ground = hit_length + strut.flattening + state.sinking.depth
    depth, reach = model.strut.rim_depth, strut.reach
    if not strut.is_seated:
        depth, reach = min(state.tire_deflection, depth), travel
    elif max_lift < math.inf:
        ground = max(ground, min(strut.free_length, travel) - depth - max_lift)
    is_stopped = ground + depth <= min(reach, travel)
    length = ground + depth if is_stopped else min(strut.free_length, travel)
    scratch.strut.is_on_rim = is_stopped and depth == model.strut.rim_depth
    scratch.strut.length, scratch.strut.deflection = length, max(length - ground, 0.0)
    outputs.strut.clearance, state.spring.length = ground - length, max(length, 0.0)
    state.tire_deflection = max(state.spring.length - ground, 0.0)
    outputs.wheel_world_position = shape.top - shape.up * state.spring.length
    outputs.up, outputs.wheel_right = shape.up, shape.axle
    is_touching: bool = is_stopped or length > ground
    return is_touching


@kernel
def tread_length(model: Model[WheelRecord], state: State[WheelRecord]) -> float:
    """The strut's length at which the cast's rigid shape lies where the deflected tread does.

    The cast knows only the untouched surface of soil, so a sunk tire is cast as if it stood there.
    """
    give = min(state.tire_deflection, model.strut.rim_depth) + state.strut.flattening
    length: float = state.spring.length - give - state.sinking.depth
    return length


@kernel
def _flatten_tread(wheel: WheelRows, shape: TireShape, normal: Vec3, step: float) -> None:
    """A tilted tire does not ride on its shoulder, as the cast's cylinder does, but lies flat.

    The ground pushes under the hub for as long as the tread reaches there. So the shoulder gives
    by all that it stands out past the radius, and the hub's height does not depend on the tilt.
    """
    model, strut = wheel.model.strut, wheel.state.strut
    tilt = min(abs(dot(normal, shape.axle)), model.flat_tilt)
    proud = (shape.half_width - shape.crown) * tilt
    # The radius loses 1 - cos, here as a series in the sine.
    proud -= (shape.radius - shape.crown) * 0.5 * tilt * tilt * (1.0 + 0.25 * tilt * tilt)
    blend = min(FLATTENING_RATE * step, 1.0) if strut.is_seated else 1.0
    strut.flattening += (min(proud, model.rim_depth) - strut.flattening) * blend


@kernel
def push_per_strut_force(normal: Vec3, up: Vec3) -> Vec3:
    """A contact whose normal leans from the strut pushes with normal / cosine."""
    return normal * (1.0 / max(dot(normal, up), MIN_CONTACT_COSINE))


@shared_kernel
def _blend_second_contact(
    outputs: Outputs[WheelRecord],
    around: Surroundings,
    second: CastHit,
    body: int,
    gap: float,
    tire_deflection: float,
    strut_force: float,
) -> None:
    """Splits the tire's push between two contacts, by how far each is pressed in.

    The second contact is `gap` lower. Its share falls from 1/2 at no gap to 0 at a gap of one
    deflection, and the patch moves between the two points along the tread's arc. The cast reports
    no second contact beyond its margin, so a deeper deflection counts as that.
    """
    patch, other = outputs.patch, outputs.second_contact
    first_push = push_per_strut_force(patch.normal, outputs.up)
    second_push = push_per_strut_force(second.normal, outputs.up)
    swing = second_push - first_push
    stable_deflection = 0.5 * strut_force * dot(swing, swing) / around.max_stiffness
    least = max(MIN_SHARING_DEPTH * patch.radius, stable_deflection)
    deflection = max(min(tire_deflection, CAST_MARGIN * patch.radius), least)
    if gap > deflection:
        return
    motion = around.chassis.motion
    velocity = set_contact(other, second.normal, second.point, body, motion, around.ground)
    parting = (dot(velocity, second_push) - dot(patch.velocity, first_push)) * SHARING_LOOKAHEAD
    room = deflection - gap
    other.share = clamp((room - clamp(parting, -room, room)) / (2.0 * deflection), 0.0, 1.0)
    outputs.contact.share = 1.0 - other.share
    patch.normal = normalized(first_push + swing * other.share)
    patch.velocity += (velocity - patch.velocity) * other.share
    chord = patch.point + (second.point - patch.point) * other.share
    depth = dot(outputs.wheel_world_position - chord, patch.normal)
    evenness = 4.0 * other.share * outputs.contact.share  # 1 midway, where the arc is deepest
    patch.point = chord - patch.normal * (max(patch.radius - depth, 0.0) * evenness)
    patch.is_edge = patch.is_edge or second.is_edge


@shared_kernel
def _add_speculative_contacts(
    cast_result: CastResult, around: Surroundings, hub: Vec3, wheel: int, reaction_scale: float
) -> None:
    for index in range(cast_result.speculative_count):
        speculative = cast_result.speculative_contacts[index]
        gap = separation_at(speculative, hub, around.elapsed)
        slot = find_ground_body(around.ground, speculative.body)
        add_constraint(around.constraints, gap, wheel, speculative.body, slot, reaction_scale)


@kernel
def _lowered(hit: CastHit, up: Vec3, depth: float) -> CastHit:
    return CastHit(hit.length + depth, hit.normal, hit.point - up * depth, hit.is_edge)


@kernel
def find_patch(wheel: WheelRows, index: int, shape: TireShape, around: Surroundings) -> None:
    """Places the hub, and adds a contact constraint for each thing that the strut cannot ride."""
    model, _, state, outputs, scratch = wheel
    first, first_body, second, second_body = nearest_hits(
        scratch.cast_result, shape, around.elapsed
    )
    if first.length < math.inf and not first.is_edge:
        _flatten_tread(wheel, shape, first.normal, around.step)
    most = max_hub_lift(around.ground, first_body, around.step)
    state.is_grounded = place_hub(wheel, shape, first.length, most)
    scale, sunk = model.other_body_force_scale, state.sinking.depth
    if sunk > 0.0:
        first, second = _lowered(first, shape.up, sunk), _lowered(second, shape.up, sunk)
    if scratch.cast_result.speculative_count > 0:
        hub = outputs.wheel_world_position + shape.up * sunk
        _add_speculative_contacts(scratch.cast_result, around, hub, index, scale)
    patch, contact, motion = outputs.patch, outputs.contact, around.chassis.motion
    patch.radius, outputs.second_contact.share = shape.radius, 0.0
    if not state.is_grounded:
        return
    patch.velocity = set_contact(
        contact, first.normal, first.point, first_body, motion, around.ground
    )
    patch.normal, patch.point, patch.is_edge = first.normal, first.point, first.is_edge
    if second.length < math.inf:
        gap = second.length - first.length
        depth, force = scratch.strut.deflection, state.spring.force
        _blend_second_contact(outputs, around, second, second_body, gap, depth, force)
    scratch.strut.ground_speed = orient_patch(patch, shape.up, shape.axle, shape.crown)
    if scratch.strut.is_on_rim:
        state.spring.velocity = scratch.strut.ground_speed
    if first.length < 0.0:  # with the hub at the top of its travel, the rim would stop the body
        squash = max(model.strut.rim_depth, RIGID_SQUASH * shape.radius) + state.strut.flattening
        separation = (first.length + squash) * dot(first.normal, shape.up)
        rim = Separation(separation, first.normal, first.point)
        add_constraint(around.constraints, rim, index, first_body, contact.ground_body, scale)
