"""Soil that is moved, changed or removed takes its ruts with it, and holds no wheel afterward."""

import numpy as np
import pytest
from panda3d.bullet import BulletBoxShape
from pytest import approx

from physics import Simulation, Snapshot, SurfaceMap, Vehicle
from tests.physics.soil.test_ruts import contents, drive
from tests.scenes import add_box, flat_world, motion, spawn, trace

CHANGES = {
    "removed": lambda sim, body: sim.world.remove(body.node()),
    "lowered": lambda sim, body: body.set_z(-0.55),
    "slid": lambda sim, body: body.set_x(1),
    "reshaped": lambda sim, body: body.node().add_shape(BulletBoxShape((1, 1, 0.1))),
    "paved": lambda sim, body: body.set_tag("surface", "asphalt"),
    "mapped": lambda sim, body: SurfaceMap([[0]], ["ice"]).apply(body.node()),
    "made a lift": lambda sim, body: (body.node().set_kinematic(True), body.set_z(-0.49)),
}


def across_two_slabs():
    """A car has left ruts over all of the first, and stands on the second."""
    sim = Simulation()
    first = add_box(sim, (10, 15, 1), (0, 2.5, -0.5), surface="sand")
    add_box(sim, (10, 90, 1), (0, 55, -0.5), surface="sand")
    car = Vehicle.spawn(sim, "offroader")
    drive(car, 6)
    return sim, first, car


def rut(sim, start, end):
    return np.array([sim.ruts.depth_at(0.86, y) for y in np.arange(start, end, 0.1)])


@pytest.mark.parametrize("change", CHANGES)
def test_changed_ground_loses_its_ruts_and_its_neighbor_keeps_its_own(change):
    sim, first, _ = across_two_slabs()
    kept, tiles = rut(sim, 10.5, 18), len(sim.ruts)
    assert rut(sim, 0, 9.5).all() and kept.all()
    CHANGES[change](sim, first)
    sim.tick()
    assert not rut(sim, 0, 9.5).any() and (rut(sim, 10.5, 18) == kept).all()
    assert len(sim.ruts) < 0.7 * tiles


def test_a_new_name_or_friction_leaves_the_ruts():
    sim, first, _ = across_two_slabs()
    first.set_name("beach")
    first.node().friction = 0.2
    Snapshot(sim, exact=True).restore()
    sim.tick(10)
    assert rut(sim, 0, 18).all()


@pytest.mark.parametrize("max_tiles", [24, 8192])
def test_a_snapshot_brings_back_no_ruts_of_ground_that_has_gone(max_tiles):
    sim, first, car = across_two_slabs()
    sim.ruts.max_tiles, ends = max_tiles, []
    drive(car, 5)
    before = Snapshot(sim, exact=True)
    sim.world.remove(first.node())
    sim.tick(10)
    after = Snapshot(sim, exact=True)
    for _ in range(2):
        sim.tick(500)
        ends.append((motion(car.body), contents(sim.ruts)))
        assert rut(sim, 30, 36).all()
        before.restore()
        assert not rut(sim, 0, 9.5).any() and rut(sim, 12, 16).all()
        after.restore()
    assert ends[0] == ends[1]


def test_a_deck_that_can_move_takes_no_ruts_while_it_rests():
    sim = Simulation()
    add_box(sim, (20, 20, 1), (0, 0, -0.5), kinematic=True, surface="mud")
    car = Vehicle.spawn(sim, "offroader")
    sim.tick(200)
    assert car.wheels[0].sinkage > 0.05 and len(sim.ruts) == 0


def test_soil_that_is_laid_over_ruts_is_fresh():
    sinkages = []
    for has_ruts in (False, True):
        sim = flat_world(surface="mud")
        truck = Vehicle.spawn(sim, "truck")
        drive(truck, 6 * has_ruts)
        add_box(sim, (10, 100, 0.3), (0, 0, 0.15), surface="sand")
        drive(truck, 3, (0, 0, 0.3))
        sinkages.append(truck.wheels[0].sinkage)
    assert sinkages[1] == approx(sinkages[0], rel=0.01)


@pytest.mark.parametrize("how", ["paved", "lifted over", "set_state"])
def test_a_parked_vehicle_that_is_left_on_firm_ground_stands_on_top_of_it(how):
    car, on_road = spawn("offroader", surface="mud"), spawn("offroader")
    height = on_road.body.get_z()
    car.controls.brake = 1
    car.simulation.tick(400)
    if how == "paved":
        car.wheels[0].wheel_hit.body.set_tag("surface", "asphalt")
    elif how == "lifted over":
        add_box(car.simulation, (20, 20, 2), (50, 0, 0))
        height += 1
        car.body.set_pos(50, 0, height)
    else:
        on_road.set_state(car.get_state())
        car = on_road
    heights = trace(car.simulation, 4, car.body.get_z)
    assert heights[-1] == approx(height, abs=0.003) and heights.max() < height + 0.1
