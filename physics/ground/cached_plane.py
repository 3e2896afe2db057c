"""The plane under a wheel's last cast step, which later ticks reuse instead of casting again."""

from physics.core.fields import Flag, Integer, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, Struct
from physics.core.tolerances import PLANE_CACHE_ANGLE, PLANE_CACHE_DISTANCE, TINY
from physics.core.vectors import Vec3, clamp, dot
from physics.ground.shape_cast import RoundedCylinder
from physics.ground.triangles import Triangle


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
def cache_plane(
    plane: CachedPlane, cylinder: RoundedCylinder, travel: Vec3, normal: Vec3, point: Vec3
) -> None:
    """Keeps the plane of a step. `cylinder` is the tire at the step's end, after `travel`."""
    plane.start, plane.path = cylinder.top - travel, travel - normal * dot(travel, normal)
    plane.axle, plane.normal, plane.point = cylinder.axle, normal, point
