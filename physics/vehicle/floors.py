"""Chooses the floor to stand on where there are several, as in a garage or a tunnel."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from physics.bullet.mirror import Mirror, QueryFilter
from physics.core.vectors import Vec3, clamp
from physics.vehicle.joints import is_fixed
from physics.vehicle.placement import DEPTH, DOWN, HEADROOM

SKIN = 1e-3  # m; surfaces that are closer are one
STEP_UP = 1.0  # m above the asked position, within which a floor beats a long drop
LONG_DROP = 3.0  # m, which is more than a garage's story


class Story(NamedTuple):
    """Open space on a vertical line, between two fixed surfaces."""

    floor: float
    ceiling: float

    @property
    def height(self) -> float:
        return self.ceiling - self.floor


def starting_points(
    mirror: Mirror,
    query_filter: QueryFilter,
    position: Vec3,
    height: float,
    is_solid: Callable[[Vec3], bool],
) -> list[Vec3]:
    """`position` moved into each story that a vehicle of this `height` may use, the best first.

    Each point is low enough that a search for the ground from it starts under the ceiling.
    """
    z, height = position.z, max(height, HEADROOM + SKIN)
    stories = list(_stories(mirror, query_filter, position, is_solid))
    roomy = [story for story in stories if story.height >= height]
    reachable = (s for s in stories if s.floor <= z + (HEADROOM if s in roomy else SKIN))
    own = next(reachable, None)
    above = next((story for story in reversed(roomy) if story.floor > z + HEADROOM), None)
    if above and (
        own is None
        or own.ceiling <= z + SKIN  # the position is inside a solid
        or (above.floor <= z + STEP_UP and (own not in roomy or own.floor < z - LONG_DROP))
    ):
        own = above
    others = sorted((story for story in roomy if story != own), key=lambda s: abs(s.floor - z))
    best = [position._replace(z=_level_in(own, z, height)) if own else position]
    return best + [position._replace(z=story.floor) for story in others]


def _level_in(story: Story, z: float, height: float) -> float:
    return max(min(z, story.ceiling - height), story.floor)


def _stories(
    mirror: Mirror, query_filter: QueryFilter, position: Vec3, is_solid: Callable[[Vec3], bool]
) -> Iterator[Story]:
    """From the top down. A ray cannot tell a solid's inside from a room, so `is_solid` does."""
    margin = HEADROOM / 2
    for ceiling, floor in pairwise([math.inf, *_surfaces(mirror, query_filter, position)]):
        if ceiling - floor > HEADROOM:
            nearest = clamp(position.z, floor + margin, ceiling - margin)
            if not is_solid(position._replace(z=nearest)):
                yield Story(floor, ceiling)


def _surfaces(mirror: Mirror, query_filter: QueryFilter, position: Vec3) -> Iterator[float]:
    """The heights of the fixed surfaces over and under a point, from the top down."""
    top, bottom = position.z + DEPTH, position.z - DEPTH
    while top > bottom and (
        hit := mirror.ray(position._replace(z=top), DOWN, top - bottom, query_filter)
    ):
        if is_fixed(mirror.node(hit.body)):
            yield top - hit.distance
        top -= hit.distance + SKIN
