"""Finding the triangles in a region, whatever shape they belong to, as facets in world space."""

import math
from typing import Any, NamedTuple

import numpy as np

from physics.core.fields import Array, Flag, Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import PartList, Struct
from physics.core.vectors import (
    ZERO,
    Frame,
    Vec3,
    absolute,
    clamp,
    composed,
    cross,
    dot,
    greater,
    lesser,
    norm,
    scaled,
    to_local,
    to_world,
    unsigned,
)
from physics.ground.layout import (
    BOX_FLOATS,
    LEAF_TRIANGLES,
    MESH,
    PLANE,
    TRIANGLE_FLOATS,
    Body,
    Ground,
    Piece,
    stored,
)
from physics.ground.tree import END, ROOT, after, overlaps

FACET_CAPACITY = 20
IGNORED_CAPACITY = 8

SLIVER_AREA = 1e-14
"""m². A smaller triangle has no normal worth the name."""


class Neighborhood(Struct):
    """What one group's wheels may see."""

    team = Integer()
    has_movable = Flag()  # some body that can move is within reach
    signature = Integer()  # changes with the team and the ignored bodies
    ignored_count = Integer()
    ignored = Array(np.int64, IGNORED_CAPACITY)  # body serials


class Facet(Struct):
    """A triangle inflated by `radius`, where it is at the start of the tick.

    With a zero normal it is only the edge from `a` to `b`: a capsule, or a sphere.
    """

    a = Vector()
    b = Vector()
    c = Vector()
    radius = Number()
    drift = Vector()  # the velocity of its surface's shape, which a roller's spin leaves at zero
    normal = Vector()  # of either side
    body = Integer()
    mask = Integer()


class Facets(Struct):
    """A batch of facets. A search that overflows it stops, and goes on in the next batch."""

    count = Integer()
    branch = Integer()  # where the search goes on, or END
    place = Integer()  # where it goes on inside that branch's piece
    skips_movable = Flag()
    pieces = Array(np.int32, FACET_CAPACITY)  # where each came from
    triangles = Array(np.int32, FACET_CAPACITY)
    items = PartList(Facet, FACET_CAPACITY)


class Region(NamedTuple):
    """A box with `rounding` added around it in its last two axes: a swept wheel."""

    center: Vec3
    axes: Frame
    half: Vec3
    rounding: float


class _Placement(NamedTuple):
    """Carries a piece's stored points into the world, and into a region's frame."""

    origin: Vec3
    axes: Frame
    region_origin: Vec3
    region_axes: Frame
    half: Vec3  # the region's, grown by the piece's radius and motion
    rounding: float
    drift: Vec3


@kernel
def outer_half(region: Region) -> Vec3:
    return region.half + Vec3(0.0, region.rounding, region.rounding)


@kernel
def is_visible(body: Body, neighborhood: Neighborhood) -> bool:
    is_hidden = body.team != 0 and body.team == neighborhood.team
    for index in range(neighborhood.ignored_count):
        is_hidden |= neighborhood.ignored[index] == body.serial
    return not is_hidden


@kernel
def drift_at(body: Body, piece: Piece, point: Vec3) -> Vec3:
    """How fast the shape moves at a point."""
    offset = to_world(body.rotation, piece.position)
    spin = to_local(piece.rotation, to_local(body.rotation, body.angular_velocity))
    sway = to_world(body.rotation, to_world(piece.rotation, scaled(spin, piece.sway)))
    arm = point - body.position - offset
    return body.velocity + cross(body.angular_velocity, offset) + cross(sway, arm)


@kernel
def begin_search(facets: Facets) -> None:
    facets.branch, facets.place = ROOT, 0


@shared_kernel
def next_batch(
    ground: Ground, neighborhood: Neighborhood, facets: Facets, region: Region, dt: float, mask: int
) -> None:
    """Refills `facets` with more of those that are in a region at some time in the tick."""
    reach = to_world(unsigned(region.axes), outer_half(region))
    low, high = region.center - reach, region.center + reach
    facets.count = 0
    node = facets.branch
    while node != END:
        branch = ground.tree[node]
        if overlaps(branch.low, branch.high, low, high):
            if branch.piece < 0:
                node *= 2
                continue
            piece = ground.pieces[branch.piece]
            body = ground.bodies[piece.body]
            is_near = piece.is_present and overlaps(piece.low, piece.high, low, high)
            is_wanted = body.mask & mask and not (piece.is_movable and facets.skips_movable)
            if is_near and is_wanted and is_visible(body, neighborhood):
                _search_piece(ground, facets, branch.piece, _place(body, piece, region, dt))
                if facets.place != 0:
                    break
        node = after(node)
    facets.branch = node


@kernel
def _place(body: Body, piece: Piece, region: Region, dt: float) -> _Placement:
    origin = body.position + to_world(body.rotation, piece.position)
    turned, scale = composed(body.rotation, piece.rotation), piece.scale
    axes = Frame(turned.right * scale.x, turned.forward * scale.y, turned.up * scale.z)
    seen = Frame(
        to_local(region.axes, axes.right),
        to_local(region.axes, axes.forward),
        to_local(region.axes, axes.up),
    )
    drift = drift_at(body, piece, region.center) if piece.is_movable else ZERO
    shift = to_local(region.axes, drift) * (0.5 * dt)
    half = region.half + absolute(shift) + Vec3(piece.radius, 0.0, 0.0)
    seen_origin = to_local(region.axes, origin - region.center) + shift
    return _Placement(origin, axes, seen_origin, seen, half, region.rounding + piece.radius, drift)


@kernel
def _reaches(placement: _Placement, center: Vec3, half: Vec3) -> bool:
    """Whether a box in the region's frame meets the region."""
    gap = greater(absolute(center) - half - placement.half, ZERO)
    return (gap.x == 0.0) & (gap.y * gap.y + gap.z * gap.z <= placement.rounding**2)


@kernel
def _stored_box(piece: Piece, placement: _Placement) -> tuple[Vec3, Vec3]:
    """The center and half size of a box around the region, among the piece's stored points."""
    # Each stored axis has its own scale, so the inverse of the placement divides by its square.
    seen = placement.region_axes
    shrink = Vec3(1.0 / piece.scale.x**2, 1.0 / piece.scale.y**2, 1.0 / piece.scale.z**2)
    center = scaled(to_local(seen, -placement.region_origin), shrink)
    outer = placement.half + Vec3(0.0, placement.rounding, placement.rounding)
    return center, scaled(to_local(unsigned(seen), outer), shrink)


@shared_kernel
def load_batch(
    ground: Ground, facets: Facets, pieces: Any, triangles: Any, count: int, region: Region
) -> None:
    """Fills `facets` with those of some known, static triangles that are in a region."""
    facets.count, facets.branch, entry = 0, END, 0
    while entry < count:
        piece_index = int(pieces[entry])
        piece = ground.pieces[piece_index]
        placement = _place(ground.bodies[piece.body], piece, region, 0.0)
        center, reach = _stored_box(piece, placement) if piece.kind == PLANE else (ZERO, ZERO)
        while entry < count and pieces[entry] == piece_index:
            _add(ground, facets, piece_index, int(triangles[entry]), placement, center, reach)
            entry += 1


@kernel
def _search_piece(ground: Ground, facets: Facets, piece_index: int, placement: _Placement) -> None:
    """Adds a piece's triangles two at a time, and leaves `facets.place` at 0 if they all fit."""
    piece = ground.pieces[piece_index]
    center, reach = _stored_box(piece, placement)
    low, high = center - reach, center + reach
    place = max(facets.place, ROOT)
    while place != END and facets.count + LEAF_TRIANGLES <= FACET_CAPACITY:
        if piece.kind == MESH:
            place = _next_leaf(ground, piece, placement, place, low, high)
            if place == END:
                break
            first = (place - piece.leaf_count) * LEAF_TRIANGLES
            count, place = min(LEAF_TRIANGLES, piece.triangle_count - first), after(place)
        elif piece.kind == PLANE:
            first, count, place = 0, 1, END
        else:
            first, place = _next_cell(piece, place, low, high)
            count = 2
        for index in range(first, first + count):
            _add(ground, facets, piece_index, index, placement, center, reach)
    facets.place = place


@kernel
def _next_leaf(
    ground: Ground, piece: Piece, placement: _Placement, node: int, low: Vec3, high: Vec3
) -> int:
    spread = unsigned(placement.region_axes)
    while node != END:
        place = piece.start + BOX_FLOATS * node
        box_low, box_high = stored(ground.geometry, place), stored(ground.geometry, place + 3)
        is_near = overlaps(box_low, box_high, low, high)
        if is_near and node >= piece.leaf_count >> 4:  # the finer test pays only on small boxes
            middle = to_world(placement.region_axes, (box_low + box_high) * 0.5)
            half = to_world(spread, (box_high - box_low) * 0.5)
            is_near = _reaches(placement, placement.region_origin + middle, half)
        if is_near and node >= piece.leaf_count:
            break
        node = 2 * node if is_near else after(node)
    return node


@kernel
def _next_cell(piece: Piece, place: int, low: Vec3, high: Vec3) -> tuple[int, int]:
    """The first triangle of the grid's cell number `place` inside a box, and the next place."""
    left, right = (
        int(clamp(low.x, 0.0, piece.columns - 2)),
        int(clamp(high.x, 0.0, piece.columns - 2)),
    )
    near, far = int(clamp(low.y, 0.0, piece.rows - 2)), int(clamp(high.y, 0.0, piece.rows - 2))
    row, column = divmod(place - ROOT, right - left + 1)
    is_last = near + row == far and left + column == right
    return 2 * ((near + row) * piece.columns + left + column), END if is_last else place + 1


@kernel
def _grid_point(ground: Ground, piece: Piece, column: int, row: int) -> Vec3:
    height = ground.geometry[piece.start + row * piece.columns + column]
    return Vec3(float(column), float(row), np.float64(height))


@kernel
def _corners(
    ground: Ground, piece: Piece, index: int, center: Vec3, reach: Vec3
) -> tuple[Vec3, Vec3, Vec3]:
    if piece.kind == MESH:
        place = piece.start + 2 * BOX_FLOATS * piece.leaf_count + TRIANGLE_FLOATS * index
        floats = ground.geometry
        return stored(floats, place), stored(floats, place + 3), stored(floats, place + 6)
    if piece.kind == PLANE:  # a triangle whose edges are far outside the region
        size, foot = 16.0 * norm(reach), Vec3(center.x, center.y, 0.0)
        return (
            foot + Vec3(-size, -size, 0.0),
            foot + Vec3(size, -size, 0.0),
            foot + Vec3(0.0, size, 0.0),
        )
    row, column = divmod(index >> 1, piece.columns)
    side = index & 1
    is_rising = int(piece.is_diamond and (row + column) & 1 == 0)  # which diagonal splits the cell
    return (
        _grid_point(ground, piece, column + 1 - is_rising, row),
        _grid_point(ground, piece, column + is_rising, row + 1),
        _grid_point(ground, piece, column + (side ^ is_rising), row + side),
    )


@kernel
def _add(
    ground: Ground,
    facets: Facets,
    piece_index: int,
    triangle: int,
    placement: _Placement,
    center: Vec3,
    reach: Vec3,
) -> None:
    piece, seen = ground.pieces[piece_index], placement.region_axes
    a, b, c = _corners(ground, piece, triangle, center, reach)
    seen_a, seen_b, seen_c = to_world(seen, a), to_world(seen, b), to_world(seen, c)
    low, high = lesser(lesser(seen_a, seen_b), seen_c), greater(greater(seen_a, seen_b), seen_c)
    if not _reaches(placement, placement.region_origin + (low + high) * 0.5, (high - low) * 0.5):
        return
    facet = facets.items[facets.count]
    facet.a = placement.origin + to_world(placement.axes, a)
    facet.b = placement.origin + to_world(placement.axes, b)
    facet.c = placement.origin + to_world(placement.axes, c)
    across = cross(facet.b - facet.a, facet.c - facet.a)
    area = math.sqrt(dot(across, across))
    facet.normal = across * (1.0 / area) if area > SLIVER_AREA else ZERO
    facet.radius, facet.drift = piece.radius, placement.drift
    facet.body, facet.mask = piece.body, ground.bodies[piece.body].mask
    facets.pieces[facets.count], facets.triangles[facets.count] = piece_index, triangle
    facets.count += area > SLIVER_AREA or piece.radius > 0.0
