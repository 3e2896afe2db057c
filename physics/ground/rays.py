"""Ray casts against the ground, for placing vehicles, for range sensors and for users' queries."""

import math
from typing import Any, NamedTuple

from physics.core.kernel import entry, kernel, shared_kernel, stand_in
from physics.core.tolerances import FACE_OVERLAP, MIN_HIT_COSINE
from physics.core.vectors import FORWARD, RIGHT, Vec3, clamp
from physics.ground.bvh import END, ROOT, clip_ray, reciprocal, skip_subtree
from physics.ground.layout import GRID, Ground
from physics.ground.shape_cast import RoundedCylinder, cast_triangle, wheel_frame
from physics.ground.triangles import QueryBox, is_visible, next_along

RAY_SEGMENT = 4.0
"""m. A heightfield is searched in segments of this horizontal length, to keep their AABBs small."""

MAX_RAY_SEGMENTS = 2000.0

LONGEST_RAY = 1e6
"""m. A longer ray is cut short, so that an infinite one has a finite box."""


class Search(NamedTuple):
    """The ground, what a query sees of it, and the room that it works in."""

    ground: Ground
    cast_filters: Any  # one row of CastFilter
    batches: Any  # one row of TriangleBatch
    mask: int


class RayHit(NamedTuple):
    distance: float
    normal: Vec3
    body: int  # -1 for a miss, whose distance is the ray's reach


def cast_ray(search: Search, start: Vec3, direction: Vec3, reach: float) -> RayHit:
    """The first hit along a unit `direction`. It is compiled, whether Python or a kernel asks."""
    distance, x, y, z, body = _cast_ray(search, Vec3(*map(float, start)), direction, float(reach))
    return RayHit(float(distance), Vec3(float(x), float(y), float(z)), int(body))


@entry
def _cast_ray(
    search: Search, start: Vec3, direction: Vec3, reach: float
) -> tuple[float, float, float, float, int]:
    distance, normal, body = _trace(search, start, direction, reach)
    return distance, normal.x, normal.y, normal.z, body


@shared_kernel
def _trace(search: Search, start: Vec3, direction: Vec3, reach: float) -> RayHit:
    """Walks the BVH with the slab test, and shortens the ray at each hit."""
    ground, inverse = search.ground, reciprocal(direction)
    best, node = RayHit(min(reach, LONGEST_RAY), -direction, -1), ROOT
    while node != END:
        bvh_node = ground.tree[node]
        near, far = clip_ray(start, inverse, bvh_node.aabb_min, bvh_node.aabb_max)
        near, far = max(near, 0.0), min(far, best.distance)
        if near <= far and bvh_node.aabb_min.x <= bvh_node.aabb_max.x:
            if bvh_node.collider < 0:
                node *= 2
                continue
            collider = ground.colliders[bvh_node.collider]
            body = ground.bodies[collider.body]
            is_wanted = collider.is_present and body.mask & search.mask != 0
            if is_wanted and is_visible(body, search.cast_filters[0]):
                best = _hit_collider(search, bvh_node.collider, start, direction, near, far, best)
        node = skip_subtree(node)
    return best if best.body >= 0 else RayHit(reach, best.normal, -1)


stand_in(cast_ray, lambda *_: _trace, inline=False)


@kernel
def _hit_collider(
    search: Search, index: int, start: Vec3, direction: Vec3, near: float, far: float, best: RayHit
) -> RayHit:
    """The nearer of `best` and any hit on one collider, between two distances along the ray."""
    up, batch, segments = -direction, search.batches[0], 1
    frame = wheel_frame(up, wheel_frame(up, RIGHT if abs(up.x) < 0.5 else FORWARD).forward)
    point = RoundedCylinder(start, up, frame.right, 0.0, 0.0, 0.0)
    if search.ground.colliders[index].kind == GRID:
        run = (far - near) * math.sqrt(abs(1.0 - up.z * up.z))
        segments = math.ceil(clamp(run / RAY_SEGMENT, 1.0, MAX_RAY_SEGMENTS))
    length = (far - near) / segments
    half = Vec3(FACE_OVERLAP, FACE_OVERLAP, FACE_OVERLAP + 0.5 * length)
    for segment in range(segments):
        if best.distance < near + segment * length:
            break
        box = QueryBox(start + direction * (near + (segment + 0.5) * length), frame, half, 0.0)
        batch.cursor = ROOT
        while batch.cursor != END:
            next_along(search.ground, batch, index, box)
            for number in range(batch.count):
                hit = cast_triangle(point, batch.items[number], MIN_HIT_COSINE, best.distance)
                if 0.0 <= hit.length <= best.distance:
                    best = RayHit(hit.length, hit.normal, batch.items[number].body)
    return best
