"""Ruts: a sparse grid of depths over the world's X and Y, in a hash table of square tiles.

A tile lies on one floor. Where one floor is above another, the same place has a tile for each.

Tiles are handed out in a ring. When it is full the next one is reused, unless a wheel has been
there lately: the clock algorithm. Row 0 is no tile, so a link of 0 leads nowhere.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from physics.core.fields import Array, Integer, Number
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, Struct
from physics.core.vectors import Vec3, normalized

CELL_SIZE = 0.1  # m
TILE_BITS = 4
TILE_CELLS = 1 << TILE_BITS  # along a side
TILE_SIZE = TILE_CELLS * CELL_SIZE
MARGIN = 2.01 * CELL_SIZE  # around a rut, in which the ground's height is kept for drawing
SAME_FLOOR = 0.5  # m; ground further above or below a cell's is another floor, such as a bridge
SAME_SEAM = 0.1  # m; the same for another body, which may adjoin the cell's or lie on top of it
MIN_UPRIGHTNESS = 0.5  # the cosine of the steepest ground that takes ruts
FARTHEST = 1e7  # m from the origin
MAX_SPARED = 64  # tiles that one search passes over, which bounds its time
FADING_STEPS, FADING = 3, 0.6  # a tile's depths are scaled so often, and so much, before reuse
FADING_SPACING = 1 / 64  # of the ring, between those steps


class Cells(Struct):
    """A tile's place and contents. Cells run along X first."""

    column = Integer()
    row = Integer()
    floor = Integer()  # tells it from the other tiles of its place
    low = Number()  # the range of Z that belongs to its floor
    high = Number()
    depths = Array(np.float32, TILE_CELLS**2)
    heights = Array(np.float32, TILE_CELLS**2)  # of the untouched ground, or NaN
    bodies = Array(np.int32, TILE_CELLS**2)  # that ground's index, where the height is known


class Ledger(Struct):
    count = Integer()  # of tiles in use, from row 1 on
    hand = Integer()  # the row that was handed out last
    made = Integer()  # tiles handed out so far, which is the clock that they age by
    stamp = Integer()  # rises with each change


class RutTile(Struct):
    ledger = Part(Ledger)  # only row 0's is used
    bucket = Integer()  # the first tile whose place hashes to this row
    next = Integer()  # in its own bucket
    visited = Integer()  # `made`, when a wheel was last here
    stamp = Integer()  # of its last change
    cells = Part(Cells)


class Print(NamedTuple):
    """A rectangle on a body's untouched surface, and how deep a wheel has pressed it."""

    body: int
    center: Vec3
    half_width: float
    half_length: float
    depth: float


@kernel
def bucket_of(column: Any, row: Any, size: int) -> Any:
    return ((column * 73856093) ^ (row * 19349663)) % size


@kernel
def first_tile(tiles: Any, column: int, row: int) -> int:
    """Of those at this place, or 0."""
    return _skip_to(tiles, tiles[bucket_of(column, row, len(tiles))].bucket, column, row)


@kernel
def next_tile(tiles: Any, index: int) -> int:
    """The next one at the same place, or 0."""
    tile = tiles[index]
    return _skip_to(tiles, tile.next, tile.cells.column, tile.cells.row)


@kernel
def _skip_to(tiles: Any, index: int, column: int, row: int) -> int:
    while index != 0 and (tiles[index].cells.column != column or tiles[index].cells.row != row):
        index = tiles[index].next
    return index


@kernel
def cell_of(coordinate: float) -> int:
    return math.floor(coordinate * (1.0 / CELL_SIZE))


@kernel
def _within_tile(x: int, y: int) -> int:
    return ((y & (TILE_CELLS - 1)) << TILE_BITS) + (x & (TILE_CELLS - 1))


@kernel
def _is_same_floor(cells: Any, cell: int, body: int, height: float) -> bool:
    tolerance = SAME_FLOOR if cells.bodies[cell] == body else SAME_SEAM
    is_same: bool = abs(cells.heights[cell] - height) < tolerance
    return is_same


@shared_kernel
def rut_depth(tiles: Any, body: int, point: Vec3) -> float:
    """At a point of the untouched ground, for a wheel that stands on `body`."""
    x, y = cell_of(point.x), cell_of(point.y)
    index, cell = first_tile(tiles, x >> TILE_BITS, y >> TILE_BITS), _within_tile(x, y)
    depth = 0.0
    while index != 0:
        if _is_same_floor(tiles[index].cells, cell, body, point.z):
            depth = max(depth, np.float64(tiles[index].cells.depths[cell]))
        index = next_tile(tiles, index)
    return depth


@kernel
def _is_old(tiles: Any, index: int) -> bool:
    is_old: bool = 2 * (tiles[0].ledger.made - tiles[index].visited) >= len(tiles)
    return is_old


@kernel
def _mark_changed(tiles: Any, index: int) -> None:
    tiles[0].ledger.stamp += 1
    tiles[index].stamp = tiles[0].ledger.stamp


@kernel
def _unlink(tiles: Any, index: int) -> None:
    tile = tiles[index]
    head = tiles[bucket_of(tile.cells.column, tile.cells.row, len(tiles))]
    before = head.bucket
    if before == index:
        head.bucket = tile.next
        return
    while tiles[before].next != index:
        before = tiles[before].next
    tiles[before].next = tile.next


@shared_kernel
def _new_tile(tiles: Any, column: int, row: int) -> int:
    ledger, capacity = tiles[0].ledger, len(tiles) - 1
    for _ in range(MAX_SPARED):
        ledger.hand = ledger.hand % capacity + 1
        if ledger.hand > ledger.count or _is_old(tiles, ledger.hand):
            break
    index: int = ledger.hand
    if index <= ledger.count:
        _unlink(tiles, index)
    ledger.count, ledger.made = max(ledger.count, index), ledger.made + 1
    tile, head = tiles[index], tiles[bucket_of(column, row, len(tiles))]
    tile.cells.column, tile.cells.row, tile.next, head.bucket = column, row, head.bucket, index
    for cell in range(TILE_CELLS * TILE_CELLS):
        tile.cells.depths[cell], tile.cells.heights[cell] = 0.0, math.nan
    for step in range(1, FADING_STEPS + 1):
        doomed = (index + step * int(capacity * FADING_SPACING)) % capacity + 1
        if doomed <= ledger.count and _is_old(tiles, doomed):
            _mark_changed(tiles, doomed)
            for cell in range(TILE_CELLS * TILE_CELLS):
                tiles[doomed].cells.depths[cell] *= FADING
    return index


@kernel
def _tile_under(tiles: Any, column: int, row: int, point: Vec3, slope: Vec3) -> int:
    """The tile at this place for the ground through `point`, which is made if there is none."""
    dx, dy = (column + 0.5) * TILE_SIZE - point.x, (row + 0.5) * TILE_SIZE - point.y
    middle = point.z + slope.x * dx + slope.y * dy
    reach = 0.5 * (SAME_FLOOR + (abs(slope.x) + abs(slope.y)) * TILE_SIZE)
    index, floor = first_tile(tiles, column, row), 0
    while index != 0:
        cells = tiles[index].cells
        if cells.low < middle + reach and middle - reach < cells.high:
            return index
        index, floor = next_tile(tiles, index), max(floor, cells.floor + 1)
    index = _new_tile(tiles, column, row)
    cells = tiles[index].cells
    cells.floor, cells.low, cells.high = floor, middle - reach, middle + reach
    return index


@kernel
def press_rut(tiles: Any, mark: Print, normal: Vec3, forward: Vec3) -> None:
    """Deepens the ground to a print, whose length lies along `forward`."""
    if normal.z > MIN_UPRIGHTNESS and abs(mark.center.x) + abs(mark.center.y) < FARTHEST:
        ahead, slope = normalized(Vec3(forward.x, forward.y, 0.0)), normal * (-1.0 / normal.z)
        if _press(tiles, mark, slope, ahead, 0.0):
            _press(tiles, mark, slope, ahead, MARGIN)


@shared_kernel
def _press(tiles: Any, mark: Print, slope: Vec3, ahead: Vec3, margin: float) -> bool:
    """Also notes the ground's height, out to `margin`. Returns whether it broke new ground."""
    body, center, half_width, half_length, _ = mark
    reach_x = abs(ahead.x) * half_length + abs(ahead.y) * half_width + margin - 0.5 * CELL_SIZE
    reach_y = abs(ahead.y) * half_length + abs(ahead.x) * half_width + margin - 0.5 * CELL_SIZE
    left, right = cell_of(center.x - reach_x), cell_of(center.x + reach_x) + 1
    near, far = cell_of(center.y - reach_y), cell_of(center.y + reach_y) + 1
    depth, is_new = np.float32(mark.depth), False
    for row in range(near >> TILE_BITS, ((far - 1) >> TILE_BITS) + 1):
        for column in range(left >> TILE_BITS, ((right - 1) >> TILE_BITS) + 1):
            index = _tile_under(tiles, column, row, center, slope)
            cells, has_changed = tiles[index].cells, False
            tiles[index].visited = tiles[0].ledger.made
            first, last = max(left, column << TILE_BITS), min(right, (column + 1) << TILE_BITS)
            for y in range(max(near, row << TILE_BITS), min(far, (row + 1) << TILE_BITS)):
                dy = (y + 0.5) * CELL_SIZE - center.y
                for x in range(first, last):
                    dx, cell = (x + 0.5) * CELL_SIZE - center.x, _within_tile(x, y)
                    height = center.z + slope.x * dx + slope.y * dy
                    if not _is_same_floor(cells, cell, body, height):
                        cells.depths[cell], cells.heights[cell] = 0.0, height
                        cells.bodies[cell], has_changed = body, True
                    along, across = dx * ahead.x + dy * ahead.y, dx * ahead.y - dy * ahead.x
                    is_under = abs(along) <= half_length and abs(across) <= half_width
                    if is_under and cells.depths[cell] < depth:
                        is_new |= cells.depths[cell] == 0.0
                        cells.depths[cell], cells.heights[cell] = depth, height
                        cells.bodies[cell], has_changed = body, True
            if has_changed:
                _mark_changed(tiles, index)
    return is_new
