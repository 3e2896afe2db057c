"""Ray casts against the ground, for placing vehicles and for queries from Python."""

import math
from typing import Any

from physics.core.kernel import entry
from physics.core.tolerances import FACE_OVERLAP, MIN_HIT_COSINE
from physics.core.vectors import FORWARD, RIGHT, Vec3, clamp
from physics.ground.bvh import END
from physics.ground.layout import Ground
from physics.ground.shape_cast import RoundedCylinder, cast_triangle, wheel_frame
from physics.ground.triangles import QueryBox, begin_search, next_batch

RAY_SEGMENT = 8.0
"""m. A slanted ray is searched in segments of this horizontal length, to keep their AABBs small."""

MAX_RAY_SEGMENTS = 1000.0


@entry
def cast_ray(
    ground: Ground,
    cast_filters: Any,
    batches: Any,
    start: Vec3,
    direction: Vec3,
    reach: float,
    mask: int,
) -> tuple[float, float, float, float, int]:
    """The distance to the first hit, its normal and its body, which is -1 for a miss.

    `cast_filters` and `batches` are one row each of `CastFilter` and `TriangleBatch`.
    """
    up, batch = -direction, batches[0]
    frame = wheel_frame(up, wheel_frame(up, RIGHT if abs(up.x) < 0.5 else FORWARD).forward)
    point = RoundedCylinder(start, up, frame.right, 0.0, 0.0, 0.0)
    segments = math.ceil(
        clamp(reach * math.sqrt(abs(1.0 - up.z * up.z)) / RAY_SEGMENT, 1.0, MAX_RAY_SEGMENTS)
    )
    half = Vec3(FACE_OVERLAP, FACE_OVERLAP, 0.5 * reach / segments)
    distance, normal, body = reach, up, -1
    for segment in range(segments):
        if distance < 2 * segment * half.z:
            break
        box = QueryBox(start + direction * ((2 * segment + 1) * half.z), frame, half, 0.0)
        begin_search(batch)
        while batch.next_node != END:
            next_batch(ground, cast_filters[0], batch, box, 0.0, mask)
            for index in range(batch.count):
                hit = cast_triangle(point, batch.items[index], MIN_HIT_COSINE, distance)
                if 0.0 <= hit.length <= distance:
                    distance, normal, body = hit.length, hit.normal, batch.items[index].body
    return distance, normal.x, normal.y, normal.z, body
