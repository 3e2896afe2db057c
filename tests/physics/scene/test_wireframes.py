"""The collision layer draws each Bullet shape at its size, where its body is drawn."""

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import GeomVertexReader, NodePath, Vec3

from physics import Rewind, Simulation
from physics.scene.gizmos import Gizmos
from tests.physics.ground.rig import heightfield_shape
from tests.scenes import add_body, add_box


@pytest.mark.parametrize(
    "shape, half",
    [
        (bullet.BulletBoxShape(Vec3(1, 2, 3)), (1, 2, 3)),
        (bullet.BulletSphereShape(2), (2, 2, 2)),
        (bullet.BulletCapsuleShape(1, 4, bullet.X_up), (3, 1, 1)),
        (bullet.BulletCylinderShape(1, 4, bullet.Y_up), (1, 2, 1)),
        (bullet.BulletConeShape(1, 4), (1, 1, 2)),
    ],
)
def test_a_wireframe_has_its_shapes_size_and_follows_its_body(shape, half):
    sim = Simulation()
    body, gizmos = add_body(sim, shape, (5, 0, 0)), Gizmos(sim, NodePath("scene"), "collision")
    for x in (5, 9):
        body.set_x(x)
        sim.advance(0.02)
        low, high = gizmos.root.find("collision shapes").get_tight_bounds()
        assert tuple((high - low) / 2) == pytest.approx(half, abs=0.01)
        assert tuple((high + low) / 2) == pytest.approx((x, 0, 0), abs=0.02)
    sim.world.remove(body.node())
    sim.advance(0.02)
    assert gizmos.root.find("collision shapes").get_tight_bounds() is None


def test_a_moving_props_wireframe_stays_on_its_model_through_a_rewind():
    sim = Simulation()
    crate = add_box(sim, (1, 1, 1), (0, 0, 0), mass=5)
    crate.node().linear_velocity = (10, 0, 0)
    gizmos, drawn = Gizmos(sim, NodePath("scene"), "collision"), sim.visuals.follow(crate)
    rewind = Rewind(sim)
    sim.advance(0.01)
    steps = lambda: sim.advance(0.205), lambda: rewind.go_back(0.1), rewind.resume
    for step in steps:
        step()
        sim.advance(0)
        low, high = gizmos.root.find("collision shapes").get_tight_bounds()
        assert tuple((low + high) / 2) == pytest.approx(tuple(drawn.get_pos()), abs=1e-3)


def test_a_heightfields_wireframe_lies_where_bullets_rays_hit():
    sim, heights = Simulation(), np.random.default_rng(0).random((40, 70))
    add_body(sim, heightfield_shape(heights), hpr=(30, 0, 0))
    gizmos = Gizmos(sim, NodePath("scene"), "collision")
    sim.advance(0.02)
    chunks = gizmos.root.find_all_matches("**/lines")
    assert len(chunks) > 1
    for chunk in chunks:
        reader = GeomVertexReader(chunk.node().get_geom(0).get_vertex_data(), "vertex")
        reader.set_row(2 * (2 * 32 + 3))
        point = gizmos.root.get_relative_point(chunk, reader.get_data3()) + Vec3(1e-3, 2e-3, 0)
        hit = sim.world.ray_test_closest(point + Vec3.up() * 5, point + Vec3.down() * 5)
        assert hit.hit_pos.z == pytest.approx(point.z, abs=0.03)
