"""The hull of a cloud of points, against Qhull's."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull

from physics.bullet.mirror.primitives import hull


def area(triangles):
    first, second, third = triangles.astype(float).swapaxes(0, 1)
    return np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2


@pytest.mark.parametrize("thickness", [1, 1e-3, 1e-5, 1e-6, 1e-7])
def test_a_cloud_keeps_every_corner_however_thin_it_is(thickness):
    random = np.random.default_rng(0)
    for _ in range(20):
        rotation = np.linalg.qr(random.normal(size=(3, 3)))[0]
        cloud = random.uniform(-1, 1, (random.integers(4, 200), 3)) * (1, 1, thickness) @ rotation
        points = (cloud * 10.0 ** random.integers(-2, 3)).astype(np.float32)
        assert area(hull(points)) == approx(ConvexHull(points).area, rel=1e-6)


def test_flat_points_give_their_polygon():
    points = np.array([(x, y, x) for x in (0, 1, 2) for y in (0, 1, 3)], np.float32)
    assert area(hull(points)) == approx(2 * np.sqrt(2) * 3)


@pytest.mark.parametrize("steps", [[1], [1, 2], [2, 0, 3, 1, 2]])
def test_points_on_a_line_give_its_ends(steps):
    corners = hull(np.outer(steps, (1, 2, 3)).astype(np.float32))
    assert corners.shape == (1, 3, 3)
    assert set(corners[0, :, 0]) == {min(steps), max(steps)}
