"""Solids have the volume that geometry gives them, are closed, and face outward."""

from math import pi, sin

import numpy as np
import pytest

from models.mesh import Paint, area_vectors
from models.primitives import box, cylinder, extrusion, lathe, polygon, sphere, tube, volume

GRAY = Paint("#808080")
L_SHAPE = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]


def polygon_area(radius, sides):
    return sides * radius**2 * sin(2 * pi / sides) / 2


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        (box((1, 2, 3), GRAY, (5, 5, 5)), 6),
        (cylinder(2, 3, GRAY, "x"), 3 * polygon_area(2, 16)),
        (cylinder(2, 3, GRAY, "y"), 3 * polygon_area(2, 16)),
        (cylinder(2, 3, GRAY, end_radius=0), polygon_area(2, 16)),
        (extrusion(L_SHAPE, 0, 2, GRAY), 6),
        (extrusion(L_SHAPE[::-1], 2, 0, GRAY, "y"), 6),
        (tube([(0, 0, 0), (3, 4, 0)], 0.5, GRAY), 5 * polygon_area(0.5, 8)),
    ],
)
def test_solid_is_closed_and_holds_its_volume(solid, expected):
    assert volume(solid) == pytest.approx(expected, abs=1e-6)
    assert area_vectors(solid.corners()).sum(axis=0) == pytest.approx([0, 0, 0], abs=1e-6)


def test_sphere_nears_the_true_volume():
    assert volume(sphere(1, GRAY, 96)) == pytest.approx(4 * pi / 3, rel=0.003)


def test_concave_polygon_covers_its_area_and_faces_its_winding():
    face = polygon([(x, 0, z) for x, z in L_SHAPE], GRAY)
    assert area_vectors(face.corners()).sum(axis=0) == pytest.approx([0, -3, 0])


def test_lathe_faces_away_from_the_axis_where_its_profile_rises():
    wall = lathe([(1, 0), (1, 1)], GRAY, "y")
    assert (np.sum(wall.normals * wall.vertices, axis=1) > 0.9).all()
