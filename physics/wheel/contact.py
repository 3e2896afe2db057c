"""Finds a wheel's contact patch among the features that its cast has kept."""

import math
from typing import NamedTuple

from physics.body.constraints import ContactConstraints, add_constraint
from physics.body.ground_bodies import FIXED, GroundBodies, add_load, find_ground_body, max_load
from physics.body.rigid import RigidBody
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Outputs, Scratch, State
from physics.core.tolerances import MIN_CONTACT_COSINE, SAME_NORMAL
from physics.core.vectors import UP, ZERO, Vec3, clamp, dot, normalized
from physics.ground.result import CastResult, cast_feature
from physics.ground.shape_cast import CastHit, TireShape
from physics.ground.sweep import Separation, separation_at
from physics.wheel.footprint import Contact, ground_inverse_mass, orient_patch, set_contact
from physics.wheel.record import Strut, WheelRecord, WheelRows

TIRE_DEFLECTION = 0.02  # of the radius: two contacts this near in height share the load
MAX_SQUASH = 0.1  # of the radius: a bottomed tire gives this much, and then the rim hits
TIRE_DAMPING_TIME = 0.01  # s of look-ahead in that sharing, which stands for the tire's damping


class Surroundings(NamedTuple):
    """What all the wheels of a chassis meet in one substep."""

    chassis: RigidBody
    ground: GroundBodies
    constraints: ContactConstraints
    elapsed: float  # s since the cast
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
def place_hub(
    state: State[WheelRecord],
    outputs: Outputs[WheelRecord],
    scratch: Scratch[Strut],
    shape: TireShape,
    ground_length: float,
) -> bool:
    """Puts the hub on the ground if the strut can push it there, and says whether it did."""
    strut, travel = state.strut, outputs.last_runtime_suspension_travel
    is_touching = ground_length <= min(strut.reach, travel)
    scratch.ground_length = ground_length if is_touching else min(strut.free_length, travel)
    state.spring.length = max(scratch.ground_length, 0.0)
    outputs.wheel_world_position = shape.top - shape.up * state.spring.length
    outputs.up, outputs.wheel_right = shape.up, shape.axle
    return is_touching


@kernel
def _push_per_strut_force(normal: Vec3, up: Vec3) -> Vec3:
    """A contact whose normal leans from the strut pushes with normal / cosine."""
    return normal * (1.0 / max(dot(normal, up), MIN_CONTACT_COSINE))


@shared_kernel
def _blend_second_contact(
    outputs: Outputs[WheelRecord],
    around: Surroundings,
    second: CastHit,
    body: int,
    gap: float,
    strut_force: float,
) -> None:
    """Splits the strut's force between two contacts, as the tire's own deflection would.

    The second contact is `gap` lower. Its share falls from 1/2 at no gap to 0 at a gap of one
    deflection, and the patch moves between the two points along the tread's arc.
    """
    patch, other = outputs.patch, outputs.second_contact
    first_push = _push_per_strut_force(patch.normal, outputs.up)
    second_push = _push_per_strut_force(second.normal, outputs.up)
    swing = second_push - first_push
    stable_deflection = 0.5 * strut_force * dot(swing, swing) / around.max_stiffness
    deflection = max(TIRE_DEFLECTION * patch.radius, stable_deflection)
    if gap > deflection:
        return
    motion = around.chassis.motion
    velocity = set_contact(other, second.normal, second.point, body, motion, around.ground)
    parting = (dot(velocity, second_push) - dot(patch.velocity, first_push)) * TIRE_DAMPING_TIME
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
        gap, slot = (
            separation_at(speculative, hub, around.elapsed),
            find_ground_body(around.ground, speculative.body),
        )
        add_constraint(around.constraints, gap, wheel, slot, reaction_scale)


@kernel
def find_patch(wheel: WheelRows, index: int, shape: TireShape, around: Surroundings) -> None:
    """Places the hub, and adds a contact constraint for each thing that the strut cannot ride."""
    model, _, state, outputs, scratch = wheel
    first, first_body, second, second_body = nearest_hits(
        scratch.cast_result, shape, around.elapsed
    )
    state.is_grounded = place_hub(state, outputs, scratch.strut, shape, first.length)
    scale = model.other_body_force_scale
    if scratch.cast_result.speculative_count > 0:
        _add_speculative_contacts(
            scratch.cast_result, around, outputs.wheel_world_position, index, scale
        )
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
        _blend_second_contact(outputs, around, second, second_body, gap, state.spring.force)
    state.spring.velocity = orient_patch(patch, shape.up, shape.axle, shape.crown)
    if first.length < 0.0:  # past the top of the travel, the rim may hit
        separation = (first.length + MAX_SQUASH * shape.radius) * dot(first.normal, shape.up)
        rim = Separation(separation, first.normal, first.point)
        add_constraint(around.constraints, rim, index, contact.ground_body, scale)


@kernel
def is_on_moving_ground(outputs: Outputs[WheelRecord]) -> bool:
    """For a grounded wheel."""
    second = outputs.second_contact
    return outputs.contact.ground_body != FIXED or (
        second.share > 0.0 and second.ground_body != FIXED
    )


@shared_kernel
def measure_loose_ground(wheel: WheelRows, chassis: RigidBody, ground: GroundBodies) -> None:
    """Finds how much a dynamic body under the tire gives, and what it has carried so far."""
    model, _, state, outputs, scratch = wheel
    first = ground_inverse_mass(outputs.contact, ground)
    second = ground_inverse_mass(outputs.second_contact, ground)
    contact = outputs.contact if first >= second else outputs.second_contact
    before, now = state.loose_ground, scratch.loose_ground
    carried = min(before.share / contact.share, 1.0) if contact.body == before.body else 0.0
    now.last_load = state.load * carried
    outputs.patch.ground_inverse_mass = (first + second) * model.other_body_force_scale
    before.body, before.share = -1, contact.share
    if outputs.patch.ground_inverse_mass > 0.0:
        before.body, prop = contact.body, ground.items[contact.ground_body]
        now.max_load = max_load(prop, chassis, contact.point, contact.normal) / contact.share


@shared_kernel
def load_ground(
    outputs: Outputs[WheelRecord], ground: GroundBodies, load: float, scale: float, step: float
) -> None:
    """Gives the body under each contact `scale` times the opposite of that contact's force."""
    contact: Contact
    for contact in (outputs.contact, outputs.second_contact):
        if contact.share > 0.0:
            push = _push_per_strut_force(contact.normal, outputs.up) * (load * outputs.patch.cosine)
            force = (push + outputs.friction_force) * (-contact.share * scale)
            add_load(ground, contact.ground_body, force, contact.point, step)
