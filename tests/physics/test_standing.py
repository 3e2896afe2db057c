"""Spawning and resetting: a vehicle starts at rest where there is room for it."""

import numpy as np
import pytest
from panda3d.bullet import BulletTriangleMesh, BulletTriangleMeshShape
from pytest import approx

from physics import Simulation, Vehicle
from tests.scenes import G, add_body, add_box, flat_world, spawn


def add_mesh(sim, quads):
    mesh = BulletTriangleMesh()
    for a, b, c, d in quads:
        mesh.add_triangle(a, b, c)
        mesh.add_triangle(a, c, d)
    return add_body(sim, BulletTriangleMeshShape(mesh, dynamic=False))


def mesh_floor():
    sim = Simulation()
    add_mesh(sim, [[(-60, -60, 0), (60, -60, 0), (60, 60, 0), (-60, 60, 0)]])
    return sim


def gained_speed(vehicle):
    """The speed that holds the most energy that it gains in a second."""
    nodes = [part.body.node() for part in vehicle.train]

    def energy():
        heights = (node.get_transform().get_pos().z for node in nodes)
        return sum(
            node.mass * (node.linear_velocity.length_squared() / 2 + G * height)
            for node, height in zip(nodes, heights, strict=True)
        )

    start = most = energy()
    for _ in range(100):
        vehicle.simulation.tick()
        most = max(most, energy())
    return (2 * (most - start) / sum(node.mass for node in nodes)) ** 0.5


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank"])
def test_vehicle_asked_for_in_a_tall_wall_stands_beside_it(preset):
    sim, random = mesh_floor(), np.random.default_rng(0)
    add_mesh(sim, [[(0, -30, 0), (0, 30, 0), (0, 30, 9), (0, -30, 9)]])
    vehicle = Vehicle.spawn(sim, preset, (20, 0, 0))
    height = vehicle.body.get_z()
    for _ in range(8):
        vehicle.reset((random.uniform(-1, 1), 0, 0), random.uniform(0, 360))
        assert vehicle.overlapping() == [] and vehicle.body.get_z() == approx(height, abs=1e-3)
        assert gained_speed(vehicle) < 0.5


def test_steep_side_of_a_rock_does_not_tilt_a_vehicle_into_the_floor():
    sim = mesh_floor()
    add_mesh(sim, [[(-0.3, -0.3, 0), (0.3, -0.3, 0), (0.3, 0.3, 0.95), (-0.3, 0.3, 0.95)]])
    for heading in range(0, 360, 45):
        car = Vehicle.spawn(sim, "sedan", (0, 0, 2), heading)
        assert min(wheel.tread_position.z for wheel in car.wheels) > -0.01
        assert gained_speed(car) < 1
        car.remove()


def test_vehicle_asked_for_inside_a_solid_stands_on_it():
    sim = flat_world()
    add_box(sim, (30, 30, 8), (0, 0, 4))
    car = Vehicle.spawn(sim, "sedan", (1, 2, 0))
    assert tuple(car.body.get_pos() - spawn("sedan").body.get_pos()) == approx((1, 2, 8), abs=1e-3)


def test_vehicle_with_room_stays_where_it_was_asked_for():
    sim = flat_world()
    for center in ((-1.6, 0, 1), (1.6, 0, 1), (0, 0, 2.6)):  # a garage
        add_box(sim, (1, 6, 2), center)
    assert Vehicle.spawn(sim, "sedan").body.get_pos() == spawn("sedan").body.get_pos()
