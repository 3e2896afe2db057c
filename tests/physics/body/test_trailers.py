"""Hitches: where a trailer runs, how little they give, and hitching while playing."""

import math

import numpy as np
import pytest
from pytest import approx

from physics import Blueprint, InputError, Simulation, Vehicle
from tests.scenes import G, add_box, flat_world, roll_at, spawn, trace


def widest_gap(tractor, seconds):
    return trace(tractor.simulation, seconds, lambda: tractor.hitch_gap(tractor.trailer)).max()


def circle_radius(points):
    x, y = np.array(points)[:, :2].T
    a, b, c = np.linalg.lstsq(np.column_stack([2 * x, 2 * y, x * 0 + 1]), x * x + y * y)[0]
    return math.sqrt(c + a * a + b * b)


def test_trailer_cuts_the_corner_by_pythagoras():
    sim = flat_world()
    car = Vehicle.spawn(sim, "sedan")
    long = Blueprint.load("utility_trailer", {"coupler.position": [0, 7.8, 0.45]})
    car.attach_trailer(Vehicle.spawn(sim, long, (0, -10.3, 0)))
    rear_radius = math.sqrt(12**2 - (2.42 - 1.35) ** 2)
    car.controls.steer = math.degrees(math.atan(2.7 / rear_radius)) / 35
    hitch, axle = [], []
    for _ in range(1200):
        car.controls.throttle = np.clip(0.5 * (1.4 - car.speed), 0, 1)
        sim.tick(10)
        hitch.append(
            tuple(
                car.body.get_mat().xform_point(
                    car.hitch.position - car.blueprint.body.center_of_mass
                )
            )
        )
        axle.append(np.mean([wheel.wheel_world_position for wheel in car.trailer.wheels], axis=0))
    assert circle_radius(hitch[600:]) == approx(12, rel=0.01)
    assert circle_radius(axle[600:]) == approx(8.94, rel=0.02)


def test_hitch_stays_shut_under_full_throttle_brake_and_reverse():
    semi = spawn("semi")
    for controls, seconds in (
        ({"throttle": 1}, 20),
        ({"throttle": 0, "brake": 1}, 6),
        ({"brake": 0, "throttle": 1, "reverse": True, "steer": 0.1}, 6),
    ):
        semi.controls.update(**controls)
        assert widest_gap(semi, seconds) < 0.01


def test_semi_backs_up_at_part_throttle():
    semi = spawn("semi")
    start = semi.body.get_y()
    semi.controls.update(reverse=True, throttle=0.4)
    semi.simulation.tick(800)
    assert 2 < start - semi.body.get_y() < 40


def test_hitch_carries_the_trailers_nose_without_shaking():
    semi = spawn("semi")
    semi.group.can_sleep = False
    semi.simulation.tick(300)
    forces = trace(semi.simulation, 1, lambda: semi.hitch.force.z)
    assert forces == approx([25500 * G * (3.45 - 0.35) / (3.45 + 4.7)] * 100, rel=0.01)


def test_fifth_wheel_passes_roll_and_frees_pitch_and_yaw():
    sim = flat_world()
    semi = Vehicle.spawn(sim, "semi")
    trailer = semi.trailer
    semi.controls.brake = 1
    sim.before_tick += lambda: trailer.body.node().apply_torque((0, 1e5, 0))
    sim.tick(400)
    assert semi.body.get_r() == approx(trailer.body.get_r(), abs=0.02) and semi.body.get_r() > 0.5
    sim.before_tick.clear()
    add_box(sim, (60, 60, 0.2), (0, 35, 4.2), hpr=(0, 8, 0))
    semi.controls.update(brake=0, throttle=0.6, steer=0.3)
    sim.tick(450)
    turn = trailer.body.get_hpr(semi.body)
    assert abs(turn.x) > 5 and abs(turn.y) > 2


@pytest.mark.parametrize("heading", [0, 15])
def test_hitch_holds_in_a_crash(heading):
    semi = spawn("semi", heading=heading)
    add_box(semi.simulation, (60, 2, 10), (0, 12, 5))
    for part in semi.train:
        roll_at(part, 15)
    assert widest_gap(semi, 3) < 0.1
    assert semi.body.get_y() < 11


def test_trailer_brakes_follow_the_tractors():
    semi = spawn("semi")
    semi.controls.brake = 0.5
    semi.simulation.tick(round(semi.trailer.brakes.build_time * 100))
    total = sum(wheel.brake_torque for wheel in semi.trailer.wheels)
    assert total == approx(0.5 * semi.trailer.brakes.max_torque)


def test_jackknife_ends_at_the_stop():
    semi = spawn("semi")
    semi.controls.update(reverse=True, throttle=0.5, steer=1)
    semi.simulation.tick(2500)
    assert abs(semi.hitch.angle) == approx(semi.hitch.max_angle, abs=1)


@pytest.mark.parametrize("hpr", [(150, 0, 0), (170, 50, 180), (20, 89, 0), (90, 0, 90)])
def test_hitch_bent_past_its_stop_does_not_throw_the_rig(hpr):
    semi = Vehicle.spawn(Simulation(), "semi")
    trailer = semi.trailer
    trailer.body.set_hpr(hpr)
    ball = semi.body.get_mat().xform_point(semi.hitch.position - semi.blueprint.body.center_of_mass)
    arm = trailer.body.get_quat().xform(
        trailer.coupler.position - trailer.blueprint.body.center_of_mass
    )
    trailer.body.set_pos(ball - arm)
    semi.simulation.tick(30)
    assert max(part.body.node().angular_velocity.length() for part in semi.train) < 1


@pytest.mark.parametrize(("tractor", "trailer"), [("semi", None), ("sedan", "utility_trailer")])
def test_unhitched_trailer_stands_on_its_legs_and_can_be_fetched_again(tractor, trailer):
    vehicle = spawn(tractor, slope=3)
    sim = vehicle.simulation
    if trailer:
        vehicle.attach_trailer(Vehicle.spawn(sim, trailer, (0, -5, 0)))
    vehicle.controls.brake = 1
    sim.tick(200)
    towed = vehicle.detach_trailer()
    start = towed.body.get_pos()
    sim.tick(100)
    vehicle.controls.update(brake=0, throttle=0.5)
    sim.tick(300)
    assert vehicle.trailer is None and vehicle.hitch_gap(towed) > 3
    assert (towed.body.get_pos() - start).length() < 0.1 and towed.body.get_p() == approx(3, abs=1)
    vehicle.controls.update(throttle=0.2, reverse=True)
    while vehicle.hitch_gap(towed) > 0.5 and sim.time < 60:
        vehicle.controls.brake = float(vehicle.speed < -1)
        sim.tick()
    vehicle.attach_trailer(towed)
    vehicle.controls.update(reverse=False, throttle=0.6, brake=0)
    assert widest_gap(vehicle, 8) < 0.01 and towed.speed > 2


def test_mismatched_trailer_is_refused():
    car = spawn("sedan")
    with pytest.raises(InputError, match="ball hitch, but semi_trailer has a fifth_wheel"):
        car.attach_trailer(Vehicle.spawn(car.simulation, "semi_trailer", (20, 0, 0)))


@pytest.mark.parametrize("preset", ["semi", "sedan", "tank", "motorcycle"])
def test_reset_stands_it_upright_and_still(preset):
    vehicle = spawn(preset, slope=4)
    vehicle.controls.update(throttle=1, steer=0.3)
    vehicle.simulation.tick(500)
    for part in vehicle.train:
        part.body.set_r(170)
        part.body.set_z(part.body.get_z() + 6)
    vehicle.simulation.tick(30)
    vehicle.controls.update(throttle=0, steer=0, brake=1)
    vehicle.reset()
    for _ in range(100):
        vehicle.simulation.tick()
        for part in vehicle.train:
            assert part.body.get_quat().get_up().z > 0.99
            assert part.body.node().linear_velocity.length() < 0.1
            assert all(
                abs(w.angular_velocity) < 0.1 and w.sliding_speed < 0.05 for w in part.wheels
            )
