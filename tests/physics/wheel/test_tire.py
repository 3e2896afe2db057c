"""Friction: launching, stopping, holding and cornering, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from physics import Damper, FrictionPreset, Pacejka, Spring, Wheel, WheelController, load_surface
from tests.scenes import (
    EFFECTIVE_MASS,
    MASS,
    RADIUS,
    WHEEL_INERTIA,
    G,
    coefficient,
    flat_world,
    reference_car,
    wheels_on_a_box,
)
from tests.tire_files import each_tire

HIGHWAY = 100 / 3.6
LOCK = 1e6


def stopping_distance(car, speed=HIGHWAY, torque=LOCK):
    car.run(0.2)
    car.roll_at(speed)
    start = car.position
    car.set_all(brake_torque=torque)
    while car.speed > 0.01:
        car.sim.tick()
    return np.linalg.norm((car.position - start)[:2])


@pytest.mark.parametrize("slip", [0.0, 1e-4, 0.03, 0.17, 0.5, 1.0, -0.2])
def test_pacejka_is_the_magic_formula(slip):
    assert Pacejka(12, 1.65, 1.0, 0.7)(slip) == approx(coefficient(slip), abs=2e-5)


@pytest.mark.parametrize("tick_rate", [50, 100, 200])
@pytest.mark.parametrize("scale", [0.01, 1, 40])
def test_torque_accelerates_the_body_and_the_wheels(tick_rate, scale):
    car = reference_car(flat_world(tick_rate=tick_rate), heading=37, scale=scale)
    car.set_all(car.wheels[2:], motor_torque=200 * scale)
    car.run(5)
    assert car.speed == approx(400 / RADIUS / EFFECTIVE_MASS * 5, rel=0.002)


@pytest.mark.parametrize("tick_rate", [50, 100, 200])
@pytest.mark.parametrize("scale", [0.01, 1, 40])
def test_locked_wheels_stop_on_sliding_friction(tick_rate, scale):
    car = reference_car(flat_world(tick_rate=tick_rate), heading=-110, scale=scale)
    assert stopping_distance(car) == approx(HIGHWAY**2 / (2 * G * coefficient(1)), rel=0.002)


def test_abs_stops_near_peak_grip_and_says_so():
    car = reference_car(stability_control={"abs_enabled": True})
    released = []
    car.sim.after_tick += lambda: released.append(car.wheels[2].abs_counter_torque)
    assert 39 < stopping_distance(car, torque=3000) < 44
    assert 2000 < np.median(released[30:]) < 3000  # a rear tire takes under 1000 N·m


def test_abs_is_idle_under_gentle_braking():
    car = reference_car(stability_control={"abs_enabled": True})
    car.roll_at(20)
    car.set_all(brake_torque=300)
    assert not car.trace(1, lambda: car.wheels[0].abs_active).any()
    assert car.speed == approx(20 - 1200 / RADIUS / EFFECTIVE_MASS, rel=0.005)


def test_handbrake_bypasses_abs():
    car = reference_car(stability_control={"abs_enabled": True})
    car.roll_at(20)
    car.set_all(handbrake_torque=3000)
    car.run(0.5)
    assert car.wheels[2].slip_ratio == approx(-1, abs=0.01)


def test_traction_control_keeps_the_tire_near_its_peak():
    speeds = {}
    for is_on in (False, True):
        car = reference_car(stability_control={"tcs_enabled": is_on})
        car.set_all(car.wheels[2:], motor_torque=3000)
        car.run(3)
        wheel, speeds[is_on] = car.wheels[2], car.speed
        assert wheel.tcs_active == is_on
    used = wheel.counter_torque + WHEEL_INERTIA * car.speed / 3 / RADIUS
    assert wheel.tcs_counter_torque == approx(3000 - used, rel=0.02)
    assert speeds[True] / 3 == approx(G / 2 / (1 - 0.5 / 2.7), rel=0.06)  # with load transfer
    assert speeds[True] > 1.25 * speeds[False]


def test_lifted_wheel_spins_up_on_its_own_inertia():
    car = reference_car(at=(0, 0, 50))
    car.wheels[0].motor_torque = 100
    car.run(1)
    assert car.wheels[0].angular_velocity == approx(100 / WHEEL_INERTIA, rel=0.001)
    assert car.wheels[0].rpm == approx(car.wheels[0].angular_velocity * 60 / math.tau)
    assert car.velocity[2] == approx(-G, rel=1e-4)
    assert car.node.angular_velocity.x == approx(100 / 2100, rel=0.01)  # the nose lifts


@pytest.mark.parametrize("heading", [0, 180, 90, 45])
@pytest.mark.parametrize("sleeps", [False, True])
def test_parked_car_holds_on_a_slope(heading, sleeps):
    car = reference_car(slope=20, heading=heading, sleeps=sleeps, brake_torque=3000)
    car.run(3)
    start = car.position
    car.run(60)
    assert np.linalg.norm(car.position - start) < 1e-5
    assert car.group.is_static_friction and all(w.is_static_friction for w in car.wheels)
    assert car.group.is_asleep == sleeps


def test_released_car_rolls_down_a_slope():
    car = reference_car(slope=5, heading=180, sleeps=True, brake_torque=3000)
    car.run(3)
    car.set_all(brake_torque=0)
    car.run(2)
    assert car.speed / 2 == approx(G * math.sin(math.radians(5)) * MASS / EFFECTIVE_MASS, rel=0.01)


@pytest.mark.parametrize("heading", [0, 90])
def test_hold_is_never_stronger_than_the_tire(heading):
    car = reference_car(slope=25, heading=heading, curve=(12, 1.65, 0.3, 0.7), brake_torque=3000)
    car.run(2)
    assert 1.45 < np.linalg.norm(car.velocity) / 2 < 2.3
    assert not car.group.is_static_friction


def test_hold_reaches_peak_grip_not_just_sliding_grip():
    slope = math.degrees(math.atan(0.9 * 0.3))  # sliding grip is 0.78 of the peak
    car = reference_car(slope=slope, curve=(12, 1.65, 0.3, 0.7), brake_torque=3000)
    car.run(10)
    assert np.linalg.norm(car.velocity) < 1e-3


@each_tire
def test_handbrake_holds_against_a_weaker_throttle_and_then_launches(tire):
    car = reference_car(slope=10, friction=tire)
    breaks = []
    car.set_all(car.wheels[2:], brake_torque=2000)
    car.run(2)
    car.group.on_static_friction_broke += lambda: breaks.append(car.sim.time)
    start = car.position
    car.set_all(car.wheels[2:], motor_torque=900)
    car.run(10)
    assert np.linalg.norm(car.position - start) < 1e-3 and not breaks
    car.set_all(brake_torque=0)
    speeds = car.trace(2, lambda: car.speed)
    push = 1800 / RADIUS - MASS * G * math.sin(math.radians(10))
    assert speeds[-1] == approx(2 * push / EFFECTIVE_MASS, rel=0.01)
    assert speeds.min() > 0 and len(breaks) == 1


def test_breaking_the_hold_fires_the_event_and_the_tires_take_hold_again():
    car = reference_car(slope=15, brake_torque=3000)
    breaks = []
    car.run(2)
    car.group.on_static_friction_broke += lambda: breaks.append(1)
    start = car.position
    car.group.break_all_static_friction()
    assert breaks and not any(wheel.is_static_friction for wheel in car.wheels)
    car.run(2)
    assert 1e-4 < start[1] - car.position[1] < 5e-3 and car.group.is_static_friction


def test_slow_car_keeps_rolling():
    car = reference_car(sleeps=True)
    car.roll_at(0.3)
    car.run(10)
    assert car.speed == approx(0.3, rel=0.005)


def test_rolling_resistance_slows_and_then_stops():
    car = reference_car(rolling_resistance_torque=30)
    car.roll_at(1)
    car.run(2)
    assert car.speed == approx(1 - 2 * 120 / RADIUS / EFFECTIVE_MASS, rel=0.01)
    car.run(5)
    assert abs(car.speed) < 1e-4


@pytest.mark.parametrize("load_ratio", [0.5, 2])
def test_rolling_resistance_follows_the_load(load_ratio):
    car = reference_car(rolling_resistance_torque=30)
    car.sim.before_tick += lambda: car.node.apply_central_force((0, 0, (1 - load_ratio) * MASS * G))
    car.run(3)
    car.roll_at(5)
    car.run(2)
    assert 5 - car.speed == approx(2 * 120 * load_ratio / RADIUS / EFFECTIVE_MASS, rel=0.03)


def test_wheel_in_the_air_is_slowed_by_its_bearing_alone():
    car = reference_car(at=(0, 0, 50), rolling_resistance_torque=30, angular_velocity=60)
    car.run(2)
    assert 60 - car.wheels[0].angular_velocity == approx(2 * 0.02 * 30 / WHEEL_INERTIA, rel=0.01)


def steady_wheel(slip_ratio=0.0, slip_angle=0.0, speed=20.0, surface=None, **settings):
    """A wheel of a car that is towed dead straight and level, at the given slip."""
    car = reference_car(flat_world(surface=surface), **settings)
    car.node.angular_factor, car.node.linear_factor = (0, 0, 0), (0, 0, 1)
    car.node.linear_velocity = (0, speed, 0)
    car.set_all(steer_angle=slip_angle, wheel={"mass": 1e4})
    forward = speed * math.cos(math.radians(slip_angle))
    for _ in range(60):
        car.set_all(angular_velocity=forward * (1 + slip_ratio) / RADIUS)
        car.sim.tick()
    return car.wheels[1]


@pytest.mark.parametrize("slip", [-1, -0.2, 0.02, 0.1, 0.6])
def test_longitudinal_force_follows_the_curve(slip):
    wheel = steady_wheel(slip_ratio=slip)
    assert wheel.longitudinal_force / wheel.load == approx(coefficient(slip), rel=0.02)
    assert wheel.friction_slip.longitudinal == approx(slip, rel=0.02)
    assert wheel.friction_speed.longitudinal == approx(20)
    assert wheel.is_skidding_longitudinally == (abs(slip) > 0.169)
    assert wheel.counter_torque == approx(wheel.friction_force.y * RADIUS)


@pytest.mark.parametrize("angle", [-40, -3, 1, 8, 25])
def test_lateral_force_follows_the_curve(angle):
    wheel = steady_wheel(slip_angle=angle)
    assert wheel.lateral_force / wheel.load == approx(coefficient(math.radians(angle)), rel=0.01)
    assert wheel.slip_angle == approx(angle, rel=0.01)
    assert wheel.is_skidding_laterally == (abs(angle) > 10) == (wheel.tire_scrub > 0)
    assert (wheel.aligning_moment * angle < 0) == (abs(angle) < 10)  # it goes light past the peak


def test_locked_wheel_does_not_steer():
    force = steady_wheel(slip_ratio=-1, slip_angle=15).friction_force
    assert abs(force.x) < 0.01 * abs(force.y)


def test_spinning_wheel_lets_go_sideways():
    assert steady_wheel(1.0, 4).lateral_force < 0.1 * steady_wheel(0.0, 4).lateral_force


@pytest.mark.parametrize(("rating", "factor"), [(7357.5, 1), (3678.75, 1.2 / 1.4)])
def test_grip_falls_as_load_rises_past_half_the_rating(rating, factor):
    wheel = steady_wheel(0.17, load_rating=rating, friction={"load_sensitivity": 0.2})
    assert wheel.longitudinal_force / wheel.load == approx(factor, rel=0.01)


def test_load_rating_follows_the_mass_unless_set():
    car = reference_car()
    car.wheels[0].load_rating = 5000
    car.run(0.1)
    car.node.mass = 2 * MASS
    car.run(0.1)
    assert [wheel.load_rating for wheel in car.wheels[:2]] == approx([5000, MASS * G])


@pytest.mark.parametrize("side", [0, 1])
def test_camber_thrusts_toward_the_lean(side):
    wheel = steady_wheel(camber=-4).group.wheels[side]
    inward = 1 - 2 * side
    assert wheel.lateral_force / wheel.load == approx(inward * 0.8 * math.radians(4), rel=0.03)


def test_toe_is_a_slip_angle():
    wheel = steady_wheel(toe=1)
    assert wheel.lateral_force / wheel.load == approx(-coefficient(math.radians(1)), rel=0.01)


@pytest.mark.parametrize(
    ("name", "low", "high"),  # peak coefficients of a road tire, as handbooks give them
    [
        ("asphalt", 0.8, 1.01),
        ("wet_asphalt", 0.5, 0.85),
        ("gravel", 0.5, 0.7),
        ("dirt", 0.55, 0.7),
        ("grass", 0.35, 0.55),
        ("sand", 0.4, 0.6),
        ("mud", 0.25, 0.5),
        ("snow", 0.15, 0.35),
        ("Ice", 0.05, 0.15),
    ],
)
def test_surfaces_have_their_usual_grip(name, low, high):
    wheels = [steady_wheel(slip, surface=name) for slip in (0.17, 0.5, 1.0)]
    assert low < max(wheel.longitudinal_force / wheel.load for wheel in wheels) < high
    assert wheels[0].wheel_hit.surface == name.lower()


def test_better_tire_is_still_better_on_snow():
    road, racing = (steady_wheel(0.3, surface="snow", curve=(12, 1.65, d, 0.7)) for d in (1, 1.5))
    assert racing.longitudinal_force == approx(1.5 * road.longitudinal_force, rel=0.01)


def test_a_surface_adds_its_rolling_resistance():
    car = reference_car(flat_world(surface="grass"))
    car.roll_at(10)
    car.run(2)
    drag = load_surface("grass").rolling_resistance * MASS * G
    assert 10 - car.speed == approx(2 * drag / EFFECTIVE_MASS, rel=0.03)


def test_damage_costs_grip_bends_the_wheel_and_drags():
    wheel = steady_wheel(0.17, damage=0.5, damage_grip_reduction=0.4, damage_camber_drift=0)
    assert wheel.longitudinal_force / wheel.load == approx(0.8, rel=0.01)
    car = reference_car(damage=1, damage_camber_drift=6, rolling_resistance_torque=10)
    car.roll_at(5)
    car.run(2)
    assert car.wheels[1].wheel_up.x == approx(-math.sin(math.radians(6)), abs=1e-3)
    assert 5 - car.speed == approx(2 * 4 * 30 / RADIUS / EFFECTIVE_MASS, rel=0.02)


def test_extra_downforce_adds_grip_for_one_tick_and_nothing_else():
    wheel = steady_wheel(-1)
    usual, load = wheel.longitudinal_force, wheel.load
    wheel.runtime_extra_downforce = load
    wheel.group.simulation.tick()
    assert (wheel.longitudinal_force, wheel.load) == approx((2 * usual, load), rel=0.03)
    wheel.group.simulation.tick()
    assert wheel.longitudinal_force == approx(usual, rel=0.03)


def test_step_steer_matches_the_commonroad_bmw_320i():
    """The multi-body model of Althoff and Würsching (TU Munich), with camber effects off."""
    mass, height, radius, travel = 1093.3, 0.575, 0.344, 0.35
    friction = FrictionPreset(
        longitudinal=Pacejka(11.577, 1.6411, 1.1739, 0.464),
        lateral=Pacejka(15.472, 1.3507, 1.0489, -0.0075),
        load_sensitivity=0,
    )
    wheels = []
    for y, other, track, roll, damper in (
        (1.156, 1.423, 1.387, 25361, 1786),
        (-1.423, 1.156, 1.364, 18309, 1649),
    ):
        rate = 2 * roll / track**2
        sag = mass * G * other / (1.156 + 1.423) / 2 / rate
        wheels += [
            WheelController(
                (side * track / 2, y, radius + travel - sag - height),
                wheel=Wheel(radius=radius, mass=28.7),
                spring=Spring(rate=rate, max_length=travel),
                damper=Damper(bump_rate=damper, rebound_rate=damper),
                friction=friction,
                rolling_resistance_torque=0,
            )
            for side in (-1, 1)
        ]
    car = wheels_on_a_box(flat_world(), wheels, mass, (1566, 207, 1792), (0, 0, height))
    car.run(1)
    car.roll_at(20)
    yaw_rates = []
    for tick in range(400):
        car.set_all(car.wheels[:2], steer_angle=math.degrees(0.02) * min((tick + 0.5) / 10, 1))
        car.sim.tick()
        yaw_rates.append(-car.node.angular_velocity.z)
    assert yaw_rates[-1] == approx(0.1512, rel=0.03)
    assert -math.radians(car.body.get_r()) == approx(0.0469, rel=0.04)
    assert (np.argmax(np.array(yaw_rates) > 0.9 * yaw_rates[-1]) + 1) / 100 == approx(
        0.27, abs=0.08
    )
