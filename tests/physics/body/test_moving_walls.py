"""A hull against kinematic bodies, and static ones that the user moves."""

import math

import pytest
from pytest import approx

from physics import Simulation, Vehicle
from tests.physics.body.test_hull import on_its_roof, speed_of
from tests.scenes import add_box, flat_world, trace


def push(speed, is_kinematic):
    """The car's distance ahead of a thin wall, and its speed."""
    sim = flat_world()
    wall = add_box(sim, (0.2, 20, 4), (-2, 0, 2), kinematic=is_kinematic)
    car = Vehicle.spawn(sim, "sedan")
    sim.before_tick += lambda: wall.set_x(wall.get_x() + speed * sim.dt)
    return trace(sim, 1, lambda: (car.body.get_x() - wall.get_x(), speed_of(car))).T


@pytest.mark.parametrize("speed", [3, 30])
def test_a_kinematic_wall_gives_a_car_its_own_speed_and_no_more(speed):
    distances, speeds = push(speed, True)
    assert distances.min() == approx(distances[-1], abs=0.005)
    assert (speeds.max(), speeds[-1]) == approx((speed, speed), rel=0.02)


@pytest.mark.parametrize("speed", [3, 30])
def test_a_static_wall_that_is_moved_shoves_a_car_along_without_throwing_it(speed):
    distances, speeds = push(speed, False)
    assert distances.min() > push(speed, True)[0].min() - 0.01 * speed
    assert speeds.max() < 1


@pytest.mark.parametrize("turns", [False, True])
def test_a_car_on_its_roof_keeps_its_place_on_a_deck(turns):
    sim = Simulation()
    deck = add_box(sim, (20, 20, 1), (0, 0, -0.5), kinematic=True)
    deck.node().friction = 1
    car, move = on_its_roof(sim, 0, (4, 0, 0)), deck.set_h if turns else deck.set_y
    sim.before_tick += lambda: move((math.degrees(0.4) if turns else 3) * (sim.time + sim.dt))
    sim.tick(600)
    start = car.body.get_pos(deck)
    sim.tick(1500)
    assert start.z > 1
    assert (car.body.get_pos(deck) - start).length() < 0.001


@pytest.mark.parametrize("speed", [1, 3])
def test_a_press_neither_fires_a_car_away_nor_pushes_it_through_the_floor(speed):
    sim = flat_world()
    car, press = Vehicle.spawn(sim, "sedan"), add_box(sim, (10, 20, 1), (0, 0, 2.5), kinematic=True)
    sim.before_tick += lambda: press.set_z(max(press.get_z() - speed * sim.dt, 0.6))
    speeds, heights = trace(sim, 5, lambda: (speed_of(car), car.body.get_z())).T
    assert speeds.max() < 2 * speed
    assert heights.min() > 0
