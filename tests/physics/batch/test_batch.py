"""A batch against a simulation, against itself, and against walls."""

import time

import numpy as np
import pytest

from game.bench.grounds import hills_mesh
from physics import Batch, Blueprint, Fleet, InputError, Simulation, Vehicle, VehicleState
from physics.core.library import catalog
from tests.scenes import G, add_body, add_box, flat_world

HILLS = hills_mesh(160, 1.0)[0][0]


def hilly_world(**options):
    sim = Simulation(**options)
    add_body(sim, HILLS)
    return sim


def readings(batch, member):
    wheels = batch.read_wheels("angular_velocity").reshape(len(batch), -1)
    return np.concatenate([batch.positions[member], *batch.rotations[member], wheels[member]])


def centers(car):
    return np.array([tuple(unit.body.get_pos()) for unit in car.train])


@pytest.mark.parametrize("preset", catalog("vehicles"))
def test_a_member_drives_as_a_vehicle_in_a_simulation_does(preset):
    sim = hilly_world()
    car, batch = Vehicle.spawn(sim, preset, (3, -30, 0), 10, 6), Batch(sim.world, preset, 2)
    car.controls.throttle, car.controls.steer = 0.4, 0.1
    sim.tick(20)
    copy = Vehicle.spawn(hilly_world(), preset)
    for each in (batch, copy):
        each.set_state(car.get_state())
    start = batch.positions[1]
    for each in (sim, batch):
        each.tick(200)
    # A state holds no contact caches, so the original may later shift a tick apart from its copies.
    assert np.linalg.norm(batch.positions - centers(car)[0], axis=1).max() < 0.005
    batch.tick(200)
    copy.simulation.tick(400)
    expected = centers(copy)
    car.set_state(VehicleState.from_bytes(batch.get_state(1).to_bytes()))
    assert np.linalg.norm(expected[0] - start) > 15
    assert np.linalg.norm(batch.positions - expected[0], axis=1).max() < 0.005
    assert np.linalg.norm(centers(car) - expected, axis=1).max() < 0.005


def test_other_rates_and_gravity_are_those_of_a_simulation():
    sim = hilly_world(tick_rate=60, substep_rate=600)
    sim.world.set_gravity((0, 0, -4))
    car, batch = Vehicle.spawn(sim, "sedan", speed=5), Batch(sim.world, "sedan", 1, 60, 600)
    batch.reset(speeds=5)
    sim.tick(120)
    batch.tick(120)
    assert batch.time == pytest.approx(2)
    assert batch.positions[0] == pytest.approx(centers(car)[0], abs=0.005)


@pytest.mark.parametrize("preset", ["rally", "semi", "tank"])
def test_a_member_is_the_same_whatever_the_count_its_index_and_the_threads(preset):
    world, results = hilly_world().world, []
    for count, index, threads, calls in ((1, 0, 1, 1), (7, 5, 3, 1), (4, 0, 2, 60)):
        batch, random = Batch(world, preset, count, threads=threads), np.random.default_rng(count)
        positions, steers = random.uniform(-30, 30, (count, 3)), random.uniform(-1, 1, count)
        positions[index], steers[index] = (4, 5, 0), 0.3
        batch.set_values({"body.friction": 0.4}, where=np.arange(count) != index)
        batch.reset(positions, 20, 8)
        batch.set_controls(throttle=0.8, steer=steers)
        for _ in range(calls):
            batch.tick(120 // calls)
        results.append(readings(batch, index).tobytes())
    assert results[0] == results[1] == results[2]


def test_a_wall_stops_and_marks_only_the_member_that_hits_it():
    sim = flat_world()
    add_box(sim, (10, 1, 4), (0, 20.5, 2))
    add_box(sim, (4, 1, 1), (20, 10, 0.5), mass=1e5)  # not fixed, so not copied
    batch = Batch(sim.world, "sedan", 2)
    batch.reset([(0, 0, 0), (20, 0, 0)], speeds=15)
    batch.tick(300)
    assert batch.collided.tolist() == [True, False]
    assert 15 < batch.positions[0, 1] < 20 - 1.9
    assert abs(batch.speeds[0]) < 1 and batch.positions[1, 1] > 35
    other = readings(batch, 1)
    batch.reset((0, 0, 0), where=batch.collided)
    assert not batch.collided.any()
    assert np.array_equal(readings(batch, 1), other)


def test_the_ground_is_a_copy():
    sim = Simulation()
    floor = add_box(sim, (50, 50, 1), (0, 0, -0.5), kinematic=True, surface="ice")
    batch = Batch(sim.world, "sedan")
    sim.world.remove(floor.node())
    batch.reset(speeds=10)
    batch.set_controls(brake=1)
    batch.tick(100)
    assert batch.read_wheels("load").sum() == pytest.approx(1400 * G, rel=0.03)
    assert batch.speeds[0] > 10 - 0.25 * G


@pytest.mark.parametrize("preset", ["sedan", "motorcycle", "semi", "utility_trailer"])
def test_a_reset_stands_members_where_it_stands_a_vehicle(preset):
    sim = hilly_world()
    add_box(sim, (1, 6, 6), (30, 0, 2))
    add_box(sim, (20, 40, 0.3), (-40, 0, 6))
    starts = [(5, 7, 3), (-9, 2, -4), (30, 0, 0), (-40, 0, 0), (-40, 0, 7), (500, 0, 2)]
    headings, speeds = [0, 130, 5, -20, 0, 90], [0, 20, -3, 8, 0, 0]
    batch, car = Batch(sim.world, preset, len(starts)), Vehicle.spawn(sim, preset)
    batch.reset(starts, headings, speeds)
    fleet, wheels = Fleet([car]), len(car.wheels)
    for index, start in enumerate(zip(starts, headings, speeds, strict=True)):
        car.reset(*start)
        for name in ("state.position", "state.rotation", "state.velocity", "engine.rpm"):
            assert batch.read(name)[index] == pytest.approx(fleet.read(name)[0], abs=1e-3)
        hubs = batch.read_wheels("wheel_world_position")[index * wheels :][:wheels]
        assert hubs == pytest.approx(fleet.read_wheels("wheel_world_position"), abs=1e-3)


def test_a_reset_leaves_nothing_of_the_run_before():
    used, fresh = (Batch(hilly_world().world, "coupe") for _ in range(2))
    used.set_controls(throttle=1, steer=0.5)
    used.tick(150)
    for batch in (used, fresh):
        batch.set_controls(throttle=0.5, steer=0)
        batch.reset((1, 2, 0), 30, 9)
        batch.tick(100)
    assert np.array_equal(readings(used, 0), readings(fresh, 0))
    before = used.positions[0]
    used.reset()
    assert used.positions[0] == pytest.approx(before, abs=0.1) and used.speeds[0] == 0


def test_each_member_has_its_own_values():
    world, masses = flat_world().world, np.array([1000.0, 1500, 2000])
    batch = Batch(world, "sedan", 3)
    batch.set_values({"body.mass": masses, "body.center_of_mass": (0, 0, 0.5)})
    batch.set_values({"wheels.wheel.radius": 0.35}, where=[False, True, False])
    batch.reset((0, 0, 0))
    batch.tick(100)
    loads = batch.read_wheels("load").reshape(3, 4)
    assert loads == pytest.approx(np.tile(masses[:, None] * G / 4, 4), rel=0.01)
    values = {"body.mass": 1500, "body.center_of_mass": [0, 0, 0.5], "wheels.wheel.radius": 0.35}
    alone = Batch(world, Blueprint.load("sedan", values))
    alone.tick(100)
    assert np.array_equal(readings(batch, 1), readings(alone, 0))


@pytest.mark.parametrize(
    "values",
    [
        {"body.mass": 1900},
        {"body.friction": 0.1},
        {"wheels.wheel.width": 0.4},
        {"axles.rear.y": -1.6},
        {"engine.max_rpm": 3000},
    ],
)
def test_a_members_values_act_as_in_a_preset_even_against_a_wall(values):
    sim, base = flat_world(), Blueprint.load("sedan").with_values(values)
    add_box(sim, (200, 2, 10), (0, 8, 0))
    edited, fresh = Batch(sim.world, "sedan"), Batch(sim.world, Blueprint(base.table, base.path))
    edited.set_values(values)
    for batch in (edited, fresh):
        batch.reset((0, 0, 0), 40, 15)
        batch.set_controls(throttle=1)
        batch.tick(100)
    assert edited.collided[0] and np.array_equal(readings(edited, 0), readings(fresh, 0))


@pytest.mark.parametrize("preset", ["sedan", "tank", "semi"])
def test_a_moving_member_takes_new_values_as_a_vehicle_does(preset):
    sim = flat_world()
    batch, car = Batch(sim.world, preset, 3), Vehicle.spawn(sim, preset, heading=30, speed=8)
    car.controls.update(throttle=0.3, steer=0.1)
    sim.tick(50)
    batch.set_state(car.get_state())
    values = {"wheels.friction.lateral.d": 0.5, "wheels.spring.max_length": 0.33}
    for prefix, unit in zip(("", "trailer."), car.train, strict=False):
        values[f"{prefix}body.center_of_mass"] = np.add(
            unit.blueprint.body.center_of_mass, (0, 0.2, 0.1)
        )
    batch.set_values(values, where=[False, False, True])
    before = np.array(car.body.get_pos())
    for unit, blueprint in zip(car.train, car.blueprint.with_values(values).train, strict=True):
        unit.apply(blueprint)
    assert batch.positions == pytest.approx(
        np.array([before, before, car.body.get_pos()]), abs=1e-4
    )
    for each in (batch, sim):
        each.tick(30)
    assert batch.positions[2] == pytest.approx(np.array(car.body.get_pos()), abs=0.005)
    loads = batch.read_wheels("load").reshape(3, -1)[2]
    assert loads == pytest.approx([wheel.load for wheel in car.wheels], rel=0.02)


def test_values_that_members_share_cost_less_than_a_few_ticks():
    batch, masses = Batch(flat_world().world, "sedan", 2000, threads=1), np.tile([1300, 1400], 1000)
    batch.set_values({"body.mass": masses})
    batch.tick()
    start = time.thread_time()
    batch.set_values({"body.mass": masses[::-1]})
    middle = time.thread_time()
    batch.tick(4)
    assert middle - start < time.thread_time() - middle


def test_values_that_no_member_has_are_forgotten(monkeypatch):
    monkeypatch.setattr("physics.batch.tables.SPARE_DESIGNS", 1)
    batch = Batch(flat_world().world, "sedan", 2)
    batch.set_values({"body.mass": [900, 1000]})
    for mass in range(1100, 1600, 100):
        batch.set_values({"body.mass": mass}, where=[True, False])
    batch.tick(200)
    loads = batch.read_wheels("load").reshape(2, 4).sum(axis=1)
    assert loads == pytest.approx([1500 * G, 1000 * G], rel=0.01)
    assert len(batch._tables.designs) <= 3


def test_a_reset_stands_each_member_by_its_own_outline_after_others_were_forgotten(monkeypatch):
    monkeypatch.setattr("physics.batch.tables.SPARE_DESIGNS", 0)
    batch = Batch(flat_world().world, "sedan", 3)
    for height in (0.4, 0.5, 0.6):
        batch.set_values({"body.center_of_mass": (0, 0, height)}, where=[True, False, False])
        batch.set_values(
            {"body.mass": [1, 2000 * height, 3000 * height]}, where=[False, True, True]
        )
    batch.reset(positions=(0, 0, 0))
    usual = batch.blueprint.body.center_of_mass.z
    assert batch.positions[:, 2] == pytest.approx([0.6, usual, usual], abs=1e-3)
    batch.tick(100)
    loads = batch.read_wheels("load").reshape(3, 4).sum(axis=1)
    assert loads == pytest.approx(G * np.array([batch.blueprint.body.mass, 1200, 1800]), rel=0.01)


def test_rays_measure_from_the_center_of_mass_in_the_vehicle_frame():
    sim = flat_world()
    add_box(sim, (200, 2, 10), (0, 21, 0))
    batch = Batch(sim.world, "sedan", 2)
    batch.reset([(0, 0, 0), (0, -10, 0)], [0, 60])
    rays = [(0, 2, 0), (1, 1, 0), (0, -1, 0), (0, 0, -1)]
    gaps, heights = 20 - batch.positions[:, 1], batch.positions[:, 2]
    angles = np.radians([[0, 45], [60, 15]])
    expected = np.column_stack([gaps[:, None] / np.cos(angles), [70, 70], heights])
    assert batch.cast_rays(rays, 70) == pytest.approx(expected)
    own = batch.cast_rays([rays[:1], rays[3:]], np.inf)
    assert own[:, 0] == pytest.approx([expected[0, 0], expected[1, 3]])

    cars = [Vehicle.spawn(sim, "sedan"), Vehicle.spawn(sim, "sedan", (0, -10, 0), 60)]
    ranges = Fleet(cars).cast_rays(rays, 70)
    assert 7 < ranges[0, 2] < 10  # a fleet's members see each other
    ranges[0, 2] = 70
    assert ranges == pytest.approx(expected, abs=1e-3)


MISTAKES = {
    "count is too large": lambda b, w: Batch(w, "sedan", 10**11),
    "count must be": lambda b, w: Batch(w, "sedan", 0),
    "world must be": lambda b, w: Batch(None, "sedan"),
    "where must be a mask": lambda b, w: b.reset(where=[0, 1]),
    "positions must be 3 numbers": lambda b, w: b.reset(np.zeros((3, 3))),
    "Each of speeds": lambda b, w: b.reset(speeds=[0, np.nan]),
    "throttle must be": lambda b, w: b.set_controls(steer=1, throttle=[0, 2]),
    "number of ticks": lambda b, w: b.tick(-1),
    "directions must be": lambda b, w: b.cast_rays([(0, 1)], 5),
    "cannot be zero": lambda b, w: b.cast_rays([(0, 0, 0)], 5),
    "index must be": lambda b, w: b.get_state(2),
    "same layout": lambda b, w: b.set_state(Batch(w, "semi").get_state(0)),
    "body.mass: mass must be": lambda b, w: b.set_values({"body.mass": [900, -1]}),
    "one value, or 2": lambda b, w: b.set_values({"body.mass": [1, 2, 3]}),
    "Did you mean 'mass'": lambda b, w: b.set_values({"body.mas": 900}),
    "same wheels": lambda b, w: b.set_values({"trailer": "utility_trailer"}),
    "no 'thread' to set": lambda b, w: setattr(b, "thread", 1),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(message):
    world = flat_world().world
    batch, twin = Batch(world, "sedan", 2), Batch(world, "sedan", 2)
    with pytest.raises(InputError, match=message):
        MISTAKES[message](batch, world)
    for each in (batch, twin):
        each.tick(10)
    assert batch.get_state(0).to_bytes() == twin.get_state(0).to_bytes()
