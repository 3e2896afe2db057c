"""The plane under a wheel's last cast step, which later ticks reuse instead of casting again."""

from physics.core.fields import Flag, Integer, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, Struct
from physics.core.tolerances import (
    GENTLE_STEP_LENGTH,
    MAX_STEP_LENGTH,
    PLANE_CACHE_ANGLE,
    PLANE_CACHE_DISTANCE,
    SMOOTH_COSINE,
    TINY,
)
from physics.core.vectors import Vec3, clamp, cross, dot
from physics.ground.shape_cast import RoundedCylinder, facing_normal, triangle_support
from physics.ground.triangles import Triangle, TriangleBatch


class CachedPlane(Struct):
    generation = Integer()  # of the ground; 0 unless the step was on one smooth, static plane
    filter_hash = Integer()  # of the filter and masks that it was found with
    ticks_left = Integer()  # until it must be searched again
    start = Vector()  # of the path that the top of the strut was cast along
    path = Vector()
    axle = Vector()
    normal = Vector()  # of the plane
    point = Vector()
    is_rough = Flag()  # ground at another angle rises above the plane nearby
    is_gentle = Flag()  # see `is_gentle`
    hit_normal = Vector()  # at the step's end
    triangle = Part(Triangle)  # that was hit there


@kernel
def is_over_plane(plane: CachedPlane, top: Vec3, tire_radius: float) -> bool:
    """Whether the top of a strut, projected onto the plane, is near the path that was cast."""
    offset = top - plane.start
    offset -= plane.normal * dot(offset, plane.normal)
    fraction = clamp(dot(offset, plane.path) / (dot(plane.path, plane.path) + TINY), 0.0, 1.0)
    stray = offset - plane.path * fraction
    return dot(stray, stray) < (PLANE_CACHE_DISTANCE * tire_radius) ** 2


@kernel
def has_same_heading(plane: CachedPlane, cylinder: RoundedCylinder) -> bool:
    turn = cylinder.axle - plane.axle
    return dot(turn, turn) < PLANE_CACHE_ANGLE * PLANE_CACHE_ANGLE


@kernel
def is_long(triangle: Triangle, plane: CachedPlane, cylinder: RoundedCylinder) -> bool:
    """Whether a triangle spans two long steps, in the direction that the wheel rolls."""
    forward = cross(plane.hit_normal, cylinder.axle)
    length = triangle_support(triangle, forward) + triangle_support(triangle, -forward)
    return length > 2.0 * GENTLE_STEP_LENGTH * (cylinder.radius + cylinder.convex_radius)


@kernel
def is_gentle(
    batch: TriangleBatch, plane: CachedPlane, cylinder: RoundedCylinder, travel: Vec3
) -> bool:
    """Whether the triangles along a path are so large and level that long steps miss nothing.

    None may lift the wheel off the plane by more than a bump that short steps could miss.
    """
    radius, normal = cylinder.radius + cylinder.convex_radius, plane.hit_normal
    path = travel - normal * dot(travel, normal)
    middle = cylinder.top + normal * dot(plane.point - cylinder.top, normal) + path * 0.5
    bump, is_fit = MAX_STEP_LENGTH**2 / 8.0 * radius, True
    for index in range(batch.count):
        triangle = batch.items[index]
        own = facing_normal(triangle, normal)
        rise = triangle_support(triangle, normal) - dot(middle, normal)
        lift = dot(triangle.a - middle, own) + triangle.radius + 0.25 * abs(dot(path, own))
        is_fit &= (dot(own, normal) > SMOOTH_COSINE) & (min(rise, lift) < bump)
        is_fit &= is_long(triangle, plane, cylinder)
    return is_fit


@kernel
def cache_plane(
    plane: CachedPlane, cylinder: RoundedCylinder, travel: Vec3, normal: Vec3, point: Vec3
) -> None:
    """Keeps the plane of a step. `cylinder` is the tire at the step's end, after `travel`."""
    plane.start, plane.path = cylinder.top - travel, travel - normal * dot(travel, normal)
    plane.axle, plane.normal, plane.point = cylinder.axle, normal, point
