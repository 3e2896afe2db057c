"""Sleep: what is still is skipped, and anything that would move it wakes it."""

import numpy as np
import pytest
from pytest import approx

from physics import (
    Simulation,
    Vehicle,
    WheelController,
)
from tests.scenes import (
    G,
    add_box,
    flat_world,
    motion,
    wheels_on_a_box,
)


@pytest.fixture
def sleeper():
    sim = Simulation()
    floor = add_box(sim, (40, 40, 1), (0, 0, -0.5))
    places = [(x, y * 0.8, 0) for y in range(-3, 4) for x in (-1.4, 1.4)]
    wheels = [WheelController(place) for place in places]
    car = wheels_on_a_box(sim, wheels, 60000, (270000, 80000, 320000), sleeps=True)
    car.floor = floor
    car.run(5)
    assert car.group.is_asleep and not car.node.active
    assert sum(wheel.load for wheel in wheels) == approx(60000 * G, rel=1e-3)
    return car


WAKERS = {
    "torque": lambda car: car.set_all(motor_torque=2000),
    "velocity": lambda car: car.node.set_linear_velocity((0, 1, 0)),
    "force": lambda car: car.node.apply_central_force((0, 6e6, 0)),
    "impulse": lambda car: car.node.apply_central_impulse((0, 0, 6e4)),
    "pose": lambda car: car.body.set_z(2),
    "mass": lambda car: car.node.set_mass(90000),
    "setting": lambda car: car.set_all(spring={"max_force": 2e5}),
    "ground moves": lambda car: car.floor.set_z(-0.7),
    "ground vanishes": lambda car: car.sim.world.remove(car.floor.node()),
    "ground appears": lambda car: add_box(car.sim, (4, 8, 0.05), (0, 0, 0.025)),
}


@pytest.mark.parametrize("waker", WAKERS)
def test_sleeper_wakes_on_the_next_tick(sleeper, waker):
    WAKERS[waker](sleeper)
    sleeper.sim.tick()
    assert not sleeper.group.is_asleep
    assert np.linalg.norm(sleeper.velocity) > 5e-3


def test_sleeper_sleeps_on_while_its_controls_are_set_to_what_they_are(sleeper):
    start = motion(sleeper.body)
    for _ in range(50):
        sleeper.set_all(motor_torque=0, brake_torque=0, steer_angle=0)
        sleeper.sim.tick()
    assert sleeper.group.is_asleep and motion(sleeper.body) == start


def test_sleep_can_be_turned_off(sleeper):
    sleeper.group.can_sleep = False
    assert not sleeper.trace(5, lambda: sleeper.group.is_asleep).any()


def test_parked_neighbors_both_sleep():
    sim = flat_world()
    cars = [Vehicle.spawn(sim, "sedan", (x, -x, 0), heading=-45) for x in (0, 1.5)]
    cars.append(Vehicle.spawn(sim, "semi", (20, 0, 0)))
    sim.tick(1000)
    assert all(group.is_asleep for group in sim.groups)
