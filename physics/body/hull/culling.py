"""Spares a hull on a fine mesh most of its pairs of features.

A batch of triangles meets only the vertices that are near it. Edges are tested after all the faces,
and most are passed over: those under a plane that already holds the whole hull up, those beyond one
of the hull's faces, and those of a triangle whose plane the hull cannot reach.
"""

import math

import numpy as np
from numpy.typing import NDArray

from physics.body.hull.features import Sweep, Touch, lowest_along, margin_along, outermost_face
from physics.body.hull.parts import ConvexPart, part_at, vertex_at
from physics.core.fields import Array, Flag, Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.tolerances import CONTACT_MARGIN, SEAM_ANGLE, SEAM_WIDTH
from physics.core.vectors import ZERO, Vec3, dot, greater, lesser, norm
from physics.ground.bvh import clip_ray, overlaps, reciprocal
from physics.ground.layout import Body
from physics.ground.shape_cast import facing_normal, triangle_support
from physics.ground.triangles import Triangle

MAX_NEAR, MAX_MARKED = 64, 4096


class Culling(Struct):
    """All in the hull's frame."""

    aabb_min = Vector()  # around the batch
    aabb_max = Vector()
    near_count = Integer()
    near = Array(np.int32, MAX_NEAR)  # vertices of one part
    floor_normal = Vector()  # of the first face that a vertex has met
    floor_offset = Number()
    is_carried = Flag()  # every vertex that can reach that plane has met a face in it
    is_on_floor = Array(np.uint8, MAX_MARKED)  # for the vertices of all the parts in turn
    face_normal = Vector()  # of the last face of the hull that a triangle was beyond
    face_offset = Number()
    face_part = Integer()


@kernel
def begin_culling(culling: Culling, floats: NDArray[np.float32], body: Body) -> None:
    culling.floor_normal, culling.is_carried, culling.face_part, count = ZERO, False, -1, 0
    for number in range(body.hull_part_count):
        count += part_at(floats, body.hull_start, number).vertex_count
    for index in range(min(count, MAX_MARKED)):
        culling.is_on_floor[index] = 0


@kernel
def add_to_bounds(culling: Culling, triangle: Triangle, is_solid: bool) -> None:
    """Any vertex may be buried in a solid, so that has no bounds."""
    radius = math.inf if is_solid else triangle.radius
    room, (a, b, c) = Vec3(radius, radius, radius), (triangle.a, triangle.b, triangle.c)
    culling.aabb_min = lesser(culling.aabb_min, lesser(lesser(a, b), c) - room)
    culling.aabb_max = greater(culling.aabb_max, greater(greater(a, b), c) + room)


@kernel
def list_near(culling: Culling, part: ConvexPart, sweep: Sweep, index: int) -> int:
    """Those from `index` on that can reach the batch, or are through it. Returns where to go on."""
    reach = 2.0 * (part.radius + CONTACT_MARGIN + sweep.swing + norm(sweep.travel))
    room = Vec3(reach, reach, reach)
    low, high, culling.near_count = culling.aabb_min - room, culling.aabb_max + room, 0
    while index < part.vertex_count and culling.near_count < MAX_NEAR:
        vertex = vertex_at(part, index)
        if overlaps(low, high, lesser(vertex, part.centroid), greater(vertex, part.centroid)):
            enter, leave = clip_ray(vertex, reciprocal(part.centroid - vertex), low, high)
            culling.near[culling.near_count] = index
            culling.near_count += max(enter, 0.0) <= min(leave, 1.0)
        index += 1
    return index


@kernel
def note_face_touch(culling: Culling, touch: Touch, radius: float, vertex: int) -> None:
    point = touch.ground_point + touch.normal * radius
    if culling.floor_normal == ZERO:
        culling.floor_normal, culling.floor_offset = touch.normal, dot(point, touch.normal)
    is_level = abs(dot(point, culling.floor_normal) - culling.floor_offset) < SEAM_WIDTH
    if is_level and norm(touch.normal - culling.floor_normal) < SEAM_ANGLE and vertex < MAX_MARKED:
        culling.is_on_floor[vertex] = 1


@kernel
def check_floor(culling: Culling, floats: NDArray[np.float32], body: Body, sweep: Sweep) -> None:
    """A convex part whose vertices cannot pass a plane cannot touch anything under it."""
    normal, marked = culling.floor_normal, 0
    if normal == ZERO:
        return
    reach = culling.floor_offset + margin_along(sweep, normal) - SEAM_WIDTH
    for number in range(body.hull_part_count):
        part = part_at(floats, body.hull_start, number)
        for index in range(part.vertex_count):
            is_held = marked < MAX_MARKED and culling.is_on_floor[marked] != 0
            if not is_held and dot(vertex_at(part, index), normal) - part.radius < reach:
                return
            marked += 1
    culling.is_carried = True


@kernel
def is_under_floor(culling: Culling, triangle: Triangle) -> bool:
    top = triangle_support(triangle, culling.floor_normal)
    return bool(culling.is_carried and top < culling.floor_offset + SEAM_WIDTH)


@kernel
def is_above_plane(part: ConvexPart, triangle: Triangle, sweep: Sweep) -> bool:
    normal = facing_normal(triangle, part.centroid - triangle.a)
    gap = lowest_along(part, sweep, normal) - triangle_support(triangle, normal)
    return gap > CONTACT_MARGIN


@kernel
def is_beyond_a_face(
    culling: Culling, part: ConvexPart, number: int, triangle: Triangle, sweep: Sweep
) -> bool:
    """Tries the face that told of the last triangle, and then the best one for this."""
    for is_new in (False, True):
        if is_new and part.face_count > 0:
            middle = (triangle.a + triangle.b + triangle.c) * (1.0 / 3.0)
            height, normal = outermost_face(part, middle)
            culling.face_normal, culling.face_part = normal, number
            culling.face_offset = (
                dot(middle, normal) - height + part.radius + margin_along(sweep, -normal)
            )
        bottom = -triangle_support(triangle, -culling.face_normal)
        if culling.face_part == number and bottom > culling.face_offset:
            return True
    return False
