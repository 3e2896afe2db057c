"""Labels the connected components of a graph, of points that are near, and of a grid."""

from itertools import product

import numpy as np

from models.mesh import Flags, Floats, Integers, runs


def label_components(count: int, edges: Integers) -> Integers:
    """The label of each of `count` nodes. Labels count from 0, in the order of their first nodes.

    Each round hooks every root to the least root that it has an edge to, and then jumps pointers
    until the trees are flat (after Shiloach and Vishkin).
    """
    roots = np.arange(count, dtype=np.int32)
    first, second = edges.T.astype(np.int32)
    while (differs := first != second).any():
        first, second = first[differs], second[differs]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while ((above := roots[roots]) != roots).any():
            roots = above
        first, second = roots[first], roots[second]
    return np.asarray(np.cumsum(roots == np.arange(count))[roots] - 1)


def label_near(points: Floats, reach: float) -> Integers:
    """The same label for points that are joined by steps of at most `reach`."""
    if len(points) == 0:
        return np.zeros(0, int)
    side = max(reach, 1e-6 * np.ptp(points, axis=0).max()) or 1.0
    cells = ((points - points.min(axis=0)) / side).astype(np.int64) + 1
    strides = np.cumprod([1, *(cells.max(axis=0)[:-1] + 2)])
    keys = cells @ strides
    order, pairs = np.argsort(keys), []
    for shift in {abs(strides @ way) for way in product((-1, 0, 1), repeat=len(strides))}:
        starts, ends = np.searchsorted(keys[order], [keys + shift, keys + shift + 1])
        own, ranks = runs(starts, ends - starts)
        other = order[ranks]
        is_near = np.linalg.norm(points[own] - points[other], axis=1) <= reach
        pairs.append(np.column_stack([own, other])[is_near])
    return label_components(len(points), np.concatenate(pairs))


def label_cells(is_set: Flags) -> Integers:
    """Labels from 1 for the cells that touch, also at a corner, and 0 for those not set."""
    padded = np.pad(is_set, 1)  # so that no step from a set cell wraps around
    cells, numbers = np.flatnonzero(padded), np.cumsum(padded) - 1
    strides = np.cumprod([1, *padded.shape[:0:-1]])
    edges = []
    for shift in {abs(strides @ way) for way in product((-1, 0, 1), repeat=len(strides))} - {0}:
        own = np.flatnonzero(padded.ravel()[cells + shift])
        edges.append(np.column_stack([own, numbers[cells[own] + shift]]))
    labels = np.zeros(is_set.shape, int)
    labels[is_set] = 1 + label_components(len(cells), np.concatenate(edges))
    return labels
