"""`Ruts`: what wheels have pressed into a simulation's soil, to read, to clear and to save."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.fields import checked_number, checked_whole
from physics.core.strict import Strict
from physics.ground.ruts import (
    CELL_SIZE,
    FARTHEST,
    SAME_FLOOR,
    TILE_CELLS,
    TILE_SIZE,
    Cells,
    RutTile,
    bucket_of,
    cell_of,
    first_tile,
    next_tile,
)

DEFAULT_TILES, TILE_COUNTS = 8192, (0, 1 << 20)
_PLACES = (-FARTHEST, FARTHEST)
NO_RUTS = np.zeros(1, RutTile.dtype)
"""A table with room for no tile. Kernels never write to it."""


class RutTiles(NamedTuple):
    """Copies of some tiles. A tile's arrays are indexed by [y, x]."""

    stamp: int  # to ask with next time
    indices: NDArray[np.int64]  # (n, 3): its place along X and Y, counted in tiles, and its floor
    origins: NDArray[np.float64]  # (n, 2): its corner of least X and Y, in m
    depths: NDArray[np.float32]  # m below the untouched ground
    heights: NDArray[np.float32]  # the Z of that ground in and near a rut, and NaN elsewhere
    present: NDArray[np.int64]  # (m, 3): the indices of all tiles, changed or not


class _Saved(NamedTuple):
    max_tiles: int
    hand: int
    made: int
    levelings: int
    visited: NDArray[np.int64]
    cells: tuple[bytes, ...]  # snapshots share the tiles that have not changed between them


class Ruts(Strict):
    """A grid of depths over the world's X and Y, in tiles that exist where wheels have been."""

    cell_size = CELL_SIZE
    """m along the side of a cell."""
    tile_cells = TILE_CELLS
    """Cells along the side of a tile."""

    views: set[object]
    """Those that draw the ruts. While there is none, skid marks paint them."""

    def __init__(self, on_resize: Callable[[], None]) -> None:
        self._on_resize, self._max_tiles = on_resize, DEFAULT_TILES
        self._tiles = NO_RUTS.copy()
        self._frozen: list[bytes] = []  # each tile's cells, as they were at this stamp:
        self._frozen_at = 0
        self._levelings = 0
        self._leveled_at: dict[int, int] = {}  # that count, when each body was last leveled
        self.views = set()

    def __len__(self) -> int:
        return int(self._ledger["count"])

    @property
    def stamp(self) -> int:
        """Rises with every change. It never falls, even when a snapshot is restored."""
        return int(self._ledger["stamp"])

    @property
    def max_tiles(self) -> int:
        """Beyond so many, the oldest fade away. Setting it clears the ruts, and 0 keeps none."""
        return self._max_tiles

    @max_tiles.setter
    def max_tiles(self, count: int) -> None:
        self._max_tiles = checked_whole("max_tiles", count, TILE_COUNTS)
        self.clear()
        self._resize(0)
        self._on_resize()

    def depth_at(self, x: float, y: float, z: float | None = None) -> float:
        """Of the cell at this place, in m. `z` picks a floor, or else the deepest rut counts."""
        column, across = divmod(cell_of(checked_number("x", x, _PLACES, "m")), TILE_CELLS)
        row, along = divmod(cell_of(checked_number("y", y, _PLACES, "m")), TILE_CELLS)
        height = None if z is None else checked_number("z", z, _PLACES, "m")
        tiles, cell, depth = self._tiles.view(np.recarray), along * TILE_CELLS + across, 0.0
        index = first_tile(tiles, column, row)
        while index:
            cells = tiles[index].cells
            if height is None or abs(cells.heights[cell] - height) < SAME_FLOOR:
                depth = max(depth, float(cells.depths[cell]))
            index = next_tile(tiles, index)
        return depth

    def changed_since(self, stamp: int = 0) -> RutTiles:
        """The tiles that have changed since `stamp` had this value. For 0, that is all of them."""
        is_new = self._used["stamp"] > checked_whole("stamp", stamp, (0, np.inf))
        cells = self._used["cells"]
        present = np.stack([cells["column"], cells["row"], cells["floor"]], axis=1)
        depths, heights = (
            cells[name][is_new].reshape(-1, TILE_CELLS, TILE_CELLS)
            for name in ("depths", "heights")
        )
        origins = present[is_new, :2] * TILE_SIZE
        return RutTiles(self.stamp, present[is_new], origins, depths, heights, present)

    def clear(self) -> None:
        """Levels all ruts. A wheel that stands in one stays as deep as it is."""
        self.restore(None)

    # The rest is called by the library, and is not for users.

    def table(self, has_soil: bool) -> NDArray[Any]:
        """For the kernels. It takes no memory until the world has soil."""
        if has_soil and len(self._tiles) <= self._max_tiles:
            self._resize(self._max_tiles)
        return self._tiles

    def save(self) -> _Saved | None:
        if not len(self):
            return None
        hand, made = int(self._ledger["hand"]), int(self._ledger["made"])
        visited = self._used["visited"].copy()
        return _Saved(self._max_tiles, hand, made, self._levelings, visited, self._freeze())

    def restore(self, saved: _Saved | None) -> None:
        if saved is None or saved.max_tiles != self._max_tiles:
            if not len(self):
                return
            saved = _Saved(self._max_tiles, 0, 0, self._levelings, np.zeros(0, np.int64), ())
        tiles, present, stamp = self.table(bool(saved.cells)), self._freeze(), self.stamp + 1
        tiles["bucket"][self._buckets()] = 0
        for index, cells in enumerate(saved.cells):
            if index >= len(present) or cells is not present[index]:
                tiles["cells"][index + 1] = np.frombuffer(cells, Cells.dtype)[0]
                tiles["stamp"][index + 1] = stamp
        tiles["ledger"][0] = len(saved.cells), saved.hand, saved.made, stamp
        self._used["visited"] = saved.visited
        self._frozen, self._frozen_at = list(saved.cells), stamp
        self._link()
        if changed := [body for body, at in self._leveled_at.items() if at > saved.levelings]:
            self._erase(changed)

    def level(self, bodies: list[int]) -> None:
        """Takes away the ruts on these bodies of the ground, for earlier snapshots too."""
        self._levelings += 1
        self._leveled_at.update(dict.fromkeys(bodies, self._levelings))
        self._erase(bodies)

    def _erase(self, bodies: list[int]) -> None:
        """Empties their cells. The tiles that still hold a rut close ranks, oldest first."""
        used, ledger, cells = self._used, self._ledger, self._used["cells"]
        is_gone = np.isin(cells["bodies"], bodies) & ~np.isnan(cells["heights"])
        is_changed = is_gone.any(axis=1)
        cells["depths"][is_gone], cells["heights"][is_gone] = 0.0, np.nan
        ledger["stamp"] += 1
        used["stamp"][is_changed] = self.stamp
        frozen, is_kept = self._freeze(), ~is_changed | cells["depths"].any(axis=1)
        order = np.roll(np.arange(len(used)), -ledger["hand"])
        order = order[is_kept[order]]
        self._tiles["bucket"][self._buckets()] = 0
        for name in ("cells", "stamp", "visited"):
            used[name][: len(order)] = used[name][order]
        ledger["count"] = ledger["hand"] = len(order)
        self._frozen = [frozen[index] for index in order.tolist()]
        self._link()

    def _link(self) -> None:
        """Puts the tiles in use into the hash table, which must be empty."""
        heads, links = self._tiles["bucket"], self._tiles["next"]
        for index, bucket in enumerate(self._buckets().tolist(), 1):
            links[index], heads[bucket] = heads[bucket], index

    @property
    def _ledger(self) -> Any:
        return self._tiles["ledger"][0]

    @property
    def _used(self) -> NDArray[Any]:
        return self._tiles[1 : len(self) + 1]

    def _buckets(self) -> Any:
        cells = self._used["cells"]
        return bucket_of(cells["column"], cells["row"], len(self._tiles))

    def _resize(self, capacity: int) -> None:
        stamp, self._tiles = self.stamp, np.zeros(capacity + 1, RutTile.dtype)
        self._ledger["stamp"] = stamp

    def _freeze(self) -> tuple[bytes, ...]:
        used = self._used
        self._frozen += [b""] * (len(used) - len(self._frozen))
        for index in np.flatnonzero(used["stamp"] > self._frozen_at).tolist():
            self._frozen[index] = used["cells"][index].tobytes()
        self._frozen_at = self.stamp
        return tuple(self._frozen)
