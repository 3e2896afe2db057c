"""The tank: belts that turn as one, steer by their difference, and bear between the wheels."""

import numpy as np
import pytest
from pytest import approx

from physics import Simulation, Vehicle
from tests.scenes import G, add_box, flat_world, roll_at, spawn, trace


def test_top_speed():
    tank = spawn("tank")
    tank.controls.throttle = 1
    tank.simulation.tick(9000)
    assert 55 < tank.speed * 3.6 < 70
    assert tank.tracks.left_speed == approx(tank.speed, rel=0.02)


@pytest.mark.parametrize("steer", [1, -1])
@pytest.mark.parametrize("surface", [None, "dirt"])
def test_pivots_on_steer_alone(steer, surface):
    tank = spawn("tank", surface=surface, heading=20)
    tank.simulation.tick(300)
    start = tank.body.get_pos()
    tank.controls.steer = steer
    tank.simulation.tick(1000)
    assert 0.3 < -steer * tank.body.node().angular_velocity.z < 1.2
    assert (tank.body.get_pos() - start).length() < 0.5
    for side, belt in enumerate((tank.tracks.left_speed, tank.tracks.right_speed)):
        speeds = [wheel.angular_velocity * wheel.wheel.radius for wheel in tank.wheels[side::2]]
        assert speeds == approx([belt] * 7)


def driven(seconds=10, **controls):
    tank = spawn("tank")
    tank.controls.update(**controls)
    yaw_rates = trace(tank.simulation, seconds, lambda: -tank.body.node().angular_velocity.z)
    return tank, np.array(yaw_rates)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("throttle", [0.06, 0.25, 0.5, 1])
def test_any_mix_of_throttle_and_steer_drives_a_curve_in_one_direction(throttle, reverse):
    """Backing with right steer swings the nose left, as in a car."""
    straight, _ = driven(throttle=throttle, reverse=reverse)
    for steer in (0.1, 0.3, -0.6, 1):
        tank, yaw_rates = driven(throttle=throttle, reverse=reverse, steer=steer)
        assert tank.speed / straight.speed > 0.5
        turning = yaw_rates / (-steer if reverse else steer)
        assert turning.min() > 0 and turning[-1] > 0.3


@pytest.mark.parametrize("brake", ["brake", "handbrake"])
@pytest.mark.parametrize(("throttle", "steer"), [(1, 1), (0.5, -0.3), (0, 1), (1, 0)])
@pytest.mark.parametrize("speed", [0, 8])
def test_full_brakes_stop_and_hold_against_throttle_and_steer(brake, throttle, steer, speed):
    tank = spawn("tank")
    roll_at(tank, speed)
    tank.controls.update(throttle=throttle, steer=steer, **{brake: 1})
    tank.simulation.tick(400)
    start, heading = tank.body.get_pos(), tank.body.get_h()
    assert heading * steer < 0 if speed and steer else heading == approx(0, abs=0.01)
    tank.simulation.tick(500)
    assert (tank.body.get_pos() - start).length() < 1e-3
    assert tank.body.get_h() == approx(heading, abs=0.01)


def test_holds_and_then_climbs_thirty_degrees():
    tank = spawn("tank", slope=30)
    tank.controls.brake = 1
    tank.simulation.tick(400)
    start = tank.body.get_pos()
    tank.simulation.tick(500)
    assert (tank.body.get_pos() - start).length() < 1e-3
    tank.controls.update(brake=0, throttle=1)
    tank.simulation.tick(1000)
    assert tank.body.get_z() - start.z > 3


def crawl(tank, speed, seconds):
    for _ in range(seconds * 10):
        error = speed - tank.speed
        tank.controls.update(throttle=np.clip(error, 0, 1), brake=np.clip(-error - 0.3, 0, 1))
        tank.simulation.tick(10)


@pytest.mark.parametrize("speed", [1.5, 4, 10])
def test_crosses_a_trench(speed):
    sim = Simulation()
    add_box(sim, (30, 40, 4), (0, -10, -2))
    add_box(sim, (30, 400, 4), (0, 212, -2))
    tank = Vehicle.spawn(sim, "tank", (0, -10 * (speed > 5), 0))
    crawl(tank, speed, 20)
    assert tank.body.get_y() > 17 and tank.body.get_z() == approx(1.15, abs=0.1)


@pytest.mark.parametrize("speed", [1.5, 4, 10])
@pytest.mark.parametrize("heading", [0, 12])
def test_climbs_a_step_higher_than_its_hubs(speed, heading):
    sim = flat_world()
    add_box(sim, (400, 400, 0.8), (0, 210, 0.4))
    tank = Vehicle.spawn(sim, "tank", (0, -10 * (speed > 5), 0), heading)
    crawl(tank, speed, 20)
    assert tank.body.get_y() > 15 and tank.body.get_z() == approx(1.95, abs=0.1)


def test_beam_between_two_wheels_bears_through_the_belt():
    sim = flat_world()
    tank = Vehicle.spawn(sim, "tank", (0, 0, 0))
    tank.controls.brake = 1
    add_box(sim, (6, 0.1, 0.1), (0, 0.4, 0.05))
    tank.body.set_z(tank.body.get_z() + 0.1)
    sim.tick(500)
    on_wheels = sum(wheel.suspension_force.z for wheel in tank.wheels)
    assert 0.2 < 1 - on_wheels / (60000 * G) < 0.6
    for wheel in tank.wheels[4:8]:  # the belt is straight, so it lifts the wheels at its ends
        assert wheel.wheel_world_position.z > wheel.wheel.radius + 0.06
    assert tank.body.node().linear_velocity.length() < 2e-3


def test_turret_turns_at_its_rate():
    tank = spawn("tank")
    tank.simulation.tick(400)
    tank.controls.turret = -0.5
    tank.simulation.tick(200)
    assert tank.turret.angle == approx(-tank.turret.rate)
