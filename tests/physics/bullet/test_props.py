"""A load on a loose body that lies on fixed ground goes into that ground."""

import numpy as np
import pytest
from panda3d.core import Vec3

from physics import Simulation, Vehicle
from physics.controller import record_of
from tests.physics.ground.rig import heightfield_shape, mesh_shape, terrain
from tests.scenes import MASS, G, add_body, add_box, flat_world, reference_car, trace


def ground(kind):
    sim = Simulation()
    if kind == "mesh":
        add_body(sim, mesh_shape(terrain(lambda x, y: 0.0 * x, 40, 2)))
    else:
        add_body(sim, heightfield_shape(np.full((81, 81), 0.5)))
    return sim


@pytest.mark.parametrize("thickness", [0.01, 0.02])
@pytest.mark.parametrize("preset", ["sedan", "truck", "tank"])
def test_a_thin_board_is_not_pressed_through_a_mesh(preset, thickness):
    for speed in (2, 5, 9, 14, 20):
        sim = ground("mesh")
        board = add_box(
            sim, (3.6, 0.4, thickness), (0.1, -12, thickness / 2), hpr=(speed, 0, 0), mass=5
        )
        vehicle = Vehicle.spawn(sim, preset, (0, -20, 0), speed=speed)
        vehicle.controls.throttle = 0.3
        assert trace(sim, 16 / speed, board.get_z).min() > 0
        assert vehicle.body.get_y() > -12


@pytest.mark.parametrize("speed", [2, 5, 10])
def test_a_tank_does_not_press_a_fallen_motorcycle_through_a_mesh(speed):
    sim = ground("mesh")
    bike = Vehicle.spawn(sim, "motorcycle", (1.4, -12, 0))
    bike.body.set_pos_hpr((1.4, -12, 0.5), (70, 0, 90))
    sim.tick(150)
    tank = Vehicle.spawn(sim, "tank", (0, -20, 0), speed=speed)
    tank.controls.throttle = 0.4
    assert trace(sim, 3, bike.body.get_z).min() > 0.05


@pytest.mark.parametrize("slope", [0, 8])
@pytest.mark.parametrize("kind", ["mesh", "heightfield"])
def test_a_braked_car_stays_put_on_a_loose_slab(kind, slope):
    sim, angle = ground(kind), np.radians(slope)
    sim.world.set_gravity(Vec3(0, -np.sin(angle), -np.cos(angle)) * 9.81)
    add_box(sim, (3, 5, 0.1), (0.3, 0.2, 0.06), hpr=(10, 0, 0), mass=200)
    car = Vehicle.spawn(sim, "sedan", (0.3, 0.2, 1), 10)
    car.controls.brake = car.controls.handbrake = 1
    sim.tick(400)
    start = car.body.get_pos()
    sim.tick(6000)
    assert car.body.get_z() > 0.5
    assert (car.body.get_pos() - start).length() < 0.005


def test_a_slab_on_slippery_ground_is_dragged_by_a_car_that_brakes_on_it():
    sim = ground("mesh")
    slab = add_box(sim, (3, 12, 0.04), (0, 0, 0.02), mass=300)
    slab.node().friction = 0.2
    car = Vehicle.spawn(sim, "sedan", (0, -3, 1), speed=5)
    car.controls.brake = 1
    sim.tick(500)
    # Car and slab soon move as one, and then slide by the product of the frictions.
    mass = car.group.node.mass
    common = 5 * mass / (mass + 300)
    assert slab.get_y() == pytest.approx(common**2 / (2 * 0.2 * 0.5 * 9.81), rel=0.15)


def test_a_wheel_takes_no_memory_of_a_shoved_prop_into_a_smaller_world():
    car, other = reference_car(), flat_world()
    record_of(car.group.wheels[0]).loose_ground.shoved_body = 10**9  # far past its bodies
    car.sim.remove(car.group)
    car.sim.world.remove(car.node)
    other.world.attach(car.node)
    other.add(car.group)
    other.tick(100)
    assert car.group.wheels[0].load == pytest.approx(MASS * G / 4, rel=0.1)
