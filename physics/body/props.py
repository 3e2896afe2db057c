"""A prop that a wheel pushes: its loads, and its contacts with whatever it may be pushed into.

A prop here is any dynamic body, another chassis too. It passes the push on to the props that it
touches, which are then solved as well.
"""

from typing import Any, NamedTuple

from physics.body.constraints import ContactConstraints, relax_constraints
from physics.body.ground_bodies import (
    FIXED,
    MAX_GROUND_BODIES,
    GroundBodies,
    GroundBody,
    add_ground_body,
    rigid_body_of,
)
from physics.body.hull.clearance import sweep_of, swept_box
from physics.body.hull.contacts import HullSearch, begin_contacts, find_hull_contacts, reset_filter
from physics.body.hull.obstacles import STATIC_GROUND, Obstacle, add_to_list, listed_at
from physics.body.hull.parts import part_at
from physics.body.rigid import angular_response, extrapolate, velocity_at
from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, PartList, Struct
from physics.core.tolerances import CONTACT_LOOKAHEAD, MAX_ITERATIONS, RESTING_GAP, SPEED_TOLERANCE
from physics.core.vectors import ZERO, Vec3, dot, norm, normalized, scaled, to_world, unsigned
from physics.ground.bvh import END, ROOT, overlaps, skip_subtree
from physics.ground.layout import Body, Ground

NO_ROW = -1
MAX_PAIRS = 50_000  # of vertices and triangles. Two bodies with more, as barrels are, are Bullet's
MAX_MARGIN = 0.05  # m. Bullet's usual one is 0.04


class Prop(Struct):
    """What is kept beside the copy of a body, once that is pushed."""

    row = Integer()  # among the chassis, if it is a unit of the pusher's own train
    is_searched = Flag()  # in this substep
    fall_time = Number()  # s of this tick for which it has had gravity and the user's forces
    tire_mass = Number()  # kg: the impulse with which the tires resist each m/s of it, in this tick
    stack = Integer()  # the same for props that touch, directly or not
    free_velocity = Vector()  # before this substep's constraints
    free_spin = Vector()
    loads = Part(ContactConstraints)
    contacts = Part(ContactConstraints)


class Props(Struct):
    search = Part(HullSearch)
    items = PartList(Prop, MAX_GROUND_BODIES)  # one for each ground body


class Loose(NamedTuple):
    """The moving bodies around one chassis, in one substep."""

    copies: GroundBodies
    props: Props
    ground: Ground
    chassis_rows: Any
    collision_group: int
    elapsed: float
    step: float


@shared_kernel
def push_prop(copies: GroundBodies, props: Props, slot: int, give: Vec3) -> None:
    """Has a dynamic body solved for the rest of the tick. The push may soon move it by `give`."""
    copy, prop = copies.items[slot], props.items[slot]
    if not copy.is_pushed:
        copy.is_pushed, prop.is_searched, prop.row, prop.fall_time = True, False, NO_ROW, 0.0
        prop.loads.count = prop.contacts.count = 0
        prop.tire_mass, prop.stack = 0.0, slot
    if not prop.is_searched and dot(give, give) > dot(copy.motion.shift, copy.motion.shift):
        copy.motion.shift = give


@kernel
def take_forces(copy: GroundBody, body: Body, gravity: Vec3) -> None:
    """Those that Bullet is about to apply. A copy has its part of them, as it has of the mass."""
    inputs, part = copy.inputs, copy.mass * body.inverse_mass
    inputs.gravity = scaled(body.linear_factor, gravity)
    inputs.external_acceleration = body.force * body.inverse_mass
    inputs.external_angular_acceleration = angular_response(rigid_body_of(copy), body.torque * part)


@shared_kernel
def settle(copies: GroundBodies, props: Props, slot: int) -> None:
    """Solves a prop's contacts alone."""
    contacts, body = props.items[slot].contacts, rigid_body_of(copies.items[slot])
    for _ in range(MAX_ITERATIONS):
        if relax_constraints(contacts, body, copies) < SPEED_TOLERANCE:
            break


@kernel
def lies_flat(copy: GroundBody, prop: Prop) -> bool:
    """Whether it touches fixed ground all around its middle, and not at one end as a ramp does."""
    offsets, count = ZERO, 0
    for index in range(prop.contacts.count):
        contact = prop.contacts.items[index]
        if contact.ground_body == FIXED and contact.separation == 0.0:
            offsets, count = offsets + contact.point - copy.motion.position, count + 1
    return norm(offsets) < 0.25 * norm(copy.high - copy.low) * count


@kernel
def freedom_of(copy: GroundBody, prop: Prop) -> float:
    """The part that the tires would leave of a change of its velocity."""
    freedom: float = copy.mass / (copy.mass + prop.tire_mass)
    return freedom


@shared_kernel
def find_prop_contacts(loose: Loose, slot: int) -> None:
    copy, search, ground, step = (
        loose.copies.items[slot],
        loose.props.search,
        loose.ground,
        loose.step,
    )
    body, prop = ground.bodies[copy.index], loose.props.items[slot]
    contacts = prop.contacts
    contacts.count = 0
    reset_filter(search.cast_filter, body)
    begin_contacts(search, contacts, body)
    margin = _list_neighbors(loose, slot)
    for number in range(search.movable.count):
        _meet(loose, slot, listed_at(search.movable, number))
    begin_contacts(search, contacts, body)  # so that those with other props crowd out none of these
    copy.motion.shift += normalized(copy.inputs.gravity) * margin
    find_hull_contacts(ground, search, contacts, body, copy.motion, STATIC_GROUND, step)
    copy.motion.shift = ZERO
    for index in range(contacts.count):
        contact = contacts.items[index]
        if prop.tire_mass > 0.0:
            contact.restitution = 0.0
        if contact.ground_body == FIXED and body.collision_group == 0:
            contact.separation -= margin
        if contact.separation < RESTING_GAP:
            contact.separation = 0.0
        if body.collision_group != 0 and not ground.bodies[contact.body].is_dynamic:
            # A chassis stops its own fall, so far as it is free to.
            fall = -dot(velocity_at(body, contact.point), contact.normal) * step
            contact.separation = max(contact.separation, fall * freedom_of(copy, prop))


@kernel
def _list_neighbors(loose: Loose, slot: int) -> float:
    """Those that can move, and those that it passes through. Returns the others' widest margin."""
    copy, search, ground = loose.copies.items[slot], loose.props.search, loose.ground
    own, node, margin = ground.bodies[copy.index], ROOT, 0.0
    sweep = sweep_of(search.size, copy.motion, CONTACT_LOOKAHEAD * loose.step)
    box = swept_box(own, copy.motion, sweep, MAX_MARGIN)
    half = to_world(unsigned(box.axes), box.half)
    low, high = box.center - half, box.center + half
    search.movable.count = search.filtered.count = 0
    corners = part_at(ground.geometry, own.hull_start, 0).vertex_count if own.hull_part_count else 0
    add_to_list(search.filtered, copy.index)
    while node != END:
        bvh_node = ground.tree[node]
        if overlaps(bvh_node.aabb_min, bvh_node.aabb_max, low, high):
            if bvh_node.collider < 0:
                node *= 2
                continue
            collider = ground.colliders[bvh_node.collider]
            if collider.is_present and overlaps(collider.aabb_min, collider.aabb_max, low, high):
                if _passes_through(own, ground.bodies[collider.body]):
                    add_to_list(search.filtered, collider.body)
                elif not collider.is_movable:
                    margin = max(margin, collider.margin)
                elif collider.body != copy.index and collider.triangle_count * corners < MAX_PAIRS:
                    add_to_list(search.movable, collider.body)
        node = skip_subtree(node)
    return margin


@kernel
def _passes_through(own: Body, other: Body) -> bool:
    """Two chassis do, here, since Bullet or a pile collides them."""
    are_chassis = own.collision_group != 0 and other.collision_group != 0
    return bool(are_chassis or (own.linkage != 0 and own.linkage == other.linkage))


@kernel
def _meet(loose: Loose, slot: int, index: int) -> None:
    """Adds the contacts with one movable body. One for which there is no room is left to Bullet."""
    copies, props, ground, chassis_rows, collision_group, elapsed, step = loose
    copy, contacts, other = copies.items[slot], props.items[slot].contacts, ground.bodies[index]
    count = copies.count
    other_slot = add_ground_body(copies, other, index)
    if other_slot == FIXED:
        return
    other_copy, other_prop = copies.items[other_slot], props.items[other_slot]
    is_own = other.collision_group == collision_group
    if other_copy.is_pushed and other_prop.is_searched and not is_own:
        return  # it has this pair
    if is_own:
        row = chassis_rows[other.row]
        other_copy.motion, other_copy.inputs = row.state.state, row.inputs.body
    elif other_slot == count:
        extrapolate(other_copy.motion, other, elapsed)
        other_copy.turn = other.angular_velocity * elapsed
    props.search.obstacle = other_copy.motion
    body, obstacle = ground.bodies[copy.index], Obstacle(index, other_slot)
    find_hull_contacts(ground, props.search, contacts, body, copy.motion, obstacle, step)
    is_met = False
    for number in range(contacts.count):
        is_met |= contacts.items[number].body == index
    if not is_met:
        copies.count = count
    elif other.is_dynamic:
        push_prop(copies, props, other_slot, copy.motion.shift)
        other_prop.tire_mass = max(other_prop.tire_mass, props.items[slot].tire_mass)
        former = other_prop.stack
        for number in range(copies.count):
            if props.items[number].stack == former:
                props.items[number].stack = props.items[slot].stack
        if is_own:
            other_prop.row = other.row
