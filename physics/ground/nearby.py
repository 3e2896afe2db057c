"""What is near a group and near a wheel, kept from tick to tick while it stays true."""

import numpy as np

from physics.core.fields import Array, Integer, Rotation, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Vec3, absolute, norm, to_local, to_world, unsigned
from physics.ground.facets import (
    FACET_CAPACITY,
    Facets,
    Neighborhood,
    Region,
    begin_search,
    drift_at,
    is_visible,
    load_batch,
    next_batch,
    outer_half,
)
from physics.ground.layout import Ground
from physics.ground.tree import END, ROOT, after, is_within, overlaps

KEEP_TICKS = 24.0
"""Ticks of travel that a wheel's facets are gathered for, and the wait after they did not fit."""

KEEP_AHEAD = 2.0
"""Radii. The farthest that facets are gathered ahead of a wheel."""

KEEP_AROUND = 0.2
"""Radii. Room on all sides, for steering and body motion."""


class TriangleCache(Struct):
    """All the static triangles in a box, so that a wheel inside it need not search the tree."""

    count = Integer()
    edition = Integer()  # of the ground; 0 if the cache is empty
    signature = Integer()  # of what the wheel could see
    patience = Integer()  # ticks before a box that overflowed is tried again
    center = Vector()
    axes = Rotation()
    half = Vector()
    pieces = Array(np.int32, FACET_CAPACITY)
    triangles = Array(np.int32, FACET_CAPACITY)


@kernel
def gather(ground: Ground, neighborhood: Neighborhood, low: Vec3, high: Vec3, team: int) -> None:
    """Prepares a group's casts, given a box around all that its wheels can reach in this tick."""
    signature = team
    for index in range(neighborhood.ignored_count):
        signature = (signature * 8191 + neighborhood.ignored[index]) & 0x3FFFFFFF
    neighborhood.team, neighborhood.signature = team, signature << 32  # clear of a mask's bits
    neighborhood.has_movable = _fastest_movable(ground, neighborhood, low, high, ZERO) >= 0.0


@kernel
def _fastest_movable(
    ground: Ground, neighborhood: Neighborhood, low: Vec3, high: Vec3, velocity: Vec3
) -> float:
    """The greatest speed of any movable piece in a box, against `velocity`. -1 if there is none."""
    fastest = -1.0
    node = ROOT
    while node != END:
        branch = ground.tree[node]
        if branch.has_movable & overlaps(branch.low, branch.high, low, high):
            if branch.piece < 0:
                node *= 2
                continue
            piece = ground.pieces[branch.piece]
            body = ground.bodies[piece.body]
            is_seen = piece.is_present and is_visible(body, neighborhood)
            if is_seen and overlaps(piece.low, piece.high, low, high):
                body.is_near_wheel = ground.status[0].has_near_bodies = True
                fastest = max(fastest, norm(drift_at(body, piece, (low + high) * 0.5) - velocity))
        node = after(node)
    return fastest


@shared_kernel
def movable_speed(
    ground: Ground, neighborhood: Neighborhood, region: Region, velocity: Vec3
) -> float:
    """How fast a wheel passes the movable ground in its region. -1 if all there is static."""
    if not neighborhood.has_movable:
        return -1.0
    reach = to_world(unsigned(region.axes), outer_half(region))
    low, high = region.center - reach, region.center + reach
    return _fastest_movable(ground, neighborhood, low, high, velocity)


@kernel
def keep_facets(
    ground: Ground,
    neighborhood: Neighborhood,
    cache: TriangleCache,
    facets: Facets,
    region: Region,
    travel: Vec3,
    dt: float,
    mask: int,
    is_static: bool,
) -> bool:
    """Whether `facets` now holds all that is in the region. If not, search it in batches."""
    edition, signature = ground.status[0].edition, neighborhood.signature ^ mask
    if is_static and cache.edition == edition and cache.signature == signature:
        axes, half = region.axes, outer_half(region)
        spread = absolute(to_local(cache.axes, region.center - cache.center))
        spread += absolute(to_local(cache.axes, axes.right)) * half.x
        spread += absolute(to_local(cache.axes, axes.forward)) * half.y
        spread += absolute(to_local(cache.axes, axes.up)) * half.z
        if is_within(spread, cache.half):
            load_batch(ground, facets, cache.pieces, cache.triangles, cache.count, region)
            return True
    facets.skips_movable, cache.edition = is_static, 0
    if cache.patience > 0:
        cache.patience -= 1
        return False
    if is_static:
        ahead = travel * (
            0.5 * min(KEEP_TICKS, KEEP_AHEAD * region.rounding / (norm(travel) + TINY))
        )
        around = KEEP_AROUND * region.rounding
        half = outer_half(region) + absolute(to_local(region.axes, ahead))
        region = Region(
            region.center + ahead, region.axes, half + Vec3(around, around, around), 0.0
        )
    begin_search(facets)
    next_batch(ground, neighborhood, facets, region, dt, mask)
    if facets.branch != END:
        cache.patience = int(KEEP_TICKS)
        return False
    cache.center, cache.axes, cache.half = region.center, region.axes, region.half
    cache.signature, cache.count = signature, facets.count
    for index in range(facets.count):
        cache.pieces[index], cache.triangles[index] = facets.pieces[index], facets.triangles[index]
    cache.edition = edition if is_static else 0
    return True
