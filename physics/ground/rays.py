"""A ray against the mirrored world, for placing vehicles and for queries from Python."""

import math
from typing import Any

from physics.core.kernel import entry
from physics.core.vectors import FORWARD, RIGHT, Vec3, clamp
from physics.ground.facets import Region, begin_search, next_batch
from physics.ground.layout import Ground
from physics.ground.touch import CRACK, GLANCING, Solid, touch_facet, wheel_frame
from physics.ground.tree import END

LEG = 8.0
"""m. A ray crosses the land in stretches this long, since the box around each is searched."""

MOST_LEGS = 1000.0


@entry
def trace(
    ground: Ground,
    neighborhoods: Any,
    batches: Any,
    start: Vec3,
    direction: Vec3,
    reach: float,
    mask: int,
) -> tuple[float, float, float, float, int]:
    """The distance to the first hit, its normal and its body, which is -1 for a miss.

    `neighborhoods` and `batches` are one row each of `Neighborhood` and `Facets`.
    """
    up, facets = -direction, batches[0]
    frame = wheel_frame(up, wheel_frame(up, RIGHT if abs(up.x) < 0.5 else FORWARD).forward)
    point = Solid(start, up, frame.right, 0.0, 0.0, 0.0)
    legs = math.ceil(clamp(reach * math.sqrt(abs(1.0 - up.z * up.z)) / LEG, 1.0, MOST_LEGS))
    half = Vec3(CRACK, CRACK, 0.5 * reach / legs)
    distance, normal, body = reach, up, -1
    for leg in range(legs):
        if distance < 2 * leg * half.z:
            break
        region = Region(start + direction * ((2 * leg + 1) * half.z), frame, half, 0.0)
        begin_search(facets)
        while facets.branch != END:
            next_batch(ground, neighborhoods[0], facets, region, 0.0, mask)
            for index in range(facets.count):
                touch = touch_facet(point, facets.items[index], GLANCING, distance)
                if 0.0 <= touch.length <= distance:
                    distance, normal, body = touch.length, touch.normal, facets.items[index].body
    return distance, normal.x, normal.y, normal.z, body
