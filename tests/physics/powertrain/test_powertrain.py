"""Engine, clutch, gearbox, differentials, steering and air, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from physics import Blueprint, Simulation, Vehicle
from physics.lab import run
from tests.scenes import G, add_box, flat_world, roll_at, spawn

FRICTIONLESS = {"air.drag_area": 0, "wheels.rolling_resistance_torque": 0}


def tuned(preset, values, sim=None, **place):
    return Vehicle.spawn(sim or flat_world(), Blueprint.load(preset, values), **place)


def acceleration(vehicle, ticks=50):
    before = vehicle.speed
    vehicle.simulation.tick(ticks)
    return (vehicle.speed - before) * 100 / ticks


def inertial_mass(vehicle):
    radius = vehicle.wheels[0].wheel.radius
    spinning = sum(wheel.wheel.mass / 2 for wheel in vehicle.wheels)
    engine = vehicle.engine.inertia * (vehicle.gearbox.ratio / radius) ** 2
    return vehicle.body.node().mass + spinning + engine


@pytest.mark.parametrize("gear", [2, 4])
def test_torque_reaches_the_road_through_the_gears(gear):
    flat = {"engine.torque_curve": [[0, 200], [9000, 200]], "gearbox.automatic": False}
    car = tuned("sedan", FRICTIONLESS | flat)
    roll_at(car, 15)
    car.controls.update(gear=gear, throttle=1)
    car.simulation.tick(100)
    ratio = car.gearbox.ratios[gear - 1] * car.gearbox.final_drive
    force = 200 * car.gearbox.efficiency * ratio / 0.32
    assert acceleration(car) == approx(force / inertial_mass(car), rel=0.01)
    assert car.engine.rpm == approx(car.wheels[0].rpm * ratio, rel=1e-3)
    assert car.wheels[0].motor_torque == approx(car.wheels[1].motor_torque) != 0


def test_engine_brakes_in_gear_and_not_in_neutral():
    car = tuned("sedan", FRICTIONLESS | {"gearbox.automatic": False})
    roll_at(car, 20)
    car.controls.gear = 2
    car.simulation.tick(200)
    drag = car.engine.braking_torque * car.engine.rpm / car.engine.max_rpm
    expected = -drag * car.gearbox.ratio / 0.32 / inertial_mass(car)
    assert acceleration(car, 10) == approx(expected, rel=0.02)
    car.controls.neutral = True
    car.simulation.tick(20)
    assert acceleration(car) == approx(0, abs=2e-3)


@pytest.mark.parametrize("preset", ["sedan", "semi", "motorcycle"])
def test_engine_stays_between_idle_and_the_limiter(preset):
    vehicle = spawn(preset)
    vehicle.controls.update(neutral=True, throttle=1)
    vehicle.simulation.tick(200)
    assert vehicle.engine.rpm == approx(vehicle.engine.max_rpm, rel=1e-3)
    vehicle.controls.update(neutral=False, throttle=0.3, brake=1)
    vehicle.simulation.tick(500)
    assert vehicle.engine.rpm >= vehicle.engine.idle_rpm and abs(vehicle.speed) < 0.01
    vehicle.controls.throttle = 0
    vehicle.simulation.tick(500)
    assert vehicle.engine.rpm == approx(vehicle.engine.idle_rpm, rel=1e-3)


@pytest.mark.parametrize(
    ("preset", "slope", "throttle"),
    [("sedan", 0, 0.2), ("sedan", 15, 0.85), ("truck", 15, 0.8), ("semi", 8, 0.8)],
)
def test_clutch_launches_smoothly(preset, slope, throttle):
    vehicle = spawn(preset, slope=slope)
    vehicle.controls.brake = 1
    vehicle.simulation.tick(200)
    start = vehicle.body.get_y()
    vehicle.controls.update(brake=0, throttle=throttle)
    history = []
    while vehicle.gearbox.gear == 1 and len(history) < 400:
        vehicle.simulation.tick()
        history.append((vehicle.body.get_y(), vehicle.speed))
    places, speeds = np.array(history[:-1]).T
    assert start - places.min() < 0.15 and speeds[-1] > 1
    assert np.diff(speeds[60:]).min() > 0


@pytest.mark.parametrize(
    ("preset", "throttle"), [("sedan", 0.5), ("coupe", 0.4), ("motorcycle", 0.3)]
)
def test_launch_and_shifts_add_little_to_the_asked_torque(preset, throttle):
    vehicle = spawn(preset)
    vehicle.controls.throttle = throttle
    torques = []
    for _ in range(2000):
        vehicle.simulation.tick()
        torques.append(vehicle.clutch.torque)
    peak = max(torque for _, torque in vehicle.engine.torque_curve)
    assert vehicle.gearbox.gear > 2 and max(torques) < (throttle + 0.15) * peak


def test_gearbox_does_not_hunt_under_a_driver_who_holds_a_rising_speed():
    laden = Blueprint.load("sedan", {"body.mass": 3000})
    gears = list(run("skidpad", laden).channels["gearbox.gear"])
    assert gears == sorted(gears) and gears[-1] > 1


def test_wheelspin_and_flight_cause_no_upshift():
    for car in (spawn("coupe", surface="ice"), tuned("coupe", {}, Simulation())):
        car.controls.throttle = 1
        car.simulation.tick(300)
        assert car.gearbox.gear == 1 and car.engine.rpm > 7000


def test_kickdown_and_return_to_first_at_a_stop():
    car = spawn("sedan")
    car.controls.throttle = 0.2
    car.simulation.tick(4000)
    cruising = car.gearbox.gear
    car.controls.throttle = 1
    car.simulation.tick(20)
    assert car.gearbox.gear < cruising
    car.controls.update(throttle=0, brake=1)
    car.simulation.tick(600)
    assert car.gearbox.gear == 1


def test_low_range_gears_everything_down():
    jeep = tuned("offroader", {"gearbox.automatic": False})
    jeep.controls.update(throttle=1, low_range=True)
    jeep.simulation.tick(400)
    top = jeep.engine.max_rpm * math.tau / 60 / (3.8 * 3.9 * 2.7) * 0.42
    assert jeep.speed == approx(top, rel=0.01)


def on_split_grip(preset, values):
    sim = Simulation()
    add_box(sim, (50, 400, 1), (-25, 0, -0.5), surface="ice")
    add_box(sim, (50, 400, 1), (25, 0, -0.5))
    vehicle = tuned(preset, values, sim)
    vehicle.body.node().angular_factor = (1, 1, 0)  # so that it stays astride the line
    vehicle.controls.throttle = 0.6
    return vehicle


def test_open_differential_spins_the_wheel_on_ice_and_others_drive_away():
    speeds = {}
    for kind in ("open", "limited_slip", "locked"):
        car = on_split_grip("coupe", {"axles.rear.differential.kind": kind})
        car.simulation.tick(300)
        left, right = car.wheels[2:]
        speeds[kind] = car.speed
        if kind == "open":
            assert left.slip_ratio > 1 and left.motor_torque == approx(right.motor_torque, rel=1e-3)
        elif kind == "limited_slip":
            bias = 80 + 0.55 * (left.motor_torque + right.motor_torque)
            assert right.motor_torque - left.motor_torque == approx(bias, rel=0.05)
        else:
            assert left.angular_velocity == approx(right.angular_velocity, abs=0.01)
    assert speeds["open"] < 3 * 0.118 * G / 2 * 1.1 < speeds["limited_slip"] < speeds["locked"]


@pytest.mark.parametrize("preset", ["offroader", "truck"])
def test_lockers_switch_while_driving(preset):
    vehicle = on_split_grip(preset, {})
    vehicle.simulation.tick(200)
    assert np.ptp([wheel.angular_velocity for wheel in vehicle.wheels]) > 2
    vehicle.controls.lock_differentials = True
    vehicle.simulation.tick(5)
    assert np.ptp([wheel.angular_velocity for wheel in vehicle.wheels]) < 0.02


def test_eight_wheel_drive_shares_torque_as_stated():
    axle = {"y": 1.1, "track": 2.08, "steer": 0.7, "drive_share": 0.2}
    truck = tuned("truck", {"axles.second": axle, "wheels.rolling_resistance_torque": 0})
    truck.controls.throttle = 0.5
    truck.simulation.tick(100)
    torques = np.array([wheel.motor_torque for wheel in truck.wheels])
    assert torques / torques.sum() == approx(np.repeat([0.3, 0.2, 0.35, 0.35], 2) / 2.4, rel=1e-3)


@pytest.mark.parametrize("rear_steer", [0, -1])
def test_ackermann_wheels_roll_round_one_center(rear_steer):
    car = tuned("sedan", {"axles.rear.steer": rear_steer})
    car.controls.steer = 0.8
    for _ in range(100):
        car.controls.throttle = np.clip(0.3 * (1 - car.speed), 0, 1)
        car.simulation.tick(10)
    assert max(abs(wheel.slip_angle) for wheel in car.wheels) < 0.2
    radius = 2.7 / (1 - rear_steer) / math.tan(math.radians(0.8 * 35))
    assert car.speed / -car.body.node().angular_velocity.z == approx(radius, rel=0.01)


def test_brakes_split_by_share_and_the_handbrake_locks_the_rear():
    car = spawn("sedan")
    roll_at(car, 20)
    car.controls.update(brake=0.1, handbrake=1)
    car.simulation.tick(50)
    assert [wheel.brake_torque for wheel in car.wheels] == approx([217, 217, 93, 93])
    assert [wheel.slip_ratio for wheel in car.wheels] == approx([0, 0, -1, -1], abs=0.02)


def test_torques_set_on_a_vehicles_wheel_act_beside_its_own():
    car = tuned("sedan", FRICTIONLESS)
    car.controls.neutral = True
    car.simulation.tick(10)
    for wheel in car.wheels[:2]:
        wheel.motor_torque = 300
    car.simulation.tick(100)
    assert acceleration(car) == approx(600 / 0.32 / inertial_mass(car), rel=0.01)
    for wheel in car.wheels[2:]:
        wheel.brake_torque = 300
    car.simulation.tick(100)
    assert acceleration(car) == approx(0, abs=0.01)
    with pytest.raises(AttributeError, match="reshapes the vehicle"):
        car.axles["front"].track = 2


def test_solid_axle_keeps_both_wheels_square_to_the_line_between_them():
    sim = flat_world()
    jeep = Vehicle.spawn(sim, "offroader")
    add_box(sim, (0.6, 1, 0.25), (0.82, 1.35, 0.125))
    jeep.body.set_z(1.1)
    jeep.controls.brake = 1
    sim.tick(400)
    left, right = jeep.wheels[:2]
    beam = np.subtract(right.wheel_world_position, left.wheel_world_position)
    for wheel in (left, right):
        assert wheel.wheel_right == approx(beam / np.linalg.norm(beam), abs=2e-3)
    assert beam[2] > 0.2


def test_drag_and_downforce_grow_with_the_square_of_speed():
    car = tuned("coupe", {"wheels.rolling_resistance_torque": 0, "air.downforce_area": 2})
    roll_at(car, 50)
    car.controls.neutral = True
    car.simulation.tick(200)
    pressure = 0.5 * 1.225 * car.speed**2
    assert sum(wheel.load for wheel in car.wheels) == approx(1380 * G + 2 * pressure, rel=0.01)
    assert acceleration(car, 5) == approx(-0.62 * pressure / inertial_mass(car), rel=0.06)


def body_slip(vehicle):
    velocity = vehicle.body.get_quat().conjugate().xform(vehicle.body.node().linear_velocity)
    return math.degrees(math.atan2(velocity.x, velocity.y))


def test_sedan_understeers_at_the_limit():
    car = spawn("sedan")
    roll_at(car, 30)
    car.controls.steer = 0.3
    slips = []
    for _ in range(400):
        car.simulation.tick()
        slips.append(abs(body_slip(car)))
    assert max(slips) < 10 and car.wheels[0].slip_angle > 1.5 * car.wheels[2].slip_angle


def test_coupe_can_be_held_in_a_drift():
    car = tuned("coupe", {"gearbox.automatic": False, "esc.enabled": False})
    roll_at(car, 13)
    car.controls.gear = 2
    car.simulation.tick(50)
    slips, last = [], 0.0
    for _ in range(1400):
        slip = body_slip(car)  # positive in a left-hand drift
        error, rate, last = slip - 30, (slip - last) * 100, slip
        car.controls.steer = np.clip((slip - 5 + 0.5 * error + 0.25 * rate) / 45, -1, 1)
        car.controls.throttle = np.clip(0.7 - 0.03 * error - 0.005 * rate, 0, 1)
        car.simulation.tick()
        slips.append(slip)
    assert min(slips[-500:]) > 20 and max(slips[-500:]) < 40


def test_rally_car_lands_a_jump_unharmed_and_a_cliff_bends_its_wheels():
    for height, is_harmed in ((1.5, False), (9, True)):
        car = spawn("rally")
        car.body.set_z(car.body.get_z() + height)
        roll_at(car, 25)
        car.simulation.tick(400)
        assert (max(wheel.damage for wheel in car.wheels) > 0) == is_harmed
        assert is_harmed or (car.speed > 20 and abs(car.body.node().linear_velocity.z) < 0.01)
    car.repair()
    assert not any(wheel.damage for wheel in car.wheels)
