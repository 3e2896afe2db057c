"""Fleets: many vehicles through arrays."""

from operator import attrgetter

import numpy as np
import pytest
from pytest import approx

from physics import (
    Fleet,
    InputError,
    RemovedError,
    Vehicle,
)
from physics.core.roles import CONTROL, READING
from tests.scenes import (
    flat_world,
)


def test_fleet_reads_and_writes_as_each_member_would():
    sim = flat_world()
    cars = [Vehicle.spawn(sim, name, (9 * x, 0, 0)) for x, name in enumerate(("sedan", "truck"))]
    fleet = Fleet(cars)
    fleet.set_controls(throttle=[0.5, 1], reverse=[False, True])
    sim.tick(200)
    assert fleet.speeds == approx([car.speed for car in cars], abs=1e-3)
    for name in ("load", "slip_ratio", "cast_mode"):
        assert list(fleet.read_wheels(name)) == [getattr(w, name) for c in cars for w in c.wheels]
    assert list(fleet.read("machine.gearbox.gear")) == [1, -1]
    with pytest.raises(InputError, match="throttle must be a number from 0 to 1"):
        fleet.set_controls(throttle=[0, np.nan])
    cars[0].remove()
    with pytest.raises(RemovedError):
        fleet.read_wheels("load")


@pytest.mark.parametrize("wrong", [{"gear": [1, 1.5, 2]}, {"reverse": [0, 0.5, 1]}, {"brake": 2}])
def test_wrong_value_sets_nothing(wrong):
    sim = flat_world()
    fleet = Fleet([Vehicle.spawn(sim, "sedan", (5 * x, 0, 0)) for x in range(3)])
    with pytest.raises(InputError, match=next(iter(wrong))):
        fleet.set_controls(throttle=1, **wrong)
    assert not fleet.read("machine.controls.throttle").any()


def turning_fleet():
    sim = flat_world()
    names = ("sedan", "tank", "motorcycle")
    cars = [Vehicle.spawn(sim, name, (30 * x, 0, 0), 50 * x, 8) for x, name in enumerate(names)]
    fleet = Fleet(cars)
    fleet.set_controls(throttle=0.5, brake=0.05, steer=0.3)
    fleet.set_wheels(motor_torque=3, brake_torque=2)
    sim.tick(80)
    return cars, fleet


def assert_same(array, values, path):
    assert array.shape == np.shape(values), path
    assert (
        array.tolist() == values if array.dtype.kind == "U" else array == approx(np.array(values))
    ), path


def test_every_reading_and_control_comes_as_an_array():
    cars, fleet = turning_fleet()
    wheels = [wheel for car in cars for wheel in car.wheels]
    for path in [
        "cast_mode",
        "spring.rate",
        *(each[0] for each in wheels[0].walk(READING, CONTROL)),
    ]:
        assert_same(fleet.read_wheels(path), list(map(attrgetter(path), wheels)), path)
    for path, _, _ in cars[0].group.walk(READING):
        assert_same(fleet.read(path), [attrgetter(path)(car.group) for car in cars], path)
    for part in ("controls", "engine", "clutch", "gearbox", "tracks", "rider", "hitch", "turret"):
        for name, _, _ in getattr(cars[0], part).walk(READING, CONTROL):
            path = f"{part}.{name}"
            assert_same(fleet.read(path), list(map(attrgetter(path), cars)), path)


def test_poses_are_the_bodies():
    cars, fleet = turning_fleet()
    matrices = np.array([car.body.get_mat() for car in cars])
    assert fleet.positions == approx(matrices[:, 3, :3], abs=1e-3)
    assert fleet.rotations == approx(matrices[:, :3, :3], abs=1e-3)
    assert fleet.headings == approx([car.heading for car in cars], abs=0.05)
