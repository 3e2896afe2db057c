"""The stretch of ground that a wheel's last step covered, which later ticks can go on using."""

from physics.core.fields import Flag, Integer, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, Struct
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3, clamp, dot
from physics.ground.shape_cast import RoundedCylinder
from physics.ground.triangles import Triangle

PLANE_CACHE_DISTANCE = 0.02
"""Radii. How far a wheel may stray from its course. It is less than a cast's skin."""

PLANE_CACHE_ANGLE = 0.02
"""rad. How far it may turn, which moves its rim by as much."""


class CachedPlane(Struct):
    generation = Integer()  # of the ground; 0 unless the step was on one smooth, static plane
    filter_hash = Integer()  # of what the wheel could see
    ticks_left = Integer()  # for which the plane may serve with no new search
    start = Vector()  # of the top of the strut
    path = Vector()
    axle = Vector()
    normal = Vector()  # of the plane
    point = Vector()
    is_rough = Flag()  # something unlike the plane rises out of it nearby
    hit_normal = Vector()  # at the step's end
    triangle = Part(Triangle)  # that was hit there


@kernel
def is_over_plane(plane: CachedPlane, top: Vec3, tire_radius: float) -> bool:
    """Whether the top of a strut is over the course. The plane takes care of its height."""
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
def cache_plane(
    plane: CachedPlane, cylinder: RoundedCylinder, travel: Vec3, normal: Vec3, point: Vec3
) -> None:
    """`solid` is at the course's end."""
    plane.start, plane.path = cylinder.top - travel, travel - normal * dot(travel, normal)
    plane.axle, plane.normal, plane.point = cylinder.axle, normal, point
