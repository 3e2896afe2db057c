"""Springs, dampers, stops, bars and alignment, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from physics import Spring, WheelController
from tests.scenes import (
    HEIGHT,
    INERTIA,
    MASS,
    RADIUS,
    SAG,
    SPRING_FORCE,
    TRACK,
    TRAVEL,
    G,
    add_box,
    corners,
    flat_world,
    reference_car,
    wheels_on_a_box,
)

RATE = SPRING_FORCE / TRAVEL
CORNER_WEIGHT = MASS * G / 4


def sag(wheel):
    return wheel.spring.max_length - wheel.spring.length


@pytest.mark.parametrize("scale", [0.01, 1, 40])
def test_springs_sag_under_the_weight(scale):
    car = reference_car(at=(3, -4, 0.05), scale=scale)
    car.run(3)
    assert [sag(wheel) for wheel in car.wheels] == approx([0.1051] * 4, abs=2e-4)
    assert sum(wheel.load for wheel in car.wheels) == approx(MASS * G * scale, rel=1e-3)
    assert car.position[2] == approx(HEIGHT, abs=2e-4)
    assert car.wheels[0].wheel_world_position == approx((2.2, -2.65, RADIUS), abs=1e-3)


def test_body_bounces_at_the_damped_frequency_and_decay():
    car = reference_car(at=(0, 0, 0.04), damper={"bump_rate": 700, "rebound_rate": 700})
    heights = car.trace(2, lambda: car.position[2] - HEIGHT)
    natural, ratio = math.sqrt(4 * RATE / MASS), 700 / (2 * math.sqrt(RATE * MASS / 4))
    peak = 30 + np.argmax(heights[30:])
    assert (peak + 1) / 100 == approx(math.tau / natural / math.sqrt(1 - ratio**2), abs=0.015)
    assert -math.log(heights[peak] / 0.04) / math.tau == approx(ratio, abs=0.025)


@pytest.mark.parametrize(("speed", "rate"), [(-0.2, 1000), (0.2, 5000)])
def test_bump_and_rebound_have_their_own_rates(speed, rate):
    car = reference_car(damper={"bump_rate": 1000, "rebound_rate": 5000})
    car.node.linear_velocity = (0, 0, speed)
    car.sim.tick()
    wheel = car.wheels[0]
    assert wheel.damper.force == approx(-rate * wheel.spring.velocity)
    assert wheel.spring.velocity == approx(speed, rel=0.12)


def test_progressive_curve_sets_the_sag():
    car = reference_car(spring={"force_curve": [(0, 0), (0.5, 0.2), (1, 1)]})
    car.run(4)
    compression = 0.5 + (CORNER_WEIGHT / SPRING_FORCE - 0.2) / 1.6
    assert car.wheels[0].spring.compression == approx(compression, abs=1e-3)


@pytest.mark.parametrize("rate", [1e5, 1e6, 1e8])
@pytest.mark.parametrize("tick_rate", [50, 100])
def test_any_damper_is_stable(rate, tick_rate):
    damper = {"bump_rate": rate, "rebound_rate": rate}
    car = reference_car(flat_world(tick_rate=tick_rate), at=(0, 0, 0.3), damper=damper)
    car.node.angular_velocity = (0.3, 0.5, 0)
    car.run(2)
    loads = car.trace(1, lambda: sum(wheel.load for wheel in car.wheels))
    assert loads == approx(MASS * G, rel=0.01)


def test_drop_at_speed_lands_and_settles():
    car = reference_car(at=(0, 0, 1))
    car.roll_at(12.5)
    heights, speeds, rises = car.trace(4, lambda: (car.position[2], *car.velocity[1:])).T
    landing = np.argmin(heights)
    assert heights[landing:].max() - HEIGHT < 0.5
    assert speeds.min() > 11 and speeds.max() < 12.55
    assert np.abs(rises[350:]).max() < 0.005


def test_landing_has_no_damper_spike():
    car = reference_car(at=(0, 0, SAG + 0.2))
    loads = car.trace(0.22, lambda: car.wheels[0].impact_force)
    closing = math.sqrt(2 * G * 0.2)
    assert loads[loads > 0][0] == approx(3000 * closing, rel=0.15)


def test_bump_stop_carries_an_overload_in_the_last_of_the_travel():
    car = reference_car()
    car.run(0.1)
    car.node.mass = 4 * MASS
    car.run(5)
    compression = car.wheels[0].spring.compression
    rubber = car.wheels[0].bump_stop.compression_force * ((compression - 0.85) / 0.15) ** 2
    assert 0.85 < compression < 1
    assert SPRING_FORCE * compression + rubber == approx(4 * CORNER_WEIGHT, rel=0.005)


def test_extension_stop_holds_a_hanging_wheel_short_of_full_droop():
    car = reference_car(at=(0, 0, 50), bump_stop={"extension_force": 2000, "extension_range": 0.2})
    car.run(1)
    compression = car.wheels[0].spring.compression
    assert SPRING_FORCE * compression == approx(2000 * (1 - compression / 0.2) ** 2, rel=0.01)


@pytest.mark.parametrize("cap", [0.6, 0])
def test_cap_clips_the_force_of_a_hard_landing(cap):
    car = reference_car(at=(0, 0, 1.5), max_suspension_force_scale=cap)
    loads, hubs = car.trace(1, lambda: (car.wheels[0].load, car.wheels[0].wheel_world_position.z)).T
    capacity = SPRING_FORCE + car.wheels[0].bump_stop.compression_force
    assert loads.max() == approx(cap * capacity, rel=0.01) if cap else loads.max() > capacity
    assert hubs.min() > 0.88 * RADIUS  # the rim stops it either way


def test_spring_rate_is_another_term_for_max_force():
    assert Spring(rate=40000, max_length=0.2).max_force == approx(8000)


@pytest.mark.parametrize("settings", [{}, {"rate": 60000}, {"rate": 20000}])
def test_wheel_rests_at_its_target_position_whatever_the_rate(settings):
    wheels = [
        WheelController(at, spring=Spring(target_position=0.3, **settings)) for at in corners()
    ]
    car = wheels_on_a_box(flat_world(), wheels)
    car.run(5)
    assert car.wheels[0].spring.compression == approx(0.3, abs=2e-3)


def test_anchor_makes_the_position_a_point_of_the_travel():
    spring = Spring(anchor=0.5, target_position=0.5)
    car = wheels_on_a_box(
        flat_world(), [WheelController(at, spring=spring) for at in corners(-0.2)]
    )
    car.run(4)
    assert car.position[2] == approx(RADIUS + 0.2, abs=1e-3)


def test_place_hub_puts_the_resting_hub_there():
    car = reference_car(caster=10)
    for wheel, corner in zip(car.wheels, corners(-0.25), strict=True):
        wheel.place_hub(corner)
    car.run(4)
    assert car.wheels[3].wheel_local_position == approx(corners(-0.25)[3], abs=2e-3)


def roll_under_side_force(force=3000.0, **settings):
    """Roll in radians, and the load moved across, of a braked car pushed at its center of mass."""
    car = reference_car(brake_torque=3000, **settings)
    car.sim.before_tick += lambda: car.node.apply_central_force((force, 0, 0))
    car.run(5)
    moved = sum(wheel.load for wheel in car.wheels[1::2]) - MASS * G / 2
    return math.radians(car.body.get_r()), moved


def expected_roll(lever, bars=0.0, force=3000.0):
    """The center of mass rolls over the hubs, and so adds to the moment."""
    return force * lever / (RATE * TRACK**2 + bars - MASS * G * (HEIGHT - RADIUS))


def test_body_rolls_on_its_springs():
    assert roll_under_side_force()[0] == approx(expected_roll(HEIGHT), rel=0.03)


def test_anti_roll_bar_adds_its_stiffness():
    assert roll_under_side_force(arb_stiffness=40000)[0] == approx(
        expected_roll(HEIGHT, 80000), rel=0.03
    )


@pytest.mark.parametrize(("left", "right", "bar"), [(40000, 0, 0), (0, 40000, 0), (2e4, 6e4, 3e4)])
def test_halves_of_a_bar_act_in_series_so_that_either_can_disable_it(left, right, bar):
    car = reference_car(brake_torque=3000)
    car.set_all(car.wheels[::2], arb_stiffness=left)
    car.set_all(car.wheels[1::2], arb_stiffness=right)
    car.sim.before_tick += lambda: car.node.apply_central_force((3000, 0, 0))
    car.run(5)
    assert math.radians(car.body.get_r()) == approx(expected_roll(HEIGHT, 2 * bar), rel=0.03)


def test_roll_center_takes_roll_away_but_not_load_transfer():
    roll, moved = roll_under_side_force(roll_center_height=0.2)
    assert roll == approx(expected_roll(HEIGHT - 0.2), rel=0.03)
    assert moved == approx((3000 * HEIGHT + MASS * G * (HEIGHT - RADIUS) * roll) / TRACK, rel=0.01)


def test_raised_force_point_takes_away_both():
    roll, moved = roll_under_side_force(force_app_point_distance=0.2)
    assert roll == approx(expected_roll(HEIGHT - 0.2), rel=0.03)
    moment = 3000 * (HEIGHT - 0.2) + MASS * G * (HEIGHT - RADIUS) * roll
    assert moved == approx(moment / TRACK, rel=0.01)


def test_bar_damping_resists_roll_and_not_heave():
    def after_a_kick(linear, angular, **settings):
        car = reference_car(**settings)
        car.node.linear_velocity, car.node.angular_velocity = linear, angular
        return np.abs(car.trace(0.5, lambda: (car.position[2] - HEIGHT, car.body.get_r()))).max(0)

    heave, roll = ((0, 0, -0.3), (0, 0, 0)), ((0, 0, 0), (0, 0.5, 0))
    assert after_a_kick(*heave, arb_damping=4000)[0] == approx(after_a_kick(*heave)[0], rel=1e-3)
    assert after_a_kick(*roll, arb_damping=4000)[1] < 0.75 * after_a_kick(*roll)[1]


def test_bar_lifts_a_hanging_wheel():
    sim = flat_world()
    add_box(sim, (0.5, 5, 1), (-TRACK / 2, 0, 0.5))
    car = reference_car(sim, at=(0, 0, 1), arb_stiffness=1e5)
    car.node.angular_factor = (0, 0, 0)
    car.run(4)
    left, right = car.wheels[:2]
    bar = 1e5 / TRACK**2
    assert not right.is_grounded
    assert sag(right) == approx(sag(left) * bar / (bar + RATE), rel=0.02)


def test_pairs_follow_the_registered_wheels():
    car = reference_car()
    front_left, front_right, rear_left, rear_right = car.wheels
    assert car.group.arb_pairs == [(front_left, front_right), (rear_left, rear_right)]
    car.group.deregister(front_left)
    assert car.group.arb_pairs == [(rear_left, rear_right)]
    car.group.register(front_left)
    assert (front_left, front_right) in car.group.arb_pairs


def test_camber_curve_follows_compression():
    car = reference_car(use_camber_curve=True, camber_curve=[(0, 0), (1, -10)])
    car.run(3)
    expected = -10 * SAG / TRAVEL
    assert car.wheels[1].current_camber == approx(expected, abs=0.05)
    assert car.wheels[1].wheel_up.x == approx(math.sin(math.radians(expected)), abs=2e-3)


def test_caster_leans_a_steered_wheel_into_the_turn():
    car = reference_car(at=(0, 0, 50), caster=10, steer_angle=30)
    car.sim.tick()
    lean = math.sin(math.radians(10)) * math.sin(math.radians(30))
    assert car.wheels[0].wheel_right.z == approx(-lean, abs=1e-6)


def test_rim_offset_widens_the_track_and_swings_with_the_steering():
    car = reference_car(wheel={"rim_offset": 0.1})
    car.wheels[1].steer_angle = 30
    car.sim.tick()
    assert car.wheels[0].wheel_world_position[:2] == approx((-0.9, 1.35), abs=1e-3)
    assert car.wheels[1].wheel_world_position[:2] == approx((0.8 + 0.0866, 1.3), abs=1e-3)
    assert roll_under_side_force(wheel={"rim_offset": 0.1})[0] < 0.82 * expected_roll(HEIGHT)


@pytest.mark.parametrize(
    ("name", "value", "load"),
    [
        ("runtime_spring_rate", 2 * RATE, 2 * CORNER_WEIGHT),
        ("runtime_suspension_travel", TRAVEL + 0.05, CORNER_WEIGHT + 0.05 * RATE),
    ],
)
def test_override_lasts_one_tick(name, value, load):
    car = reference_car()
    car.run(2)
    wheel = car.wheels[0]
    setattr(wheel, name, value)
    car.sim.tick()
    assert wheel.spring.force == approx(load, rel=0.01) and getattr(wheel, f"last_{name}") == value
    car.sim.tick()
    assert wheel.spring.force == approx(CORNER_WEIGHT, rel=0.03)
    assert wheel.effective_spring_rate == approx(RATE)


def test_effective_rate_times_deflection_is_the_force_of_a_progressive_spring():
    curve = [(0, 0), (0.4, 0.2), (1, 1)]
    car = reference_car(spring={"force_curve": curve})
    hanging = reference_car(at=(0, 0, 100), spring={"force_curve": curve})
    car.run(4)
    hanging.run(2)
    wheel = car.wheels[0]
    assert wheel.effective_spring_rate * sag(wheel) == approx(CORNER_WEIGHT, rel=0.005)
    assert wheel.last_runtime_spring_rate == approx(RATE)
    assert hanging.wheels[0].effective_spring_rate == approx(0.5 * RATE)


def test_damper_override_replaces_both_rates():
    car = reference_car()
    car.node.linear_velocity = (0, 0, -0.5)
    car.wheels[0].runtime_damper_rate = 0
    car.sim.tick()
    assert car.wheels[0].damper.force == 0 < car.wheels[1].damper.force


@pytest.mark.parametrize("mass", [15, 400, 1500, 60000])
def test_defaults_stand_drive_and_stop_at_any_mass(mass):
    wheels = [WheelController(corner) for corner in corners(0)]
    car = wheels_on_a_box(flat_world(), wheels, mass, tuple(np.array(INERTIA) * mass / MASS))
    car.run(3)
    assert [wheel.spring.compression for wheel in wheels] == approx([0.4] * 4, abs=0.005)
    car.set_all(motor_torque=0.2 * mass)
    car.set_all(wheels[:2], steer_angle=5)
    car.run(4)
    assert car.speed > 7 and car.node.angular_velocity.z == approx(
        -car.speed * 0.0875 / 2.7, rel=0.1
    )
    car.set_all(motor_torque=0, brake_torque=mass)
    car.run(4)
    assert np.linalg.norm(car.velocity) < 0.01


def test_reset_returns_to_the_defaults_for_the_present_mass():
    car = reference_car()
    car.run(0.1)
    car.node.mass = 2 * MASS
    car.group.reset_to_defaults()
    car.run(4)
    assert car.wheels[0].spring.compression == approx(0.4, abs=0.005)


def test_hard_blow_damages_a_wheel_only_where_enabled():
    car = reference_car(at=(0, 0, 3))
    car.wheels[0].damage_threshold = 4
    car.run(2)
    assert car.wheels[0].damage > 0.05 and car.wheels[1].damage == 0
