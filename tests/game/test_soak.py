"""A short run of the soak, and of the benchmark's two fleets."""

import pytest

from game.bench.fleets import baseline_fleet, our_fleet
from game.cli import run
from game.level.level import sandbox_world
from game.soak import Soak
from physics import Blueprint, Simulation
from presets.library import catalog
from tests.scenes import add_box


@pytest.mark.parametrize("preset", catalog("vehicles"))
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


def test_both_benchmark_fleets_drive_on_their_wheels():
    cars = our_fleet(2)
    baseline = baseline_fleet(cars, "mesh")
    starts = [car.body.get_pos() for car in cars]
    for fleet in (cars[0].simulation, baseline):
        fleet.tick(500)
        for start, node in zip(starts, fleet.world.get_rigid_bodies()[1:], strict=True):
            assert node.get_transform().get_pos().y > start.y + 8
        assert not any(manifold.get_num_manifold_points() for manifold in fleet.world.manifolds)


def test_bench_prints_the_sections_asked_for(capsys):
    assert run(["bench", "access"]) == 0
    assert "Reading a wheel" in capsys.readouterr().out
    assert run(["bench", "flets"]) != 0
    assert "Did you mean 'fleets'" in capsys.readouterr().err
