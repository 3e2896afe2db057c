"""The cast agrees with lowering a tire onto thousands of points of the ground, one by one."""

import numpy as np
import pytest
from panda3d import bullet

from tests.physics.ground.rig import DT, Rig, hull_shape, mesh_shape, terrain, tire_at, vector

SAMPLES = np.linspace(0, 1, 1500)[:, None]


def distance_from_tire(points, hub, tire):
    offset, axle = points - hub, np.array(tire.axle)
    along = offset @ axle
    beyond = np.linalg.norm(offset - along[:, None] * axle, axis=1) - tire.radius + tire.crown
    beside = np.abs(along) - max(tire.half_width - tire.crown, 0)
    outside = np.hypot(np.maximum(beside, 0), np.maximum(beyond, 0))
    return outside + np.minimum(np.maximum(beside, beyond), 0) - tire.crown


def first_touch(points, tire, inflation=0.0):
    """Lowers the tire by its distance from the nearest point, until there is none left.

    Gives NaN for a contact too steep to ride.
    """
    top, length = np.array(tire.top), -1.0
    for _ in range(400):
        distances = distance_from_tire(points, top - np.multiply(tire.up, length), tire) - inflation
        nearest = distances.min()
        if nearest < 1e-6 or length > 1:
            break
        length += nearest
        if nearest < 0.003:
            points = points[distances < 0.05]
    sooner = distance_from_tire(points, top - np.multiply(tire.up, length - 1e-3), tire)
    return length if sooner.min() - inflation - nearest > 0.3e-3 else np.nan


def surface_points(triangles, tire):
    """Points on all edges, and under the tire on all faces."""
    edges = [
        a + (b - a) * SAMPLES for t in triangles for a, b in zip(t, np.roll(t, 1, 0), strict=True)
    ]
    u, v = (grid.reshape(-1, 1) for grid in np.meshgrid(*[np.linspace(0, 1, 150)] * 2))
    u, v = u[u + v <= 1][:, None], v[u + v <= 1][:, None]
    points = np.concatenate([*edges, *(a + (b - a) * u + (c - a) * v for a, b, c in triangles)])
    return points[np.linalg.norm((points - tire.top)[:, :2], axis=1) < 0.8]


def random_tire(random, crown):
    angles = random.uniform(0, 360), *random.uniform(-12, 12, 2)
    camber = random.choice([0, random.uniform(-10, 10)])
    return tire_at((*random.uniform(-0.1, 0.1, 2), 0.6), *angles, camber=camber, crown=crown)


def assert_touches_at(rig, tire, expected, tolerance):
    """Returns the number of comparisons made."""
    if not 0 < expected < 0.9:
        return 0
    rig.cast(tire, length=expected - 0.002, travel=1.0)
    assert rig.shortest() == pytest.approx(expected, abs=tolerance)
    hit = rig.hits()[0]
    assert np.linalg.norm(hit.normal) == pytest.approx(1)
    return 1


@pytest.mark.parametrize("crown", [0.0, 0.05, 0.11])
def test_a_tire_meets_random_triangles_where_brute_force_does(crown):
    random, compared = np.random.default_rng(1), 0
    for _ in range(25):
        triangles = random.uniform(-1, 1, (3, 3, 3)) * (0.3, 0.3, 0.1)
        rig, tire = Rig(), random_tire(random, crown)
        rig.add(mesh_shape(triangles))
        expected = first_touch(surface_points(triangles, tire), tire)
        compared += assert_touches_at(rig, tire, expected, 1.5e-3)
    assert compared >= 18


@pytest.mark.parametrize("crown", [0.0, 0.1])
def test_a_tire_meets_random_spheres_and_capsules_where_brute_force_does(crown):
    random, compared = np.random.default_rng(2), 0
    for _ in range(40):
        rig, tire = Rig(), random_tire(random, crown)
        radius, height = random.choice([0.05, 0.2, 3.0]), random.choice([0.0, 1.0])
        shape = (
            bullet.BulletCapsuleShape(radius, height)
            if height
            else bullet.BulletSphereShape(radius)
        )
        center = (*random.uniform(-0.1, 0.1, 2), -radius)
        path = rig.add(shape, center, (random.uniform(0, 360), random.uniform(70, 110), 0))
        core = center + np.array(path.get_quat().get_up()) * height * (SAMPLES - 0.5)
        compared += assert_touches_at(rig, tire, first_touch(core, tire, radius), 1e-3)
    assert compared >= 25


def test_a_hull_is_met_at_its_margin():
    random, compared = np.random.default_rng(3), 0
    for _ in range(12):
        corners = random.uniform(-1, 1, (4, 3)) * (0.3, 0.3, 0.1)
        rig, tire = Rig(), random_tire(random, 0.0)
        rig.add(hull_shape(corners))
        faces = corners[[(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)]]
        expected = first_touch(surface_points(faces, tire), tire, 0.04)
        compared += assert_touches_at(rig, tire, expected, 1.5e-3)
    assert compared >= 8


@pytest.mark.parametrize(("cell", "speed"), [(1.0, 3.0), (1.0, 30.0), (0.08, 2.0), (0.08, 25.0)])
def test_a_rolling_wheel_follows_the_ground_that_a_fresh_cast_finds(cell, speed):
    """Caches, and features that stand for a whole tick, change nothing that can be felt."""
    shape = mesh_shape(terrain(lambda x, y: 0.06 * np.sin(1.3 * x) * np.cos(0.9 * y), 4.0, cell))
    rolling, fresh = Rig(), Rig()
    rolling.add(shape)
    fresh.add(shape)
    velocity, length = np.array([-0.5, np.sqrt(0.75), 0]) * speed, 0.15
    for tick in range(min(60, int(6 / speed / DT))):
        top = (1.4, -2.9, 0.48) + velocity * DT * tick
        rolling.cast(tire_at(top, heading=30), length, velocity)
        assert not rolling.obstacles()
        for elapsed in (0.0, 0.004, 0.0075, DT):
            fresh.cast(rolling.tire._replace(top=vector(top + velocity * elapsed)), length)
            assert rolling.shortest(elapsed) == pytest.approx(fresh.shortest(), abs=2.5e-3)
        length = rolling.shortest(DT)
