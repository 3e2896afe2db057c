"""Builds balanced BVHs by median split, and packs a mesh under one as the kernels read it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.bullet.mirror.bam import Floats
from physics.ground.layout import LEAF_TRIANGLES

SPREAD_SAMPLES = 16
"""AABBs that are sampled to pick the axis of a split."""


def tree_order(centers: NDArray[Any], capacity: int, leaf_size: int = 1) -> NDArray[np.intp]:
    """The order of a BVH's `capacity` leaves, a power of two.

    Each level splits every node at the median of its widest axis. Leaves with no finite center come
    last.
    """
    keys = np.full((3, capacity), np.inf, np.float32)
    keys[:, : len(centers)] = centers.T
    order = np.arange(capacity)
    size = capacity
    while size > leaf_size:
        runs = keys.reshape(3, -1, size)
        samples = np.moveaxis(runs[:, :, :: max(size // SPREAD_SAMPLES - 1, 1)], 2, 0).copy()
        aabb_min = samples.min(axis=0)
        samples[samples == np.inf] = -np.inf
        across = runs[(samples.max(axis=0) - aabb_min).argmax(axis=0), np.arange(capacity // size)]
        moves = np.argpartition(across, size // 2, axis=1)
        moves += np.arange(0, capacity, size)[:, None]
        keys, order = keys.take(moves.ravel(), axis=1), order.take(moves.ravel())
        size //= 2
    return order


def fill_ancestors(values: NDArray[Any], combine: np.ufunc) -> None:
    """Fills the first half of a tree's rows from the leaves in its second half."""
    size = len(values) // 2
    while size > 1:
        level = values[size : 2 * size]
        size //= 2
        combine(level[::2], level[1::2], out=values[size : 2 * size])


def pack_mesh(triangles: Floats) -> tuple[Floats, int]:
    """A mesh's AABBs followed by its triangles, and the number of leaves."""
    count = len(triangles)
    leaf_count = 1 << max(-(-count // LEAF_TRIANGLES) - 1, 0).bit_length()
    capacity = leaf_count * LEAF_TRIANGLES
    a, b, c = triangles[:, 0], triangles[:, 1], triangles[:, 2]
    aabb_min, aabb_max = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    order = tree_order(aabb_min / 2 + aabb_max / 2, capacity, LEAF_TRIANGLES)
    order = order[order < count]
    boxes = np.zeros((2 * leaf_count, 2, 3), np.float32)
    for side, corners, combine, empty in (
        (0, aabb_min, np.minimum, np.inf),
        (1, aabb_max, np.maximum, -np.inf),
    ):
        leaves = np.full((capacity, 3), empty, np.float32)
        leaves[:count] = corners.take(order, axis=0)
        combine(leaves[::2], leaves[1::2], out=boxes[leaf_count:, side])
        fill_ancestors(boxes[:, side], combine)
    return np.concatenate([boxes.ravel(), triangles.take(order, axis=0).ravel()]), leaf_count
