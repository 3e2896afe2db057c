"""Random hulls thrown at random triangles, checked against distances from an optimizer."""

import numpy as np
import pytest
from panda3d.core import Vec3
from scipy.optimize import nnls

from physics import Simulation, WheelControllerGroup
from tests.physics.ground.rig import hull_shape, mesh_shape
from tests.scenes import add_body

RADIUS = 0.04  # Bullet's margin around a hull


def distance(points, triangle):
    """Between the convex hulls of two sets of points, by non-negative least squares."""
    differences = (points[:, None] - triangle).reshape(-1, 3)
    weights, _ = nnls(np.vstack([differences.T, np.ones(len(differences))]), (0, 0, 0, 1))
    return np.linalg.norm(weights @ differences) / weights.sum()


def throw(seed, speed, spin):
    """Yields, for each tick, the least gap to any triangle and whether the hull was pushed."""
    random, sim = np.random.default_rng(seed), Simulation()
    sim.world.set_gravity((0, 0, 0))
    points = random.uniform(-1, 1, (6, 3)) * random.uniform(0.3, 0.8, 3)
    points -= points.mean(axis=0)
    triangles = random.uniform(-0.6, 0.6, (3, 1, 3)) + random.normal(0, 0.5, (3, 3, 3))
    add_body(sim, mesh_shape(triangles))
    way = Vec3(*random.normal(size=3)).normalized()
    body = add_body(sim, hull_shape(points), way * -3.2, Vec3(*random.uniform(0, 360, 3)), mass=50)
    sim.add(group := WheelControllerGroup(body))
    body.node().linear_velocity = way * speed
    body.node().angular_velocity = Vec3(*random.normal(size=3)) * spin
    for _ in range(round(500 / speed)):
        sim.tick()
        state = group.state
        world = np.array(state.position) + points @ np.array(state.rotation)
        near = [each for each in triangles if boxes_meet(world, each)]
        gap = min((distance(world, each) for each in near), default=np.inf) - RADIUS
        yield gap, bool(group.contacts)


def boxes_meet(a, b, margin=0.2):
    return (a.min(0) < b.max(0) + margin).all() and (b.min(0) < a.max(0) + margin).all()


@pytest.mark.parametrize(("speed", "spin"), [(4, 1), (12, 2)])
def test_a_hull_never_sinks_into_a_triangle_and_is_pushed_only_where_it_touches(speed, spin):
    hits = 0
    for seed in range(30):
        gaps, pushes = np.array(list(throw(seed, speed, spin)), float).T
        # A blow can send another corner in, but by no more than a substep's travel.
        assert gaps.min() > -speed / 400, seed
        assert gaps[-1] > -0.003, seed
        # A hull that was pushed has had at most the rest of that tick to get away again.
        assert (gaps[pushes > 0] < 0.002 + 0.01 * speed).all(), seed
        hits += pushes.any()
    assert hits >= 20
