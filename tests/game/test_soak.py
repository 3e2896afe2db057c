"""A short run of the soak."""

import pytest

from game.level.level import sandbox_world
from game.soak import Soak
from physics import Blueprint, Simulation
from presets.library import BUILT_IN
from tests.scenes import add_box


@pytest.mark.parametrize(
    "preset", sorted(path.stem for path in (BUILT_IN / "vehicles").glob("*.toml"))
)
def test_random_play_finds_no_fault(preset):
    soak = Soak(Blueprint.load(preset), seed=1)
    assert not any(soak.run(90))
    assert soak.simulation.time == pytest.approx(90)


def test_sandbox_does_not_throw_a_body_out_of_an_overlap():
    sim = Simulation(sandbox_world())
    add_box(sim, (9, 9, 1), (0, 0, -0.5))
    box = add_box(sim, (1, 1, 1), (0, 0, 0.3), mass=10)
    sim.tick(3)
    assert box.node().linear_velocity.z < 1  # undone with velocity, 0.2 m gives 4 m/s


def test_soak_notices_a_launch():
    soak = Soak(Blueprint.load("sedan"), seed=1)
    body = soak.simulation.groups[0].chassis.node()
    soak.simulation.after_tick += lambda: body.apply_central_impulse((0, 0, 2000))
    assert "a launch" in next(fault for fault in soak.run(3) if fault).what
