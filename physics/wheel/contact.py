"""Finds a wheel's contact patch among the features that its cast has kept."""

import math

from physics.chassis.blocks import add_block
from physics.chassis.body import greatest_mobility, velocity_at
from physics.chassis.record import Chassis
from physics.chassis.supports import NO_SUPPORT, bearable_load, find_support, ground_velocity
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import TINY, UP, ZERO, Vec3, clamp, cross, dot, norm, normalized
from physics.ground.blockers import clearance
from physics.ground.probe import measure
from physics.ground.touch import Tire, Touch
from physics.wheel.record import WheelRecord
from physics.wheel.state import Contact

SAME_NORMAL = 0.999  # cosine above which two touches are one contact
MIN_COSINE = 0.2  # bounds the normal force as the contact nears hub height
TIRE_DEFLECTION = 0.02  # of the radius: two contacts this near in height share the load
MAX_SQUASH = 0.1  # of the radius: a bottomed tire gives this much, and then the rim hits
SHARING_LEAD = 0.01  # s of look-ahead in that sharing, which is the tire's damping
CROWN_SHARE = 0.999  # leaves a ball-shaped tire some radius when it lies on its side


@kernel
def nearest_touches(
    wheel: WheelRecord, tire: Tire, elapsed: float
) -> tuple[Touch, int, Touch, int]:
    """The touch that lifts the wheel most, the next that faces another way, and their bodies."""
    first = second = Touch(math.inf, UP, ZERO, False)
    first_body = second_body = 0
    for place in range(wheel.probe.feature_count):
        feature = wheel.probe.features[place]
        touch = measure(feature, tire, elapsed)
        if touch.length < second.length:
            is_distinct = dot(touch.normal, first.normal) < SAME_NORMAL
            if touch.length < first.length:
                if is_distinct:
                    second, second_body = first, first_body
                first, first_body = touch, feature.body
            elif is_distinct:
                second, second_body = touch, feature.body
    return first, first_body, second, second_body


@kernel
def rest_hub(wheel: WheelRecord, tire: Tire, ground_length: float) -> bool:
    """Puts the hub on the ground if it can get there, and says whether it did."""
    travel = wheel.last_runtime_suspension_travel
    is_touching = ground_length <= min(wheel.reach, travel)
    wheel.ground_length = ground_length if is_touching else min(wheel.free_length, travel)
    wheel.spring.length = max(wheel.ground_length, 0.0)
    wheel.wheel_world_position = tire.top - tire.up * wheel.spring.length
    wheel.up, wheel.wheel_right = tire.up, tire.axle
    return is_touching


@kernel
def record_contact(
    group: Chassis, wheel: WheelRecord, contact: Contact, normal: Vec3, point: Vec3, body: int
) -> Vec3:
    """Fills in a contact, and returns the chassis's velocity over the ground there."""
    contact.point, contact.normal, contact.body = point, normal, body
    contact.share, contact.support = 1.0, NO_SUPPORT
    velocity = velocity_at(group.state, point)
    if wheel.is_near_moving_ground:
        contact.support = find_support(group, body)
        if contact.support != NO_SUPPORT:
            group.supports[contact.support].contacts += 1
            velocity -= ground_velocity(group, contact.support, point)
    return velocity


@shared_kernel
def _share_with(group: Chassis, wheel: WheelRecord, second: Touch, body: int, gap: float) -> None:
    """Splits the strut's force between two contacts, as the tire's own give would."""
    patch, other = wheel.patch, wheel.second_contact
    # Per unit of strut force each contact pushes with normal / cosine.
    first_push = patch.normal * (1.0 / max(dot(patch.normal, wheel.up), MIN_COSINE))
    second_push = second.normal * (1.0 / max(dot(second.normal, wheel.up), MIN_COSINE))
    swing = second_push - first_push
    stable_give = 0.5 * wheel.spring.force * dot(swing, swing) / group.max_stiffness
    give = max(TIRE_DEFLECTION * wheel.wheel.radius, stable_give)
    if gap > give:
        return
    velocity = record_contact(group, wheel, other, second.normal, second.point, body)
    parting = (dot(velocity, second_push) - dot(patch.velocity, first_push)) * SHARING_LEAD
    room = give - gap
    other.share = clamp((room - clamp(parting, -room, room)) / (2.0 * give), 0.0, 1.0)
    wheel.contact.share = 1.0 - other.share
    patch.normal = normalized(first_push + swing * other.share)
    patch.velocity += (velocity - patch.velocity) * other.share
    chord = patch.point + (second.point - patch.point) * other.share
    depth = dot(wheel.wheel_world_position - chord, patch.normal)
    evenness = 4.0 * other.share * wheel.contact.share  # 1 midway, where the arc is deepest
    patch.point = chord - patch.normal * (max(patch.radius - depth, 0.0) * evenness)
    patch.is_edge = patch.is_edge or second.is_edge


@kernel
def orient_patch(wheel: WheelRecord) -> None:
    """Gives the patch its directions, and the hub the speed that following the ground takes."""
    patch = wheel.patch
    patch.cosine = max(dot(patch.normal, wheel.up), MIN_COSINE)
    ahead = cross(patch.normal, wheel.wheel_right)
    upright = norm(ahead)
    patch.forward = ahead * (1.0 / (upright + TINY))
    patch.side = cross(patch.forward, patch.normal)
    patch.radius -= min(wheel.wheel.crown_radius, patch.radius) * (1.0 - upright) * CROWN_SHARE
    wheel.spring.velocity = dot(patch.velocity, patch.normal) / patch.cosine


@shared_kernel
def _meet_blockers(group: Chassis, wheel: WheelRecord, row: int, step: float) -> None:
    for place in range(wheel.probe.blocker_count):
        blocker = wheel.probe.blockers[place]
        gap = clearance(blocker, wheel.wheel_world_position, group.elapsed)
        support = find_support(group, blocker.body)
        add_block(group, row, support, gap.distance, gap.normal, gap.point, step)


@kernel
def find_patch(group: Chassis, wheel: WheelRecord, tire: Tire, row: int, step: float) -> None:
    first, first_body, second, second_body = nearest_touches(wheel, tire, group.elapsed)
    wheel.is_grounded = rest_hub(wheel, tire, first.length)
    if wheel.probe.blocker_count > 0:
        _meet_blockers(group, wheel, row, step)
    wheel.second_contact.share = 0.0
    if not wheel.is_grounded:
        return
    patch, contact = wheel.patch, wheel.contact
    patch.velocity = record_contact(group, wheel, contact, first.normal, first.point, first_body)
    patch.normal, patch.point, patch.is_edge = first.normal, first.point, first.is_edge
    patch.radius = tire.radius
    if second.length < math.inf:
        _share_with(group, wheel, second, second_body, second.length - first.length)
    orient_patch(wheel)
    if first.length < 0.0:
        gap = (first.length + MAX_SQUASH * tire.radius) * dot(first.normal, tire.up)
        add_block(group, row, contact.support, gap, first.normal, first.point, step)


@kernel
def _mobility_at(group: Chassis, contact: Contact) -> float:
    if contact.share == 0.0 or contact.support == NO_SUPPORT:
        return 0.0
    support = group.supports[contact.support]
    crowd: int = support.contacts
    return greatest_mobility(support.state, contact.point) * crowd * contact.share


@shared_kernel
def meet_loose_ground(group: Chassis, wheel: WheelRecord) -> None:
    """How much it may give per impulse with all its wheels pushing, and what it has borne."""
    patch = wheel.patch
    first, second = _mobility_at(group, wheel.contact), _mobility_at(group, wheel.second_contact)
    contact = wheel.contact if first >= second else wheel.second_contact
    is_same = patch.mobility > 0.0 and contact.body == patch.loose_body
    patch.loose_load = wheel.load * min(patch.loose_share / contact.share, 1.0) if is_same else 0.0
    patch.loose_body, patch.loose_share = contact.body, contact.share
    patch.mobility = (first + second) * wheel.other_body_force_scale
    if patch.mobility > 0.0:
        bearable = bearable_load(group, contact.support, contact.point, contact.normal)
        patch.most_load = bearable / contact.share
