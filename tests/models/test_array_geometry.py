"""Hulls, labels and filters, against SciPy's."""

import numpy as np
import pytest
from pytest import approx
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, KDTree

from models.convex import convex_polygon, depths_inside, hull_depth, hull_volume, polygon_area
from models.importing.filters import blurred, dilated, filled, without_peaks
from models.importing.labels import label_cells, label_components, label_near


@pytest.fixture(params=range(6))
def random(request):
    return np.random.default_rng(request.param)


def scipy_labels(count, edges):
    graph = coo_array((np.ones(len(edges), bool), edges.T), shape=(count, count))
    return connected_components(graph, directed=False)[1]


@pytest.mark.parametrize("grid", [1e-9, 0.5])  # a coarse one makes twins and rows
def test_a_polygon_has_qhulls_corners_area_and_edges(random, grid):
    points = np.round(random.normal(size=(200, 2)) / grid) * grid
    ours, theirs = convex_polygon(points), ConvexHull(points)
    assert sorted(ours.tolist()) == sorted(points[theirs.vertices].tolist())
    assert polygon_area(ours) == approx(theirs.volume)
    heights = np.insert(2 * points, 2, 1, axis=1) @ theirs.equations.T
    assert depths_inside(ours, 2 * points) == approx(-heights.max(axis=1))


@pytest.mark.parametrize("count", [0, 1, 2, 9])
def test_points_in_a_line_have_no_area(count):
    corners = convex_polygon(np.arange(count)[:, None] * np.array([0.1, 0.7]))
    assert len(corners) < 3 and polygon_area(corners) == approx(0)


def test_a_hull_has_qhulls_volume_and_faces(random):
    points = random.normal(size=(60, 3)) + random.normal(size=3)
    theirs = ConvexHull(points)
    assert hull_volume(points) == approx(theirs.volume)
    assert hull_depth(points) == approx(-theirs.equations[:, 3].max())


def test_components_are_scipys_in_a_sparse_graph_and_along_a_shuffled_path(random):
    path = random.permutation(5000)
    for edges in (random.integers(0, 5000, (3000, 2)), np.column_stack([path[1:], path[:-1]])):
        assert (label_components(5000, edges) == scipy_labels(5000, edges)).all()


@pytest.mark.parametrize(("dimensions", "reach"), [(2, 0.04), (3, 0.1), (3, 0), (2, 5)])
def test_near_points_are_grouped_as_by_a_kd_tree(random, dimensions, reach):
    points = random.uniform(size=(500, dimensions))
    pairs = KDTree(points).query_pairs(reach, output_type="ndarray")
    assert (label_near(points, reach) == scipy_labels(500, pairs)).all()


def test_a_grids_labels_and_filters_are_ndimages(random):
    grid = np.pad(random.uniform(size=(30, 20)), 4, "edge")
    assert (label_cells(grid > 0.6) == ndimage.label(grid > 0.6, np.ones((3, 3)))[0]).all()
    assert (dilated(grid, 5) == ndimage.maximum_filter(grid, 5)).all()
    assert blurred(grid, 1.5) == approx(ndimage.gaussian_filter(grid, 1.5, mode="nearest"))
    for size in (3, 4):
        assert (without_peaks(grid, size) == ndimage.grey_opening(grid, size)).all()


def test_an_unknown_cell_is_filled_from_a_nearest_known_one(random):
    is_known, places = random.uniform(size=(30, 20)) < 0.03, np.indices((30, 20))
    sources = np.array([filled(place, is_known) for place in places])
    steps = ndimage.distance_transform_cdt(~is_known, "taxicab")
    assert is_known[tuple(sources)].all() and (np.abs(sources - places).sum(axis=0) == steps).all()
