"""Closest points of segments and triangles (Ericson, "Real-Time Collision Detection", 5.1)."""

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3, clamp, dot
from physics.ground.shape_cast import edge_count, is_over_face
from physics.ground.triangles import Triangle


@kernel
def along_segment(start: Vec3, edge: Vec3, point: Vec3) -> float:
    """The fraction of the way along a segment that is nearest to a point."""
    return clamp(dot(point - start, edge) / (dot(edge, edge) + TINY), 0.0, 1.0)


@kernel
def between_segments(p: Vec3, u: Vec3, q: Vec3, v: Vec3) -> tuple[float, float]:
    """The s and t from 0 to 1 that bring p + s u nearest to q + t v."""
    uv, vv, offset = dot(u, v), dot(v, v), q - p
    determinant = dot(u, u) * vv - uv * uv
    s = clamp((dot(u, offset) * vv - uv * dot(v, offset)) / (determinant + TINY * TINY), 0.0, 1.0)
    t = along_segment(q, v, p + u * s)
    return along_segment(p, u, q + v * t), t


@shared_kernel
def nearest_on_triangle(triangle: Triangle, point: Vec3) -> Vec3:
    if edge_count(triangle) > 1 and is_over_face(triangle, point):
        return point - triangle.normal * dot(point - triangle.a, triangle.normal)
    a, b, c = triangle.a, triangle.b, triangle.c
    nearest = a
    for _ in range(3):
        foot = a + (b - a) * along_segment(a, b - a, point)
        if dot(foot - point, foot - point) < dot(nearest - point, nearest - point):
            nearest = foot
        a, b, c = b, c, a
    return nearest
