"""Ruts: where they are, what they do to a wheel, and how they are saved and bounded."""

import numpy as np
import pytest
from pytest import approx

from physics import InputError, Rewind, Simulation, Snapshot, Vehicle, VehicleState
from tests.scenes import add_box, flat_world, motion, spawn, trace


def contents(ruts):
    tiles = ruts.changed_since(0)
    return {
        tuple(i): depths.tobytes() for i, depths in zip(tiles.indices, tiles.depths, strict=True)
    }


def drive(vehicle, seconds, start=(0, 0, 0), heading=0.0, speed=4.0):
    vehicle.reset(start, heading, speed)
    vehicle.controls.cruise_speed = speed
    vehicle.simulation.tick(round(100 * seconds))


@pytest.mark.parametrize(("heading", "speed"), [(0, 4), (37, 4), (-120, 25)])
def test_a_rut_lies_under_each_wheel_as_deep_as_it_sank(heading, speed):
    car = spawn("offroader", slope=3, surface="sand")
    drive(car, 2, heading=heading, speed=speed)
    sim, rear, right = car.simulation, car.wheels[2], car.body.get_quat().get_right()
    path = trace(sim, 0.5, lambda: (*rear.contact.point, rear.sinkage))
    sim.tick(20)
    for x, y, _, sinkage in path:
        assert sim.ruts.depth_at(x, y) == approx(sinkage, rel=0.1)
        assert sim.ruts.depth_at(x + 0.4 * right.x, y + 0.4 * right.y) == 0
    tiles = sim.ruts.changed_since()
    y = tiles.origins[:, 1, None, None] + (np.arange(16)[:, None] + 0.5) * sim.ruts.cell_size
    known = ~np.isnan(tiles.heights)
    assert known[tiles.depths > 0].all()
    assert abs(tiles.heights - y * np.tan(np.radians(3)))[known].max() < 0.002


def test_traffic_does_not_dig_a_rut_without_end():
    car, depths = spawn("offroader", surface="mud"), []
    for _ in range(25):
        drive(car, 6)
        depths.append(np.mean([car.simulation.ruts.depth_at(0.86, y) for y in range(8, 20)]))
    assert 0.05 < depths[0] <= depths[-1] < 1.25 * depths[0]
    assert depths[-1] - depths[-10] < 0.001


def test_a_light_car_rides_on_the_floor_of_a_trucks_rut_and_meets_no_resistance():
    sim = flat_world(surface="sand")
    truck = Vehicle.spawn(sim, "truck")
    drive(truck, 8)
    truck.remove()
    car = Vehicle.spawn(sim, truck.blueprint.with_values({"body.mass": 6000, "body.inertia": None}))
    before = sim.ruts.depth_at(1.04, 12)
    drive(car, 4)
    assert car.wheels[2].sinkage == approx(before, rel=0.05)
    assert car.wheels[2].soil_resistance < 0.01 * car.wheels[2].load
    assert sim.ruts.depth_at(1.04, 12) == approx(before, rel=0.01)


def test_the_walls_of_a_rut_steer_a_car_that_would_stray():
    car, strays = spawn("offroader", surface="mud"), []
    for has_rut in (False, True):
        if has_rut:
            car.simulation.ruts.clear()
            drive(car, 14)
        drive(car, 8, (0, 5, 0), heading=1.5)
        strays.append(abs(car.body.get_x()))
    assert strays[0] > 0.7 and strays[1] < 0.2


def test_a_rut_on_a_bridge_is_not_felt_under_it():
    sim = flat_world(surface="sand")
    add_box(sim, (10, 100, 0.5), (0, 0, 5), surface="sand")
    car = Vehicle.spawn(sim, "offroader")
    drive(car, 3)
    fresh = car.wheels[0].soil_resistance
    sim.ruts.clear()
    drive(car, 5, (0, 0, 5.25))
    drive(car, 3)
    assert car.wheels[0].soil_resistance == approx(fresh, rel=0.01)


def test_two_decks_keep_their_own_ruts_and_a_car_follows_each():
    sim = flat_world(surface="sand")
    add_box(sim, (10, 100, 0.5), (0, 0, 2.75), surface="mud")
    car, sinkages, resistances = Vehicle.spawn(sim, "offroader"), {}, []
    for z, seconds in ((0, 6), (3, 6), (0, 3), (3, 3)):
        drive(car, seconds, (0, 0, z))
        sinkages[z] = car.wheels[2].sinkage
        resistances.append(car.wheels[0].soil_resistance)
    assert resistances[2] < 0.2 * resistances[0] and resistances[3] < 0.2 * resistances[1]
    for z, sinkage in sinkages.items():
        assert sim.ruts.depth_at(0.86, 10, z) == approx(sinkage, rel=0.1)
    assert sim.ruts.depth_at(0.86, 12) == sim.ruts.depth_at(0.86, 12, 3)
    assert sim.ruts.depth_at(0.86, 12, 1.5) == 0
    assert len(contents(sim.ruts)) == len(sim.ruts)


@pytest.mark.parametrize("max_tiles", [30, 8192])
def test_a_snapshot_puts_the_ruts_back_and_replays_exactly(max_tiles):
    car = spawn("offroader", surface="mud")
    sim, ends = car.simulation, []
    sim.ruts.max_tiles, blank = max_tiles, Snapshot(sim)
    car.controls.steer = 0.8
    drive(car, 5)
    snapshot, then = Snapshot(sim, exact=True), contents(sim.ruts)
    for _ in range(2):
        sim.tick(800)
        ends.append((motion(car.body), contents(sim.ruts)))
        stamp = sim.ruts.stamp
        snapshot.restore()
        assert contents(sim.ruts) == then and sim.ruts.stamp > stamp
    assert ends[0] == ends[1] and ends[0][1] != then
    blank.restore()
    assert len(sim.ruts) == 0 == sim.ruts.depth_at(0.86, 0.5)
    snapshot.restore()
    assert contents(sim.ruts) == then


def test_rewinding_takes_the_newest_ruts_away():
    car = spawn("offroader", surface="sand")
    rewind, ruts = Rewind(car.simulation), car.simulation.ruts
    drive(car, 5)
    assert ruts.depth_at(0.86, 17) > 0.03
    rewind.go_back(3)
    assert ruts.depth_at(0.86, 17) == 0 and ruts.depth_at(0.86, 5) > 0.03


def test_a_saved_state_keeps_a_vehicle_as_deep_as_it_was():
    first, second = (spawn("offroader", surface="mud") for _ in range(2))
    first.simulation.tick(300)
    second.set_state(VehicleState.from_bytes(first.get_state().to_bytes()))
    second.simulation.tick(20)
    assert second.body.get_z() == approx(first.body.get_z(), abs=1e-3)


def test_only_the_tiles_that_have_changed_are_reported():
    car = spawn("offroader", surface="sand")
    sim, ruts = car.simulation, car.simulation.ruts
    drive(car, 5)
    stamp = ruts.changed_since().stamp
    assert len(ruts.changed_since(stamp).depths) == 0
    sim.tick(10)
    news = ruts.changed_since(stamp)
    assert 0 < len(news.depths) <= 6 < len(news.present) == len(ruts)
    assert abs(news.origins[:, 1] - car.body.get_y()).max() < 4


def test_beyond_the_bound_the_oldest_ruts_fade_and_go():
    car = spawn("offroader", surface="sand")
    ruts = car.simulation.ruts
    ruts.max_tiles = 128
    drive(car, 20, speed=10)
    depths = np.array([ruts.depth_at(0.86, y) for y in np.arange(0, car.body.get_y() - 2, 0.5)])
    assert len(ruts) == 128 and not depths[:150].any() and (depths[-150:] > 0.04).all()
    assert 0 < depths[depths > 0][0] < 0.3 * depths[-1]


def test_ruts_are_the_same_on_any_number_of_threads():
    ends = []
    for threads in (1, 2):
        sim = flat_world(surface="sand", threads=threads)
        places = [(3 * (i % 10), 5 * (i // 10), 0) for i in range(200)]
        cars = [Vehicle.spawn(sim, "rally", place, speed=8) for place in places]
        sim.tick(60)
        ends.append(([motion(car.body) for car in cars], contents(sim.ruts)))
    assert ends[0] == ends[1] and len(ends[0][1]) > 1000


def test_wrong_arguments_are_refused():
    ruts = Simulation().ruts
    with pytest.raises(InputError, match="max_tiles must be a number from 0"):
        ruts.max_tiles = -1
    with pytest.raises(InputError, match="x must be a number"):
        ruts.depth_at(float("nan"), 0)
    with pytest.raises(InputError, match="stamp must be a number"):
        ruts.changed_since(None)
