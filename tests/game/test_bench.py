"""The benchmark's two fleets, and its command."""

from game.bench.fleets import baseline_fleet, our_fleet
from game.cli import run


def test_both_benchmark_fleets_drive_on_their_wheels():
    cars = our_fleet(2)
    baseline = baseline_fleet(cars, "mesh")
    starts = [car.body.get_pos() for car in cars]
    for fleet in (cars[0].simulation, baseline):
        fleet.tick(500)
        for start, node in zip(starts, fleet.world.get_rigid_bodies()[1:], strict=True):
            assert node.get_transform().get_pos().y > start.y + 8
        assert not any(manifold.get_num_manifold_points() for manifold in fleet.world.manifolds)
    assert not any(car.contacts for car in cars)


def test_bench_prints_the_sections_asked_for(capsys):
    assert run(["bench", "access"]) == 0
    assert "Reading a wheel" in capsys.readouterr().out
    assert run(["bench", "flets"]) != 0
    assert "Did you mean 'fleets'" in capsys.readouterr().err
