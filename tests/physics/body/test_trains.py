"""Chains of trailers hold together, rest, and gain no energy."""

import numpy as np
import pytest

from physics import Blueprint, Vehicle
from tests.scenes import add_box, energy_per_mass, flat_world, trace


def rig(sim, trailers, speed=0):
    """A tractor with semi-trailers and dollies by turns."""
    tractor = Vehicle.spawn(sim, Blueprint.load("semi").with_values({"trailer": None}))
    last = tractor
    for number in range(trailers):
        preset = "dolly" if number % 2 else "road_train_trailer"
        unit = Vehicle.spawn(sim, Blueprint.load(preset).with_values({"trailer": None}), (50, 0, 0))
        last.attach_trailer(unit)
        last = unit
    tractor.reset((0, 0, 0), speed=speed)
    return tractor


def widest_gap(tractor):
    return max(unit.hitch_gap(unit.trailer) for unit in tractor.train[:-1])


def total_energy(tractor):
    springs = (wheel.spring for unit in tractor.train for wheel in unit.wheels)
    stored = sum(spring.force**2 / (2 * spring.rate) for spring in springs)
    return stored + sum(energy_per_mass(unit) * unit.group.node.mass for unit in tractor.train)


@pytest.mark.parametrize(("trailers", "slope"), [(3, 0), (8, 0), (8, 4)])
def test_a_braked_rig_stays_put_and_sleeps(trailers, slope):
    tractor = rig(sim := flat_world(slope), trailers)
    tractor.controls.brake = tractor.controls.handbrake = 1
    sim.tick(1000)
    starts = [unit.body.get_pos() for unit in tractor.train]
    sim.tick(6000)
    for unit, start in zip(tractor.train, starts, strict=True):
        assert (unit.body.get_pos() - start).length() < 0.002
        assert unit.group.is_asleep
    assert widest_gap(tractor) < 0.005


@pytest.mark.parametrize(
    ("trailers", "speed", "brake"), [(3, 25, 0), (3, 25, 1), (8, 22, 0), (8, 25, 1)]
)
def test_an_overturning_rig_only_loses_energy(trailers, speed, brake):
    tractor = rig(sim := flat_world(), trailers, speed)
    tractor.controls.neutral, tractor.esc.enabled = True, False
    energies, roll = [], 0
    for turn in range(16):
        tractor.controls.steer, tractor.controls.brake = (-1) ** turn * 0.6, brake * (turn > 3)
        for _ in range(24):
            sim.tick(5)
            energies.append(total_energy(tractor))
        roll = max(roll, *(abs(unit.body.get_r()) for unit in tractor.train))
        assert widest_gap(tractor) < 0.01
    assert roll > 60
    assert (energies / np.minimum.accumulate(energies)).max() < 1.02


@pytest.mark.parametrize("trailers", [1, 3, 8])
@pytest.mark.parametrize("heading", [0, 25])
def test_hitches_hold_when_a_rig_hits_a_wall(trailers, heading):
    tractor = rig(sim := flat_world(), trailers, 33)
    add_box(sim, (400, 2, 40), (0, 20, 0), hpr=(heading, 0, 0))
    assert trace(sim, 4, lambda: widest_gap(tractor)).max() < 0.05


def test_a_trailer_stands_on_its_legs_from_the_tick_after_it_is_unhitched():
    tractor = Vehicle.spawn(sim := flat_world(), "semi")
    trailer = tractor.trailer
    sim.tick(101)
    assert trailer.contacts == []
    tractor.detach_trailer()
    sim.tick(7)
    pitch = trace(sim, 3, trailer.body.get_p)
    assert trailer.contacts
    assert np.abs(pitch).max() < 1
