"""`Tiles`: a copy of a simulation's ruts, which is read in the square patches that are drawn."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivekit.ruts.relief import MARGIN
from models.mesh import Floats, Integers
from physics.core.vectors import UP, Vec3
from physics.ground.ruts import TILE_SIZE
from physics.ground.soil import is_soil
from physics.simulation import Simulation

PATCH_TILES = 3  # along a side
LEAST_CHANGE = 0.005  # m of depth; a smaller one waits until it has grown
PROBE = 0.05  # m above and below the untouched ground, between which a ray finds its body

Key = tuple[int, int]
TileKey = tuple[int, int, int]  # the place, and the number of the floor


class Tile(NamedTuple):
    depths: NDArray[np.float32]
    heights: NDArray[np.float32]
    surface: int  # its row among the simulation's surfaces, or 0 if none is known
    times: Floats  # s; when each cell was first seen to be pressed


class Patch(NamedTuple):
    """Square grids, with a margin. The last row and column inside it are the next patches' too."""

    first_cell: Integers
    depths: NDArray[np.float32]
    heights: NDArray[np.float32]
    surfaces: Integers


class Tiles:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._ruts = simulation, simulation.ruts
        self._tiles: dict[Key, dict[int, Tile]] = {}  # by place, and then by floor
        self._count = 0
        self._stamp = self._last_surface = 0
        self._time = simulation.time  # s; the moment that is shown
        self._latest = simulation.time  # s; that of the last change
        self._restores = simulation.runtime.restores
        self._patch_cells = PATCH_TILES * self._ruts.tile_cells
        self.patch_size = self._patch_cells * self._ruts.cell_size

    def read(self) -> set[Key]:
        """Takes in what has changed, and returns the patches that it bears on."""
        outdated = self._follow_clock()
        if self._ruts.stamp == self._stamp:
            return outdated
        changed = self._ruts.changed_since(self._stamp)
        self._stamp, self._latest = changed.stamp, max(self._latest, self._time)
        for (i, j, floor), depths, heights in zip(
            changed.indices.tolist(), changed.depths, changed.heights, strict=True
        ):
            outdated |= self._take((i, j), floor, depths.copy(), heights.copy())
        if self._count > len(changed.present):
            outdated |= self._keep_only(set(map(tuple, changed.present.tolist())))
        return outdated

    def patches(self, key: Key) -> list[Patch]:
        """One for each floor that has ruts here."""
        left, near = PATCH_TILES * key[0] - 1, PATCH_TILES * key[1] - 1
        stacks = {
            (i, j): list(stack.values())
            for i, j in itertools.product(range(PATCH_TILES + 2), repeat=2)
            if (stack := self._tiles.get((left + i, near + j)))
        }
        return [patch for floor in _floors(stacks) if (patch := self._patch(key, floor))]

    def _patch(self, key: Key, floor: dict[Key, Tile]) -> Patch | None:
        side, count = self._ruts.tile_cells, PATCH_TILES + 2
        depths, heights = np.zeros((2, count * side, count * side), np.float32)
        surfaces = np.zeros(depths.shape, np.intp)
        heights[:] = np.nan
        for (i, j), tile in floor.items():
            block = np.s_[j * side : (j + 1) * side, i * side : (i + 1) * side]
            depths[block] = tile.depths * (tile.times <= self._time)
            heights[block], surfaces[block] = tile.heights, tile.surface
        kept = (slice(side - MARGIN, MARGIN + 1 - side),) * 2
        if not depths[kept].any():
            return None
        surfaces[surfaces == 0] = surfaces.max() or self._last_surface
        first_cell = np.array(key) * self._patch_cells - MARGIN
        return Patch(first_cell, depths[kept], heights[kept], surfaces[kept])

    def _take(
        self, key: Key, floor: int, depths: NDArray[np.float32], heights: NDArray[np.float32]
    ) -> set[Key]:
        stack = self._tiles.setdefault(key, {})
        self._count += floor not in stack
        old = stack.get(floor) or Tile(0 * depths, heights, 0, np.zeros(depths.shape))
        is_changed = (np.abs(depths - old.depths) > LEAST_CHANGE) | (
            (depths > 0) != (old.depths > 0)
        )
        if not is_changed.any():
            stack[floor] = old._replace(heights=heights)
            return set()
        surface = old.surface or self._surface_under(key, depths, heights)
        times = np.where(old.depths > 0, old.times, self._time)
        stack[floor] = Tile(depths, heights, surface, times)
        return self._patches_near(key, is_changed)

    def _each(self) -> list[tuple[Key, int, Tile]]:
        return [(key, *item) for key, stack in self._tiles.items() for item in stack.items()]

    def _keep_only(self, present: set[TileKey]) -> set[Key]:
        outdated: set[Key] = set()
        for key, floor, tile in self._each():
            if (*key, floor) not in present:
                outdated |= self._patches_near(key, tile.depths > 0)
                del self._tiles[key][floor]
                if not self._tiles[key]:
                    del self._tiles[key]
        self._count = len(present)
        return outdated

    def _follow_clock(self) -> set[Key]:
        """A `Playback` shows an earlier time with the present ruts, so later cells are left out."""
        earlier, later = sorted((self._time, self._simulation.time))
        self._time = self._simulation.time
        outdated: set[Key] = set()
        if earlier < min(later, self._latest):
            for key, _, tile in self._each():
                outdated |= self._patches_near(key, (earlier < tile.times) & (tile.times <= later))
        if self._restores != self._simulation.runtime.restores:  # all that is left belongs to now
            self._restores, self._latest = self._simulation.runtime.restores, self._time
            for _, _, tile in self._each():
                np.minimum(tile.times, self._time, out=tile.times)
        return outdated

    def _patches_near(self, key: Key, is_changed: NDArray[np.bool_]) -> set[Key]:
        if not is_changed.any():
            return set()
        spans = []
        for index, cells in zip(key, np.nonzero(is_changed)[::-1], strict=True):
            first = index * self._ruts.tile_cells
            low, high = first + int(cells.min()) - MARGIN - 1, first + int(cells.max()) + MARGIN
            spans.append(range(low // self._patch_cells, high // self._patch_cells + 1))
        return {(i, j) for i in spans[0] for j in spans[1]}

    def _surface_under(
        self, key: Key, depths: NDArray[np.float32], heights: NDArray[np.float32]
    ) -> int:
        """That of the tile's deepest cell, unless a vehicle's belly is in the way."""
        row, column = divmod(int(depths.argmax()), len(depths))
        if depths[row, column] == 0:
            return 0
        x, y = (np.array(key) * len(depths) + (column + 0.5, row + 0.5)) * self._ruts.cell_size
        start, runtime = Vec3(x, y, float(heights[row, column]) + PROBE), self._simulation.runtime
        hit = runtime.mirror.ray(start, -UP, 2 * PROBE)
        surface = runtime.surface_row(hit.body, start) if hit else 0
        if not is_soil(runtime.surfaces.records[surface].soil):
            return 0
        self._last_surface = surface
        return surface


def _floors(stacks: dict[Key, list[Tile]]) -> list[dict[Key, Tile]]:
    """Sorts the tiles into floors, each of which has at most one tile at a place.

    The floors grow from the tallest stack, and each tile joins the one that is nearest to it.
    """
    if all(len(stack) == 1 for stack in stacks.values()):
        return [{place: tile for place, (tile,) in stacks.items()}]
    start = max(stacks, key=lambda place: len(stacks[place]))
    floors = [{start: tile} for tile in stacks[start]]
    centers = [[_center(start, tile)] for tile in stacks[start]]
    for place in sorted(stacks, key=lambda place: math.dist(place, start))[1:]:
        for tile in stacks[place]:
            center = _center(place, tile)
            _, nearest = min(
                (math.dist(center, other), index)
                for index, floor in enumerate(floors)
                if place not in floor
                for other in centers[index]
            )
            floors[nearest][place] = tile
            centers[nearest].append(center)
    return floors


def _center(place: Key, tile: Tile) -> tuple[float, float, float]:
    return place[0] * TILE_SIZE, place[1] * TILE_SIZE, float(np.nanmean(tile.heights))
