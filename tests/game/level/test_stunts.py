"""A vehicle stays on the loop and the wall when it is fast enough, and only then."""

import math

import numpy as np
import pytest

from game.level.proving_ground import build_proving_ground
from game.level.proving_ground.stunts import LANE_WIDTH, LOOP_RADIUS, WALL_FILLET
from physics import Simulation, Vehicle
from tests.scenes import G, trace

ENTRY = 84  # m from the start to just before both stunts, along +X
LOOP_HEIGHT = 17.9  # m
LEAST_SPEED = math.sqrt(G * (LOOP_RADIUS + 2 * LOOP_HEIGHT))  # v² = g r is left at the top


@pytest.fixture(scope="module")
def site():
    sim = Simulation()
    return sim, build_proving_ground(sim.world).area("stunts")


@pytest.fixture
def enter(site):
    (sim, area), spawned = site, []

    def enter(preset, speed, lane=0, ahead=ENTRY):
        x, y, z = area.position
        place = x + ahead, y - lane * LANE_WIDTH, z
        spawned.append(Vehicle.spawn(sim, preset, place, area.heading, speed=speed))
        spawned[-1].esc.enabled = False
        return spawned[-1]

    yield enter
    for vehicle in spawned:
        vehicle.remove()


def run_loop(car, seconds):
    """The height, speed, tire force per kilogram and upness in each tick."""
    body, node = car.body, car.group.node

    def read():
        load = sum(wheel.load for wheel in car.wheels) / node.mass
        return body.get_z(), node.linear_velocity.length(), load, body.get_quat().get_up().z

    return trace(car.simulation, seconds, read)


def test_a_car_that_coasts_round_the_loop_presses_on_its_top_with_v_squared_over_r_less_g(enter):
    car = enter("offroader", 1.2 * LEAST_SPEED)
    car.controls.neutral = True
    rows = run_loop(car, 5)
    top = rows[:, 0].argmax()
    height, speed, load, upness = rows[top - 10 : top + 10].mean(axis=0)
    radius = LOOP_RADIUS - (LOOP_HEIGHT - rows[top, 0])  # of its center of mass
    assert height > LOOP_HEIGHT - 1 and upness < -0.95
    assert load == pytest.approx(speed**2 / radius - G, rel=0.1)
    assert rows[-1, 0] < 1 and rows[-1, 3] > 0.99
    assert car.speed > 15 and car.heading == pytest.approx(-90, abs=5)


def test_a_car_that_is_too_slow_falls_off_the_loop(enter):
    car = enter("offroader", 0.88 * LEAST_SPEED)
    car.controls.neutral = True
    rows = run_loop(car, 3.5)
    top = rows[:, 0].argmax()
    height, speed, _, upness = rows[top]
    assert height < LOOP_HEIGHT - 1.5 and upness < 0 and speed**2 < G * LOOP_RADIUS
    assert not rows[top : top + 50, 2].any()
    assert height - rows[top + 50, 0] == pytest.approx(G * 0.5**2 / 2, rel=0.1)


@pytest.mark.parametrize("preset", ["sedan", "coupe", "rally", "offroader"])
def test_full_throttle_from_the_start_takes_a_car_round_the_loop_with_no_steering(enter, preset):
    car = enter(preset, 0, ahead=0)
    car.controls.throttle, end, highest = 1, car.body.get_x() + 125, 0
    deadline = car.simulation.time + 20
    while car.body.get_x() < end:
        assert car.simulation.time < deadline
        car.simulation.tick(5)
        highest = max(highest, car.body.get_z())
        assert car.body.get_z() < 1 or any(wheel.is_grounded for wheel in car.wheels)
    assert highest > LOOP_HEIGHT - 1 and car.body.get_quat().get_up().z > 0.99


def test_a_rally_car_rides_the_vertical_wall_and_comes_back(enter):
    car = enter("rally", 24, lane=1)
    body, node, bend, ticks_on_wall = car.body, car.group.node, car.body.get_x() + 16, 0
    for _ in range(550):
        steer = 0.03 * (body.get_z() - WALL_FILLET) + 0.04 * node.linear_velocity.z
        car.controls.steer = np.clip(steer, -1, 1) * (body.get_x() > bend)
        car.controls.throttle = np.clip(24 - car.speed, 0, 1)
        car.simulation.tick()
        is_sideways = abs(body.get_quat().get_up().z) < math.sin(math.radians(5))
        ticks_on_wall += is_sideways and all(wheel.is_grounded for wheel in car.wheels)
    assert ticks_on_wall > 100
    assert node.linear_velocity.x < -15
