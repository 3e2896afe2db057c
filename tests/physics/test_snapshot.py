"""Snapshots: a run goes on from one as it did the first time."""

import pytest
from pytest import approx

from physics import (
    Simulation,
    Snapshot,
)
from physics.group import assembly_of
from tests.scenes import (
    G,
    add_box,
    flat_world,
    reference_car,
    spawn,
)


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank", "motorcycle"])
def test_snapshot_replays_the_same_run(preset):
    car = spawn(preset)
    sim = car.simulation
    car.controls.update(throttle=0.6, steer=0.2)
    sim.tick(300)
    snapshot = Snapshot(sim)
    sim.tick(500)
    first = car.body.get_pos()
    car.detach_trailer()
    car.controls.brake = 1
    sim.tick(50)
    snapshot.restore()
    assert sim.time == approx(3) and car.controls.brake == 0
    sim.tick(500)
    assert (car.body.get_pos() - first).length() < 0.01


def test_snapshot_keeps_later_tuning():
    car = spawn("sedan")
    car.simulation.tick(10)
    snapshot = Snapshot(car.simulation)
    car.wheels[0].camber = -3
    car.apply(car.blueprint.with_values({"body.mass": 2000, "wheels.toe": 1}))
    car.simulation.tick(10)
    snapshot.restore()
    car.simulation.tick(300)
    assert car.wheels[0].toe == 1
    assert sum(wheel.load for wheel in car.wheels) == approx(2000 * G, rel=1e-3)


def test_snapshot_is_restored_without_a_body_that_has_just_left():
    sim = flat_world()
    gone, car = reference_car(sim), reference_car(sim, at=(10, 0, 0))
    snapshot = Snapshot(sim)
    car.roll_at(5)
    car.run(1)
    sim.world.remove(gone.node)
    snapshot.restore()
    assert sim.groups == (car.group,) and car.position[1] == 0


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("leaves_first", [False, True])
def test_a_wall_beside_the_car_may_leave_just_before_or_after_the_snapshot(exact, leaves_first):
    car = spawn("sedan")
    sim, wall = car.simulation, add_box(car.simulation, (1, 9, 2), (1.5, 0, 1))
    sim.tick(10)
    if leaves_first:
        sim.world.remove(wall.node())
    start = Snapshot(sim, exact)
    if not leaves_first:
        sim.world.remove(wall.node())
    start.restore()
    car.controls.update(throttle=0.5, steer=1)
    sim.tick(300)
    assert car.body.get_x() > 2


def test_restore_keeps_the_present_substep_rate():
    car = reference_car()
    start = Snapshot(car.sim)
    car.sim.substep_rate = 1000
    start.restore()
    car.sim.tick()
    assert assembly_of(car.group).chassis.substep_count == 10


def test_restore_does_not_hide_ground_that_is_no_longer_ignored():
    sim = Simulation()
    floor = add_box(sim, (9, 9, 1), (0, 0, -0.5))
    car = reference_car(sim)
    car.group.ignored_bodies = [floor]
    start = Snapshot(sim)
    car.group.ignored_bodies = []
    start.restore()
    sim.tick()
    assert all(wheel.is_grounded for wheel in car.wheels)


@pytest.mark.parametrize("exact", [False, True])
def test_restored_sleeper_falls_if_its_ground_has_gone_since(exact):
    sim = flat_world()
    deck = add_box(sim, (9, 9, 1), (0, 0, 0.5))
    car = reference_car(sim, at=(0, 0, 1), sleeps=True)
    car.run(3)
    assert car.group.is_asleep
    start, height = Snapshot(sim, exact), car.position[2]
    sim.world.remove(deck.node())
    car.run(0.5)
    add_box(sim, (1, 1, 1), (50, 0, 0))  # which takes the deck's place in the tables
    car.run(0.1)
    start.restore()
    assert car.wheels[0].wheel_hit is None
    car.run(4)
    assert car.position[2] == approx(height - 1, abs=1e-2)
