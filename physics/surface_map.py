"""`SurfaceMap`: more than one surface on a body."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode
from panda3d.core import NodePath

from physics.core.errors import InputError, check_kind, checked_list
from physics.core.fields import checked_items, checked_number, numbers_in
from physics.surfaces import surface_tag

MAP_TAG = "contact-patch surface map"  # the Python tag under which a body holds its map
MOST_SURFACES = 256  # a cell is one byte
SIZES, CENTERS = (1e-3, 1e6), (-1e6, 1e6)  # m

Pair = tuple[float, float]


class SurfaceMap:
    """A grid of surfaces that is laid on a body along its Z axis, and moves with it.

    `cells[row][column]` is an index into `surfaces`. Columns run along the body's +X, and rows
    along its +Y. Each surface is a name, the path of a file, or None for the body's own.
    The map is stretched over the body's shapes, unless it has a `size` in meters. Then its middle
    is at `center` in the body's frame, and the ground beyond it has the body's own surface.

    A map cannot be edited, and any number of bodies may share one.
    """

    def __init__(
        self,
        cells: ArrayLike,
        surfaces: Sequence[str | Path | None],
        size: Sequence[float] | None = None,
        center: Sequence[float] | None = None,
    ) -> None:
        listed = checked_list("surfaces", surfaces)
        checked_items("surfaces", listed, (1, MOST_SURFACES), "surfaces")
        if size is None and center is not None:
            raise InputError("A surface map with a center needs a size too.")
        self._surfaces = tuple(map(surface_tag, listed))
        self._cells = _checked_cells(cells, len(listed))
        self._size = None if size is None else _checked_pair("size", size, SIZES)
        self._center = (0.0, 0.0) if center is None else _checked_pair("center", center, CENTERS)

    @property
    def cells(self) -> NDArray[np.uint8]:
        return self._cells

    @property
    def surfaces(self) -> tuple[str | None, ...]:
        return self._surfaces

    @property
    def size(self) -> Pair | None:
        return self._size

    @property
    def center(self) -> Pair:
        return self._center

    def apply(self, body: BulletRigidBodyNode | NodePath) -> None:
        """Lays the map on a body, in place of any that it has. The next tick sees it."""
        node = _node_of(body)
        if self._size is None and any(isinstance(s, BulletPlaneShape) for s in node.get_shapes()):
            raise InputError(f"'{node.name}' is an endless plane, so its surface map needs a size.")
        node.set_python_tag(MAP_TAG, self)
        node.mark_bam_modified()

    @staticmethod
    def of(body: BulletRigidBodyNode | NodePath) -> "SurfaceMap | None":
        surface_map: SurfaceMap | None = _node_of(body).get_python_tag(MAP_TAG)
        return surface_map

    @staticmethod
    def clear(body: BulletRigidBodyNode | NodePath) -> None:
        """Leaves a body with its own surface alone."""
        node = _node_of(body)
        node.clear_python_tag(MAP_TAG)
        node.mark_bam_modified()


def _node_of(body: Any) -> BulletRigidBodyNode:
    node: Any = body.node() if isinstance(body, NodePath) and not body.is_empty() else body
    check_kind("body", node, BulletRigidBodyNode)
    rigid_body: BulletRigidBodyNode = node
    return rigid_body


def _checked_cells(cells: ArrayLike, surface_count: int) -> NDArray[np.uint8]:
    grid = numbers_in(cells)
    if grid is None or grid.ndim != 2 or grid.size == 0:
        raise InputError("cells must be a grid of numbers, with at least one row and one column.")
    is_index = np.isin(grid, np.arange(surface_count))
    if not is_index.all():
        row, column = np.argwhere(~is_index)[0]
        raise InputError(
            f"cells[{row}][{column}] must be an index into surfaces, "
            f"from 0 to {surface_count - 1}, not {grid[row, column]}."
        )
    checked = grid.astype(np.uint8)
    checked.flags.writeable = False
    return checked


def _checked_pair(name: str, value: Any, within: Pair) -> Pair:
    x, y = checked_items(name, value, (2, 2), "numbers")
    return checked_number(name, x, within, "m"), checked_number(name, y, within, "m")
