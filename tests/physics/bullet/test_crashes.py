"""A vehicle that tumbles and crashes only ever loses energy."""

import numpy as np
import pytest
from panda3d.core import Vec3

from physics import Vehicle
from tests.scenes import energy_per_mass, flat_world, spawn, trace


@pytest.mark.parametrize("preset", ["sedan", "truck"])
def test_friction_of_a_blow_does_not_act_again_after_it(preset):
    vehicle, random = spawn(preset), np.random.default_rng(0)
    vehicle.controls.neutral = True
    for _ in range(30):
        vehicle.reset((0, 0, 0))
        vehicle.body.set_pos_hpr((0, 0, 6), Vec3(*random.uniform(0, 360, 3)))
        vehicle.group.node.linear_velocity = (*random.uniform(-10, 10, 2), -8)
        energies = trace(vehicle.simulation, 1.5, lambda: energy_per_mass(vehicle))
        rebound = energies - np.minimum.accumulate(energies)
        assert rebound.max() < 0.1 * energies[0]  # springs and Bullet's overlap give some back


@pytest.mark.parametrize("speed", [20, 30, 40])
def test_cars_that_meet_head_on_do_not_bounce_apart(speed):
    for offset in np.linspace(0, 0.02 * speed, 6):  # every phase of a tick
        sim = flat_world()
        first = Vehicle.spawn(sim, "sedan", speed=speed).group.node
        second = Vehicle.spawn(sim, "sedan", (0, 12 + offset, 0), 180, speed).group.node
        apart = trace(sim, 0.45, lambda: second.linear_velocity.y - first.linear_velocity.y)  # noqa: B023
        assert -1 < apart.max() < 0.3 * 2 * speed
