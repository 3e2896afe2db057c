"""Stability control, and ABS on split grip."""

import math

import numpy as np
import pytest

from physics import Blueprint, Simulation, Vehicle
from tests.scenes import G, add_box, flat_world, trace

TEST_SPEED = 80 / 3.6
REAR_GRIP = "axles.rear.wheels.friction.lateral.d"
TAIL_HEAVY = {
    "sedan": {
        "body.center_of_mass": [0, -0.35, 0.53],
        REAR_GRIP: 0.95,
    },
    "coupe": {
        "body.center_of_mass": [0, -0.35, 0.45],
        REAR_GRIP: 1.05,
    },
}


def rolling(preset, speed, esc=True, values=None, surface=None):
    blueprint = Blueprint.load(preset, {"esc.enabled": esc, **(values or {})})
    return Vehicle.spawn(flat_world(surface=surface), blueprint, speed=speed)


def yaw_rate(vehicle):
    return -vehicle.body.node().angular_velocity.z


def steer_by(car, seconds, steer, read):
    rows = []
    for tick in range(round(seconds / car.simulation.dt)):
        car.controls.steer = float(np.clip(steer(tick * car.simulation.dt), -1, 1))
        car.simulation.tick()
        rows.append(read())
    return np.array(rows)


def steer_for(car, cornering):
    """Steers slowly up to this many g, and stays there."""
    car.controls.cruise_speed = car.speed
    while yaw_rate(car) * car.speed < cornering * G:
        car.controls.steer += 0.2 / car.controls.cruise_speed**2 * 0.1
        car.simulation.tick()
    return car.controls.steer


def passes_sine_with_dwell(car, amplitude, must_swerve):
    """The criteria of FMVSS 126."""
    period, dwell = 1 / 0.7, 0.5

    def steer(time):
        phase = time - np.clip(time - 0.75 * period, 0, dwell)
        return amplitude * math.sin(math.tau * phase / period) * (phase < period)

    end = round(100 * (period + dwell))
    rates, offsets = steer_by(car, 3.8, steer, lambda: (yaw_rate(car), car.body.get_x())).T
    peak = -rates[round(50 * period) : end].min()
    settles = abs(rates[end + 100]) <= 0.35 * peak and abs(rates[end + 175]) <= 0.2 * peak
    return settles and (offsets[107] >= 1.83 or not must_swerve)


def failed_runs(preset, esc, values=None):
    unit = steer_for(rolling(preset, TEST_SPEED, False, values), 0.3)
    steering = Blueprint.load(preset).machine.steering
    most = 270 / steering.ratio / steering.max_angle / unit
    return [
        times
        for times in (2, 3.5, 5, 6.5, (6.5 + most) / 2, most)
        if not passes_sine_with_dwell(
            rolling(preset, TEST_SPEED, esc, values), times * unit, times >= 5
        )
    ]


@pytest.mark.parametrize("preset", ["sedan", "coupe", "offroader", "rally"])
def test_each_car_passes_the_sine_with_dwell(preset):
    assert failed_runs(preset, True) == []


@pytest.mark.parametrize("preset", TAIL_HEAVY)
def test_a_tail_heavy_car_passes_only_with_stability_control(preset):
    assert failed_runs(preset, False, TAIL_HEAVY[preset])
    assert failed_runs(preset, True, TAIL_HEAVY[preset]) == []


@pytest.mark.parametrize("center", [(0, -0.4, 0.85), (0, 0, 0.95)])
def test_a_tall_car_is_still_allowed_to_swerve(center):
    assert failed_runs("offroader", True, {"body.center_of_mass": center}) == []


@pytest.mark.parametrize("speed", [8, 22])
@pytest.mark.parametrize(
    ("preset", "cornering"),
    [("sedan", 0.45), ("coupe", 0.52), ("offroader", 0.38), ("truck", 0.3), ("semi", 0.2)],
)
def test_it_does_nothing_in_a_steady_turn_at_half_the_limit(preset, cornering, speed):
    ends = []
    for esc in (True, False):
        car = rolling(preset, speed, esc)
        steer_for(car, cornering)
        car.simulation.tick(300)
        ends.append(tuple(car.body.get_pos()))
    assert ends[0] == ends[1]


@pytest.mark.parametrize(("preset", "cornering"), [("sedan", 0.78), ("offroader", 0.55)])
def test_it_leaves_a_hard_but_steady_turn_alone(preset, cornering):
    car = rolling(preset, 20)
    steer_for(car, cornering)
    assert not trace(car.simulation, 1, lambda: car.esc.is_active).any()


def test_it_adds_no_force_so_without_brakes_it_cannot_stop_a_spin():
    ends = []
    for esc in (True, False):
        car = rolling("sedan", 25, esc, TAIL_HEAVY["sedan"] | {"brakes.max_torque": 0})
        was_active = steer_by(car, 2, lambda time: 0.3, lambda car=car: car.esc.is_active).any()
        assert was_active == esc
        ends.append(tuple(car.body.get_pos()))
    assert ends[0] == ends[1]


def test_it_keeps_a_rear_drive_car_from_spinning_under_power_on_snow():
    slips = []
    for esc in (True, False):
        car = rolling("coupe", 12, esc, surface="snow")
        car.controls.throttle = 1

        def slip(car=car):
            ahead = car.body.get_quat().get_forward()
            return ahead.angle_deg(car.body.node().linear_velocity.normalized())

        slips.append(steer_by(car, 6, lambda time: 0.1, slip).max())
    assert slips[0] < 20 and slips[1] > 60


@pytest.mark.parametrize(
    ("preset", "values"), [("semi", {}), ("truck", {"body.center_of_mass": [0, 0.1, 2.2]})]
)
def test_it_keeps_a_tall_truck_on_its_wheels(preset, values):
    uprightness = []
    for esc in (True, False):
        truck = rolling(preset, 20, esc, values)
        truck.controls.cruise_speed, last = 20, truck.train[-1].body
        ups = steer_by(
            truck, 8, lambda time: min(0.15 * time, 0.3), lambda b=last: b.get_quat().get_up().z
        )
        uprightness.append(ups.min())
    assert uprightness[0] > math.cos(math.radians(15)) and uprightness[1] < 0.5


def test_it_damps_the_sway_of_a_tail_heavy_trailer():
    load = {
        "body.mass": 1100,
        "body.inertia": [2400, 300, 2600],
        "body.center_of_mass": [0, -0.3, 0.6],
    }
    swings = []
    for esc in (True, False):
        car = rolling("sedan", 30, esc)
        trailer = Vehicle.spawn(
            car.simulation, Blueprint.load("utility_trailer", load), (0, -4.72, 0), speed=30
        )
        car.attach_trailer(trailer)
        angles = steer_by(
            car, 8, lambda time: 0.03 * (time < 0.4), lambda a=car, b=trailer: a.heading - b.heading
        )
        swings.append(np.abs(angles[-200:]).max())
    assert swings[0] < 2 and swings[1] > 10


def split_stop(preset, values):
    sim = Simulation()
    add_box(sim, (100, 400, 1), (-50, 100, -0.5), surface="ice")
    add_box(sim, (100, 400, 1), (50, 100, -0.5))
    car = Vehicle.spawn(sim, Blueprint.load(preset, values), speed=TEST_SPEED)
    car.controls.brake = 1
    return np.abs(trace(sim, 2, lambda: car.heading)).max(), (TEST_SPEED - car.speed) / 2 / G


@pytest.mark.parametrize("esc", [True, False])
@pytest.mark.parametrize("preset", ["sedan", "coupe", "offroader", "semi"])
def test_braking_hands_off_with_ice_under_one_side_turns_it_little(preset, esc):
    turn, braking = split_stop(preset, {"esc.enabled": esc})
    assert turn < 20 and braking > 0.1


def test_without_the_limit_on_split_grip_it_turns_much_further():
    limited, _ = split_stop("sedan", {"esc.enabled": False})
    assert split_stop("sedan", {"esc.enabled": False, "brakes.split_grip": 5})[0] > 2 * limited
