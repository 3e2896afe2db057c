"""What a wheel's cast gives: features to ride on, speculative contacts, and its contact cache."""

import math

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, PartList, Struct
from physics.core.tolerances import MIN_RIDE_COSINE
from physics.core.vectors import dot
from physics.ground.cached_plane import CachedPlane
from physics.ground.shape_cast import (
    CastHit,
    TireShape,
    cast_plane,
    cast_triangle,
    cylinder_of,
    miss,
    moved,
)
from physics.ground.sweep import SpeculativeContact
from physics.ground.triangle_cache import TriangleCache
from physics.ground.triangles import Triangle, TriangleBatch

FEATURE_CAPACITY = 8
SPECULATIVE_CAPACITY = 4


class Feature(Struct):
    """Ground that a wheel rides for part of a tick: a triangle, or the plane through its `a`."""

    body = Integer()
    start_time = Number()  # s into the tick
    end_time = Number()
    is_plane = Flag()
    triangle = Part(Triangle)
    depth = Number()  # of a belt's feature, when it was found


class ContactPoint(Struct):
    """Where the tire touches a triangle at one moment of the tick."""

    length = Number()
    normal = Vector()
    arm = Vector()  # from the top of the strut to the contact
    is_found = Flag()
    is_edge = Flag()
    triangle = Part(Triangle)


class ContactCache(Struct):
    """What a cast keeps for the next ticks' casts."""

    plane = Part(CachedPlane)
    triangles = Part(TriangleCache)


class CastResult(Struct):
    """What one tick's cast has found."""

    feature_count = Integer()
    speculative_count = Integer()
    is_rough = Flag()  # ground at another angle rises above the contact's plane nearby
    features = PartList(Feature, FEATURE_CAPACITY)
    best = Part(ContactPoint)  # the hit with the shortest length at the end of a step
    start = Part(ContactPoint)  # the same at its start
    second = Part(ContactPoint)  # a hit on another surface, at nearly the same length
    batch = Part(TriangleBatch)
    speculative_contacts = PartList(SpeculativeContact, SPECULATIVE_CAPACITY)


@kernel
def clear_cache(cache: ContactCache) -> None:
    cache.plane.generation = cache.triangles.generation = cache.triangles.retry_ticks = 0


@kernel
def cast_feature(feature: Feature, tire: TireShape, elapsed: float) -> CastHit:
    """Casts a tire down its strut against one feature, `elapsed` seconds into the tick."""
    if not feature.start_time <= elapsed <= feature.end_time:
        return miss()
    triangle = feature.triangle
    shift = triangle.shape_velocity * elapsed
    cylinder = moved(cylinder_of(tire), -shift)
    if not feature.is_plane:
        hit = cast_triangle(cylinder, triangle, MIN_RIDE_COSINE, math.inf)
    elif dot(triangle.normal, tire.up) > 0.5 * MIN_RIDE_COSINE:
        hit = cast_plane(cylinder, triangle.normal, triangle.a)
    else:
        return miss()
    return CastHit(hit.length, hit.normal, hit.point + shift, hit.is_edge)
