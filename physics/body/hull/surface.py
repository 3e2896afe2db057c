"""Whether a contact lies on the outside of the ground, all its triangles taken together.

An edge inside a flat or concave surface must not catch a hull, and neither must a face that another
body covers. Asking the triangles around the contact needs no adjacency, so it also works across
the seams between bodies.
"""

from typing import NamedTuple

from physics.body.hull.obstacles import BodyList, is_listed
from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import SEAM_ANGLE, SEAM_WIDTH
from physics.core.vectors import (
    FORWARD,
    RIGHT,
    UP,
    ZERO,
    Frame,
    Vec3,
    absolute,
    composed,
    dot,
    norm,
    normalized,
    to_local,
    to_world,
)
from physics.ground.bvh import END
from physics.ground.layout import PLANE, Body, Collider, Ground
from physics.ground.nearest import nearest_on_triangle
from physics.ground.shape_cast import is_over_face
from physics.ground.triangles import (
    CastFilter,
    QueryBox,
    Triangle,
    TriangleBatch,
    begin_search,
    next_batch,
)


class SurfaceQuery(NamedTuple):
    cast_filter: CastFilter
    batch: TriangleBatch
    filtered: BodyList
    mask: int


@shared_kernel
def is_exposed(
    ground: Ground,
    query: SurfaceQuery,
    owner: int,
    viewpoint: Vec3,
    point: Vec3,
    normal: Vec3,
    is_face: bool,
) -> bool:
    """Whether a point of the ground shows from `viewpoint`, and its surface has that normal.

    Of the dynamic bodies, only the point's `owner` can hide it.
    """
    cast_filter, batch, filtered, mask = query
    half = absolute(point - viewpoint) * 0.5 + Vec3(SEAM_WIDTH, SEAM_WIDTH, SEAM_WIDTH)
    box = QueryBox((point + viewpoint) * 0.5, Frame(RIGHT, FORWARD, UP), half, 0.0)
    begin_search(batch)
    batch.skips_movable = False
    while batch.next_node != END:
        next_batch(ground, cast_filter, batch, box, 0.0, mask)
        for index in range(batch.count):
            triangle = batch.items[index]
            is_loose = ground.bodies[triangle.body].is_dynamic and triangle.body != owner
            if is_loose or is_listed(filtered, triangle.body):
                continue
            if _is_between(triangle, viewpoint, point):
                return False
            if not is_face and _rises_beside(triangle, point, normal):
                return False
    return True


@kernel
def _is_between(triangle: Triangle, start: Vec3, end: Vec3) -> bool:
    above, below = dot(start - triangle.a, triangle.normal), dot(triangle.a - end, triangle.normal)
    if above * below <= 0.0 or abs(below) < SEAM_WIDTH:
        return False
    return is_over_face(triangle, start + (end - start) * (above / (above + below)))


@kernel
def _rises_beside(triangle: Triangle, point: Vec3, normal: Vec3) -> bool:
    """Whether a triangle meets a point, and from there rises through the plane of its normal."""
    foot = nearest_on_triangle(triangle, point)
    gap = norm(point - foot) - triangle.radius
    does_rise = gap < -SEAM_WIDTH
    for corner in (triangle.a, triangle.b, triangle.c):
        run = norm(corner - foot)
        does_rise |= run > SEAM_WIDTH and dot(corner - foot, normal) > SEAM_ANGLE * run
    return does_rise and gap < SEAM_WIDTH


@shared_kernel
def way_out(body: Body, collider: Collider, point: Vec3) -> Vec3:
    """For a point under a plane or inside a box, the nearest face's normal. Otherwise zero."""
    axes = composed(body.rotation, collider.rotation)
    local = to_local(axes, point - body.position - to_world(body.rotation, collider.position))
    if collider.kind == PLANE:
        return axes.up if local.z < 0.0 else ZERO
    x, y, z = absolute(collider.scale) - absolute(local)
    depth = min(x, y, z)
    if not collider.is_box or depth < 0.0:
        return ZERO
    outward = axes.right * local.x if x == depth else axes.forward * local.y
    return normalized(axes.up * local.z if z == depth else outward)
