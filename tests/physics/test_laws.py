"""Laws that hold for any vehicle, checked on random ones and at the ends of every range."""

import math
from contextlib import suppress

import numpy as np
import pytest
from pytest import approx

from physics import Blueprint, Fleet, FrictionPreset, InputError, Pacejka, Vehicle, WheelController
from physics.controller import record_of
from physics.core.fields import Number
from physics.core.roles import READING, SETTING
from tests.scenes import G, add_box, flat_world, reference_car, side_by_side, wheels_on_a_box

seeds = pytest.mark.parametrize("seed", range(12))


def random_vehicle(seed, mirrored=False, bumps=6):
    """A body of 10 kg to 50 t on two to four axles, dropped onto a bumpy floor at speed."""
    random = np.random.default_rng(seed)
    mass, size = 10 ** random.uniform(1, 4.7), random.uniform(0.7, 1.5)
    flip = np.array([-1 if mirrored else 1, 1, 1])
    wheels = []
    for y in np.linspace(1.4, -1.4, random.integers(2, 5)) * size:
        curves = [Pacejka(*random.uniform((5, 1.2, 0.4, -1), (20, 1.9, 1.5, 1))) for _ in range(2)]
        settings = {
            "wheel": {"radius": random.uniform(0.3, 0.45), "width": random.uniform(0.1, 0.4)},
            "spring": {"max_length": random.uniform(0.15, 0.4)},
            "friction": FrictionPreset(longitudinal=curves[0], lateral=curves[1]),
            "arb_stiffness": mass * random.uniform(0, 20),
            "roll_center_height": random.uniform(0, 0.2),
            "camber": random.uniform(-3, 1),
            "caster": random.uniform(0, 6),
            "toe": random.uniform(-0.5, 0.5),
            "steer_angle": random.uniform(-10, 10) * flip[0],
        }
        wheels += [WheelController((x * size * flip[0], y, 0), **settings) for x in (-0.9, 0.9)]
    sim = flat_world()
    for _ in range(bumps):
        add_box(sim, (1, 0.5, 0.1), tuple(random.uniform((-3, 3, -0.04), (3, 20, 0.03)) * flip))
    inertia = tuple(mass * size**2 * random.uniform((1, 0.3, 1.1), (1.5, 0.5, 1.7)))
    car = wheels_on_a_box(sim, wheels, mass, inertia, (0, 0, random.uniform(0.9, 1.4)))
    car.node.linear_velocity = tuple(random.uniform((-2, 3, -1), (2, 12, 0)) * flip)
    car.node.angular_velocity = tuple(random.uniform(-0.3, 0.3, 3) * flip * flip[0])
    return car


def energy(car):
    node = car.node
    spin = np.array(car.body.get_quat().conjugate().xform(node.angular_velocity))
    total = node.mass * (G * car.position[2] + car.velocity @ car.velocity / 2)
    total += np.array(node.inertia) * spin @ spin / 2
    for wheel in car.wheels:
        squeeze = wheel.spring.max_length - wheel.spring.length
        total += (
            wheel.spring.rate * squeeze**2 / 2
            + record_of(wheel).inertia * wheel.angular_velocity**2 / 2
        )
    return total / node.mass


@seeds
def test_no_energy_is_gained_without_torque(seed):
    car = random_vehicle(seed)
    energies = car.trace(6, lambda: energy(car))
    assert np.isfinite(energies).all() and energies.max() <= energies[0] + 1e-3
    assert (energies[100:] - energies[:-100]).max() < 0.01  # nor over any second, in J/kg


@seeds
def test_tire_force_stays_within_its_grip(seed):
    car = random_vehicle(seed)
    random = np.random.default_rng(seed)
    for _ in range(40):
        for wheel in car.wheels:
            torque = car.node.mass * random.uniform(-3, 3)
            wheel.update(motor_torque=torque, brake_torque=abs(torque) * random.integers(3))
            wheel.friction.load_sensitivity = 0
        for _ in range(10):
            car.sim.tick()
            for wheel in car.wheels:
                along = wheel.longitudinal_force / wheel.friction.longitudinal.d
                across = wheel.lateral_force / wheel.friction.lateral.d
                assert math.hypot(along, across) <= wheel.load * (1 + 1e-9) + 1e-9


@seeds
@pytest.mark.parametrize(("bumps", "tolerance"), [(0, 1e-3), (6, 0.05)])  # edges amplify rounding
def test_left_mirrors_right(seed, bumps, tolerance):
    car, mirror = (random_vehicle(seed, mirrored, bumps) for mirrored in (False, True))
    for each in (car, mirror):
        each.set_all(each.wheels[:1], motor_torque=0.2 * each.node.mass)
        each.run(2)
    assert mirror.position * (-1, 1, 1) == approx(car.position, abs=tolerance)


def is_sane(vehicle_or_car, wheels):
    node = vehicle_or_car.body.node()
    readings = [
        np.sum(field.load(record)) for wheel in wheels for _, record, field in wheel.walk(READING)
    ]
    is_calm = node.linear_velocity.length() < 60 and node.angular_velocity.length() < 30
    return np.isfinite(readings).all() and is_calm and -1 < vehicle_or_car.body.get_z() < 12


WHEEL_NUMBERS = {
    path: field.within
    for path, _, field in WheelController((0, 0, 0)).walk(SETTING)
    if isinstance(field, Number)
}


@pytest.mark.parametrize("path", WHEEL_NUMBERS)
def test_each_wheel_setting_is_stable_at_both_ends_of_its_range(path):
    *parents, name = path.split(".")
    for value in WHEEL_NUMBERS[path]:
        car = reference_car()
        for wheel in car.wheels:
            for parent in parents:
                wheel = getattr(wheel, parent)
            setattr(wheel, name, value)
        car.group.refresh()
        wheel = car.wheels[0]
        length = wheel.spring.max_length * (1 - wheel.spring.target_position)
        rise = (1 - wheel.spring.anchor) * wheel.spring.max_length
        car.body.set_z(max(wheel.wheel.radius + length - rise, 0.2) + 0.1)
        car.set_all(car.wheels[:2], steer_angle=8, motor_torque=300)
        car.run(3)
        assert is_sane(car, car.wheels), value
        car.set_all(motor_torque=0, brake_torque=5000)
        car.run(3)
        assert is_sane(car, car.wheels), value


@pytest.mark.parametrize("preset", ["rally", "tank", "motorcycle", "semi"])
def test_each_vehicle_setting_is_stable_at_both_ends_of_its_range(preset):
    blueprint, edited = Blueprint.load(preset), {}
    for key, field, _, _ in blueprint.settings():
        is_wheels = any(key.startswith(prefix) for prefix in blueprint.wheel_keys)
        if isinstance(field, Number) and not is_wheels and key.split(".")[0] in blueprint.table:
            for value in field.within:
                with suppress(InputError):  # it contradicts another setting, and says so
                    edited[key, value] = blueprint.with_values({key: value})
    vehicles = side_by_side(sim := flat_world(threads=1), edited.values())
    fleet = Fleet(vehicles)
    fleet.set_controls(throttle=0.6, steer=0.3)
    sim.tick(200)
    fleet.set_controls(throttle=0, brake=1)
    sim.tick(100)
    results = zip(edited, vehicles, strict=True)
    assert not [edit for edit, vehicle in results if not is_sane(vehicle, vehicle.wheels[:1])]


def test_vehicles_that_crash_into_each_other_keep_their_momentum():
    sim = flat_world(surface="ice")
    car, truck = Vehicle.spawn(sim, "sedan", (0, -8, 0)), Vehicle.spawn(sim, "truck")
    car.body.node().linear_velocity = (0, 20, 0)
    for wheel in car.wheels:
        wheel.angular_velocity = 20 / wheel.wheel.radius
    sim.tick(25)
    momentum = sum(v.body.node().mass * v.body.node().linear_velocity.y for v in (car, truck))
    assert momentum == approx(1400 * 20, rel=0.06) and truck.speed > 1


def test_tank_drives_over_a_car():
    sim = flat_world()
    car = Vehicle.spawn(sim, "coupe", (1.2, 9, 0), heading=180)
    tank = Vehicle.spawn(sim, "tank")
    car.controls.brake, tank.controls.throttle = 1, 0.4
    add_box(sim, (1, 0.4, 0.5), (1.2, 11.5, 0.25))  # or the car is only pushed along
    heights = []
    for _ in range(200):
        sim.tick(10)
        heights.append(tank.body.get_z())
        assert car.body.get_z() > 0 and car.body.node().linear_velocity.length() < 10
    assert tank.body.get_y() > 16 and 1.4 < max(heights) < 3
