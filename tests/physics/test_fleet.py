"""Fleets: many vehicles through arrays."""

import numpy as np
import pytest
from pytest import approx

from physics import (
    Fleet,
    InputError,
    RemovedError,
    Vehicle,
)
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
