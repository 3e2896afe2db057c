"""What a wheel's cast leaves behind: features to ride on, blockers, and its caches."""

import math

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, PartList, Struct
from physics.core.vectors import dot
from physics.ground.blockers import Blocker
from physics.ground.course import Course
from physics.ground.facets import Facet, Facets
from physics.ground.nearby import TriangleCache
from physics.ground.touch import (
    RIDEABLE,
    TireShape,
    Touch,
    miss,
    moved,
    solid_of,
    touch_facet,
    touch_plane,
)

FEATURE_CAPACITY = 8
BLOCKER_CAPACITY = 4


class Feature(Struct):
    """Ground that a wheel can ride during part of a tick: a facet, or the plane through its `a`."""

    body = Integer()
    since = Number()  # s into the tick
    until = Number()
    is_plane = Flag()
    facet = Part(Facet)
    depth = Number()  # of a belt's feature, when it was found


class Finding(Struct):
    """A touch that the cast has found at one moment of the tick."""

    length = Number()
    normal = Vector()
    arm = Vector()  # from the top of the strut to the contact
    is_found = Flag()
    is_edge = Flag()
    facet = Part(Facet)


class ContactCache(Struct):
    """What a cast keeps for the next ticks' casts."""

    course = Part(Course)
    triangles = Part(TriangleCache)


class Probe(Struct):
    """What one tick's cast has found."""

    feature_count = Integer()
    blocker_count = Integer()
    is_rough = Flag()  # something unlike the ridden plane rises out of it nearby
    features = PartList(Feature, FEATURE_CAPACITY)
    best = Part(Finding)  # the first touch at the end of a step
    start = Part(Finding)  # the same at its start
    second = Part(Finding)  # a touch on another surface, nearly as soon as the best
    facets = Part(Facets)
    blockers = PartList(Blocker, BLOCKER_CAPACITY)


@kernel
def clear_cache(cache: ContactCache) -> None:
    cache.course.edition = cache.triangles.edition = cache.triangles.patience = 0


@kernel
def measure(feature: Feature, tire: TireShape, elapsed: float) -> Touch:
    """Where a tire touches a feature, `elapsed` seconds into the tick."""
    if not feature.since <= elapsed <= feature.until:
        return miss()
    facet = feature.facet
    shift = facet.drift * elapsed
    solid = moved(solid_of(tire), -shift)
    if not feature.is_plane:
        touch = touch_facet(solid, facet, RIDEABLE, math.inf)
    elif dot(facet.normal, tire.up) > 0.5 * RIDEABLE:
        touch = touch_plane(solid, facet.normal, facet.a)
    else:
        return miss()
    return Touch(touch.length, touch.normal, touch.point + shift, touch.is_edge)
