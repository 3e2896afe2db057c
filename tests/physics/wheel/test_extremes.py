"""Rates, curves, surfaces and controls at the ends of their ranges."""

from itertools import product

import numpy as np
import pytest

from physics import Soil, Surface, Vehicle, WheelController
from physics.core.fields import Curve, Number
from physics.core.roles import CONTROL, SETTING
from physics.simulation import SUBSTEP_RATES, TICK_RATES
from tests.scenes import flat_world, reference_car, spawn
from tests.soils import SAND, surface_of

CONTROLS = {
    name: field.within
    for name, _, field in WheelController((0, 0, 0)).walk(CONTROL)
    if isinstance(field, Number)
}


def fastest_after_a_drive(vehicle):
    """In m/s or rad/s, once it has pulled away, turned and braked."""
    sim = vehicle.simulation
    for controls in ({"throttle": 0.7, "steer": 0.3}, {"throttle": 0, "brake": 1}, {"steer": 0}):
        vehicle.controls.update(**controls)
        sim.tick(round(2 * sim.tick_rate))
    nodes = [part.group.node for part in vehicle.train]
    assert vehicle.body.get_z() > 0
    return max(max(n.linear_velocity.length(), n.angular_velocity.length()) for n in nodes)


@pytest.mark.parametrize("preset", ["coupe", "semi", "tank"])
@pytest.mark.parametrize(("tick_rate", "substep_rate"), list(product(TICK_RATES, SUBSTEP_RATES)))
def test_vehicle_comes_to_rest_at_any_rate(preset, tick_rate, substep_rate):
    sim = flat_world(tick_rate=tick_rate, substep_rate=substep_rate)
    assert fastest_after_a_drive(Vehicle.spawn(sim, preset)) < 0.15


@pytest.mark.parametrize("name", ["grip", "stiffness", "falloff", "rolling_resistance"])
def test_vehicle_comes_to_rest_on_any_surface(name, tmp_path):
    for place, value in enumerate(Surface.fields[name].within):
        path = tmp_path / f"end{place}.toml"
        path.write_text(f"{name} = {value}")
        assert fastest_after_a_drive(spawn("rally", surface=str(path))) < 0.15, value


@pytest.mark.parametrize("name", Soil.fields)
def test_vehicle_comes_to_rest_on_any_soil(name, tmp_path):
    for value in Soil.fields[name].within:
        surface = surface_of(tmp_path, SAND, **{name: value})
        assert fastest_after_a_drive(spawn("rally", surface=surface)) < 0.15, value


def test_any_curve_leaves_a_coasting_car_no_faster():
    for path, _, field in WheelController((0, 0, 0)).walk(SETTING):
        for ends in product(field.within, repeat=2) if isinstance(field, Curve) else ():
            car = reference_car(use_camber_curve=True)
            for wheel in car.wheels:
                part = wheel.spring if path.startswith("spring.") else wheel
                setattr(part, field.name, list(zip(field.across, ends, strict=True)))
            car.roll_at(10)
            car.run(4)
            assert np.linalg.norm(car.velocity[:2]) < 10.1 and car.position[2] > 0, (path, ends)


@pytest.mark.parametrize("name", CONTROLS)
def test_each_wheel_control_is_stable_at_both_ends_of_its_range(name):
    for value in CONTROLS[name]:
        car = reference_car()
        car.roll_at(10)
        for _ in range(50):
            car.set_all(**{name: value})
            car.sim.tick()
        car.set_all(motor_torque=0, brake_torque=1e6)
        car.run(2)
        assert np.isfinite([*car.position, *(wheel.load for wheel in car.wheels)]).all(), value
        assert car.position[2] > 0 and np.linalg.norm(car.velocity) < 60, value
