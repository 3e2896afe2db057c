"""Meshes keep their shape, their outside and their paint through every change."""

import numpy as np
import pytest
from panda3d.core import GeomVertexReader, NodePath

from models.lamps import Lamp
from models.mesh import Paint, area_vectors, merge, unit
from models.primitives import box, cylinder, sphere, volume

GRAY = Paint("#808080")


@pytest.mark.parametrize("scale", [(-1, 1, 1), (2, 3, 0.5), (-2, -1, -3)])
def test_normals_follow_their_faces_through_any_scale(scale):
    mesh = sphere(1, GRAY).turned(10, 20, 30).scaled(*scale)
    assert volume(mesh) > 0
    assert mesh.normals[mesh.triangles[:, 0]] == pytest.approx(unit(area_vectors(mesh.corners())))


def test_turning_agrees_with_a_node_path():
    mesh, node = box((1, 2, 3), GRAY), NodePath("node")
    node.set_hpr(30, 40, 50)
    expected = [tuple(node.get_mat().xform_point(tuple(point))) for point in mesh.vertices]
    assert mesh.turned(30, 40, 50).vertices == pytest.approx(np.array(expected), abs=1e-5)


def test_smoothing_rounds_a_cylinder_and_keeps_its_rims_sharp():
    mesh = cylinder(1, 1, GRAY).smooth(40)
    on_wall = np.abs(mesh.normals[:, 2]) < 0.5
    assert mesh.normals[on_wall] == pytest.approx(mesh.vertices[on_wall] * (1, 1, 0))
    assert np.abs(mesh.normals[~on_wall, 2]) == pytest.approx(1)


def test_painting_some_triangles_leaves_their_neighbors():
    cube = box((1, 1, 1), Paint("#000000"))
    mesh = cube.painted(Paint("#ffffff"), cube.corners()[..., 2].min(axis=1) > 0)
    assert (mesh.paints[:, 0] == (mesh.normals[:, 2] > 0.5)).all()


def test_node_holds_linear_color_and_finish():
    paint = Paint("#ff8000", gloss=0.5, metal=0.25, glow=1, lamp=Lamp.BRAKE)
    geom = (box((1, 1, 1), paint) + box((2, 2, 2), paint)).node().get_geom(0)
    color, finish = (GeomVertexReader(geom.get_vertex_data(), name) for name in ("color", "finish"))
    # Middle gray in sRGB is 21.6% of white.
    assert tuple(color.get_data4()) == pytest.approx((1, 0.216, 0, 1), abs=0.005)
    assert tuple(finish.get_data4()) == (0.5, 0.25, 1, 2)
    assert geom.get_primitive(0).get_num_primitives() == 24


def test_nothing_merges_into_an_empty_mesh():
    assert volume(merge([]) + box((1, 2, 3), GRAY)) == pytest.approx(6)
