"""Finds a hull's contacts. Most substeps need not, as `clearance` shows."""

import math
from typing import NamedTuple

import numpy as np

from physics.body.constraints import HULL, MAX_HULL_CONTACTS, ContactConstraints, set_constraint
from physics.body.hull.clearance import ClearPath, hull_size, sweep_of, swept_box
from physics.body.hull.culling import (
    Culling,
    add_to_bounds,
    begin_culling,
    check_floor,
    is_above_plane,
    is_beyond_a_face,
    is_under_floor,
    list_near,
    note_face_touch,
)
from physics.body.hull.features import (
    MISS,
    Sweep,
    Touch,
    clip_edge,
    corner_on_part,
    edge_on_edge,
    edge_room,
    vertex_on_face,
)
from physics.body.hull.manifold import NO_ROOM, Manifold, begin_manifold, slot_for, thin_out
from physics.body.hull.obstacles import (
    MAX_NEIGHBORS,
    NEAR_STATIC,
    BodyList,
    Obstacle,
    is_listed,
    set_relative,
)
from physics.body.hull.parts import EDGE_RUN, ConvexPart, part_at, run_bounds
from physics.body.hull.surface import SurfaceQuery, is_exposed, way_out
from physics.body.rigid import Motion, world_point
from physics.core.fields import Array, Number
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, Struct
from physics.core.roles import State
from physics.core.tolerances import CONTACT_LOOKAHEAD, CONTACT_MARGIN
from physics.core.vectors import ZERO, Vec3, dot, greater, lesser, to_local, to_world
from physics.ground.bvh import END, overlaps
from physics.ground.layout import PLANE, Body, Ground
from physics.ground.shape_cast import edge_count
from physics.ground.sweep import Separation
from physics.ground.triangle_cache import load_cached
from physics.ground.triangles import (
    CastFilter,
    Triangle,
    TriangleBatch,
    begin_search,
    next_batch,
)

MAX_CLIPPED_FACES = 128  # with more, clipping an edge costs more than the tests that it spares

FAR = Vec3(math.inf, math.inf, math.inf)


class HullSearch(Struct):
    size = Number()  # from the center of mass to the hull's farthest point, at most
    path = Part(ClearPath)
    movable = Part(BodyList)  # those that are near; for a chassis, the host lists the kinematic
    kinematic_slots = Array(np.int64, MAX_NEIGHBORS)  # of their copies
    filtered = Part(BodyList)  # those that the host lets the hull pass through
    obstacle = Part(Motion)  # where the caller has a single obstacle now
    relative = Part(Motion)
    culling = Part(Culling)
    manifold = Part(Manifold)
    cast_filter = Part(CastFilter)  # blank: a hull sees all that its mask does
    batch = Part(TriangleBatch)
    surface_batch = Part(TriangleBatch)


class _Query(NamedTuple):
    ground: Ground
    search: HullSearch
    constraints: ContactConstraints
    body: Body  # for its hull, mask and material
    motion: State[Motion]
    relative: State[Motion]  # the same, among the obstacle's triangles
    slot: int


@kernel
def reset_filter(cast_filter: CastFilter, body: Body) -> None:
    cast_filter.collision_group, cast_filter.ignored_count = body.collision_group, 0
    cast_filter.is_tangled = False


@kernel
def begin_contacts(search: HullSearch, constraints: ContactConstraints, body: Body) -> None:
    """The contacts that are found from now on, with any obstacle, make one manifold."""
    search.size = hull_size(body)
    begin_manifold(search.manifold, constraints, search.size)


@shared_kernel
def find_hull_contacts(
    ground: Ground,
    search: HullSearch,
    constraints: ContactConstraints,
    body: Body,
    motion: State[Motion],
    obstacle: Obstacle,
    step: float,
) -> None:
    """Adds a constraint for each place where the hull touches an obstacle, or soon may."""
    batch, relative, is_one = search.batch, motion, obstacle.body >= 0
    if is_one:
        relative = search.relative
        set_relative(relative, motion, ground.bodies[obstacle.body], search.obstacle)
    sweep = sweep_of(search.size, relative, CONTACT_LOOKAHEAD * step)
    box = swept_box(body, relative, sweep, CONTACT_MARGIN)
    query = _Query(ground, search, constraints, body, motion, relative, obstacle.slot)
    culling, batch.skips_movable = search.culling, not is_one
    begin_culling(culling, ground.geometry, body)
    near = search.path.triangles
    is_whole = False  # all the triangles are in the one batch, so the edges need no second search
    for are_edges in (False, True):
        begin_search(batch)
        is_first = True
        while is_first or not (is_whole or batch.next_node == END):
            if not is_whole:
                if not (obstacle.body == NEAR_STATIC and load_cached(ground, near, batch, box)):
                    next_batch(ground, search.cast_filter, batch, box, 0.0, body.mask)
                _take_batch(query, obstacle.body)
            is_whole, is_first = is_first and (is_whole or batch.next_node == END), False
            if are_edges:
                _meet_edges(query, sweep)
            else:
                _meet_faces(query, sweep)
        if not are_edges:
            check_floor(culling, ground.geometry, body, sweep)


@kernel
def _take_batch(query: _Query, wanted: int) -> None:
    """Keeps the obstacle's triangles, in the hull's frame."""
    batch, culling, kept = query.search.batch, query.search.culling, 0
    culling.aabb_min, culling.aabb_max = FAR, -FAR
    for index in range(batch.count):
        triangle, collider = batch.items[index], query.ground.colliders[batch.colliders[index]]
        is_wanted = wanted < 0 or triangle.body == wanted
        if is_wanted and not is_listed(query.search.filtered, triangle.body):
            _to_body_frame(triangle, query.relative)
            add_to_bounds(culling, triangle, collider.kind == PLANE or collider.is_box)
            batch.items[kept], batch.colliders[kept] = triangle, batch.colliders[index]
            kept += 1
    batch.count = kept


@kernel
def _meet_faces(query: _Query, sweep: Sweep) -> None:
    batch, culling, first = query.search.batch, query.search.culling, 0
    for number in range(query.body.hull_part_count if batch.count else 0):
        part, listed = part_at(query.ground.geometry, query.body.hull_start, number), 0
        while listed < part.vertex_count:
            listed = list_near(culling, part, sweep, listed)
            for index in range(batch.count if culling.near_count else 0):
                triangle, outside = batch.items[index], _unburied(query, part, index)
                for slot in range(culling.near_count if edge_count(triangle) > 1 else 0):
                    touch = vertex_on_face(outside, culling.near[slot], triangle, sweep)
                    if touch.normal != ZERO:
                        note_face_touch(culling, touch, triangle.radius, first + culling.near[slot])
                        _keep(query, touch, part.radius, triangle, True)
        first += part.vertex_count


@kernel
def _meet_edges(query: _Query, sweep: Sweep) -> None:
    batch, culling = query.search.batch, query.search.culling
    for number in range(query.body.hull_part_count):
        part = part_at(query.ground.geometry, query.body.hull_start, number)
        for index in range(batch.count):
            triangle = batch.items[index]
            if is_under_floor(culling, triangle):
                continue
            outside = _unburied(query, part, index)
            if is_above_plane(outside, triangle, sweep):
                continue
            if not is_beyond_a_face(culling, part, number, triangle, sweep):
                _meet_edges_of(query, outside, triangle, sweep)


@shared_kernel
def _unburied(query: _Query, part: ConvexPart, index: int) -> ConvexPart:
    """A part is pushed to its centroid's side of a triangle, so that must be outside a solid."""
    collider = query.ground.colliders[query.search.batch.colliders[index]]
    if collider.kind != PLANE and not collider.is_box:
        return part
    owner, motion = query.ground.bodies[collider.body], query.relative
    outward = to_local(
        motion.rotation, way_out(owner, collider, world_point(motion, part.centroid))
    )
    centroid = part.centroid + outward * (2.0 * query.search.size)
    return ConvexPart(part[0], part[1], part[2], part[3], part[4], part[5], centroid)


@kernel
def _to_body_frame(triangle: Triangle, motion: State[Motion]) -> None:
    triangle.a = to_local(motion.rotation, triangle.a - motion.position)
    triangle.b = to_local(motion.rotation, triangle.b - motion.position)
    triangle.c = to_local(motion.rotation, triangle.c - motion.position)
    triangle.normal = to_local(motion.rotation, triangle.normal)


@kernel
def _meet_edges_of(query: _Query, part: ConvexPart, triangle: Triangle, sweep: Sweep) -> None:
    a, b, c, radius = triangle.a, triangle.b, triangle.c, part.radius + triangle.radius
    for _ in range(3):  # a capsule's corners are its two ends
        if part.face_count > MAX_CLIPPED_FACES or clip_edge(part, a, b, radius, sweep):
            touch = corner_on_part(part, a, radius, sweep) if part.face_count > 0 else MISS
            if touch.normal != ZERO:
                _keep(query, touch, part.radius, triangle, False)
            room = edge_room(sweep, radius)
            low, high = lesser(a, b) - room, greater(a, b) + room
            for first in range(0, part.edge_count, EDGE_RUN):
                run_min, run_max = run_bounds(part, first // EDGE_RUN)
                count = (
                    min(EDGE_RUN, part.edge_count - first)
                    if overlaps(low, high, run_min, run_max)
                    else 0
                )
                for index in range(first, first + count):
                    touch = edge_on_edge(part, index, a, b - a, triangle, sweep)
                    if touch.normal != ZERO:
                        _keep(query, touch, part.radius, triangle, False)
        a, b, c = b, c, a


@shared_kernel
def _keep(query: _Query, touch: Touch, radius: float, triangle: Triangle, is_face: bool) -> None:
    """Adds a contact, if the manifold has use for it and it is on the outside of the ground."""
    ground, search, constraints, body, motion, relative, ground_body = query
    normal, origin = to_world(motion.rotation, touch.normal), world_point(motion, touch.hull_point)
    gap = Separation(touch.separation, normal, origin - normal * radius)
    slot = slot_for(search.manifold, constraints, gap.point, normal, gap.distance)
    if slot == NO_ROOM:
        return
    if not is_face or gap.distance > CONTACT_MARGIN:
        normal, origin = (
            to_world(relative.rotation, touch.normal),
            world_point(relative, touch.hull_point),
        )
        point = world_point(relative, touch.ground_point) + normal * triangle.radius
        if dot(origin - point, normal) < 0.0:
            origin = point
        around = SurfaceQuery(search.cast_filter, search.surface_batch, search.filtered, body.mask)
        if not is_exposed(ground, around, triangle.body, origin, point, normal, is_face):
            return
    contact, other = constraints.items[slot], ground.bodies[triangle.body]
    set_constraint(contact, gap, HULL, triangle.body, ground_body, 1.0)
    contact.ground_move = other.last_move
    contact.friction = body.friction * other.friction
    contact.restitution = body.restitution * other.restitution
    constraints.count = max(constraints.count, slot + 1)
    if constraints.count - search.manifold.first > MAX_HULL_CONTACTS:
        thin_out(search.manifold, constraints)
