"""What a game does to its own Bullet world: decks, parents, gravity, joints and queries."""

import functools
import itertools
import math

import numpy as np
import pytest
from panda3d.bullet import BulletSphericalConstraint, BulletWorld
from panda3d.core import NodePath, Point3, Vec3
from pytest import approx

from physics import InputError, Rewind, Simulation, Snapshot, Vehicle
from tests.scenes import G, add_box, flat_world, spawn, trace

FRAME_TIMES = {
    "15": [1 / 15],
    "60": [1 / 60],
    "100": [1 / 100],
    "240": [1 / 240],
    "uneven": np.random.default_rng(0).uniform(0, 0.04, 50).tolist(),
}


def parked_on_deck(heading=0, at=(0, 0, 0)):
    sim, carrier = Simulation(), NodePath("carrier")
    deck = add_box(sim, (20, 20, 1), (0, 0, -0.5), kinematic=True)
    deck.reparent_to(carrier)
    car = Vehicle.spawn(sim, "sedan", at, heading)
    car.controls.brake = 1
    sim.tick(100)
    return sim, carrier, deck, car


def play(sim, frame_times, seconds, move):
    """Calls `move` with the frame's time before each `advance`, and yields that time after it."""
    time = 0.0
    for frame_dt in itertools.cycle(frame_times):
        if (time := time + frame_dt) > seconds:
            return
        move(time)
        sim.advance(frame_dt)
        yield time


def shuttle(time):
    return 4 - 4 * math.cos(0.6 * time)


@functools.cache
def sway_on_exact_deck(heading):
    """How far springs and tires let the body lean, on a deck that is moved before each tick."""
    sim, _, deck, car = parked_on_deck(heading)
    start, time = car.body.get_pos(deck), sim.time
    sim.before_tick += lambda: deck.set_x(shuttle(sim.time + sim.dt - time))
    sway = trace(sim, 8, lambda: (car.body.get_pos(deck) - start).length()).max()
    assert sway < 0.02
    return sway


@pytest.mark.parametrize("heading", [0, 90])
@pytest.mark.parametrize("rate", FRAME_TIMES)
def test_braked_car_rides_a_deck_that_is_moved_once_a_frame(rate, heading):
    sim, _, deck, car = parked_on_deck(heading)
    start, slides = car.body.get_pos(deck), []
    sim.after_tick += lambda: slides.append((car.body.get_pos(deck) - start).length())
    for time in play(sim, FRAME_TIMES[rate], 8, lambda time: deck.set_x(shuttle(time))):
        assert deck.get_x() == approx(shuttle(time), abs=1e-6)
    assert max(slides) == approx(sway_on_exact_deck(heading), abs=0.001)


@pytest.mark.parametrize("rate", FRAME_TIMES)
def test_braked_car_rides_a_turntable_whose_parent_is_turned_once_a_frame(rate):
    sim, carrier, deck, car = parked_on_deck(at=(4, 0, 0))
    deck.set_x(3)
    sim.tick(200)
    start = car.body.get_pos(deck)
    list(play(sim, FRAME_TIMES[rate], 8, lambda time: carrier.set_h(15 * shuttle(time))))
    assert (car.body.get_pos(deck) - start).length() < 0.04


@pytest.mark.parametrize("rate", FRAME_TIMES)
def test_bullet_and_wheels_give_such_a_deck_its_true_velocity_on_every_tick(rate):
    sim, carrier, deck, car = parked_on_deck()
    rail = add_box(sim, (1, 1, 1), (0, 30, 0), kinematic=True)
    rail.reparent_to(deck)
    crate = add_box(sim, (1, 1, 1), (5, 5, 0.5), mass=10)
    Rewind(sim)
    speeds = []
    sim.after_tick += lambda: speeds.append([b.node().linear_velocity.x for b in (deck, rail)])
    list(play(sim, FRAME_TIMES[rate], 3, lambda time: carrier.set_x(1.5 * time)))
    assert np.array(speeds) == approx(1.5, abs=1e-3)
    assert [b.node().linear_velocity.x for b in (crate, car.body)] == approx([1.5] * 2, abs=0.01)


@pytest.mark.parametrize("rate", FRAME_TIMES)
def test_followed_deck_is_drawn_one_tick_behind_the_frame_as_the_cars_are(rate):
    sim, _, deck, _ = parked_on_deck()
    drawn = sim.visuals.follow(deck)
    for time in play(sim, FRAME_TIMES[rate], 1, lambda time: deck.set_x(2 * time)):
        assert time < 0.05 or drawn.get_x() == approx(2 * (time - sim.dt), abs=1e-4)


@pytest.mark.parametrize("event", ["before_tick", "after_tick"])
def test_deck_that_is_moved_on_each_tick_is_left_alone_by_advance(event):
    sim, _, deck, _ = parked_on_deck()
    getattr(sim, event).add(lambda: deck.set_x(deck.get_x() + 0.01))
    for _ in range(30):
        sim.advance(1 / 60)
        assert sim.tick_count < 103 or deck.node().linear_velocity.x == approx(1, abs=1e-3)
    assert deck.get_x() == approx(0.5, abs=1e-5)


def test_teleported_deck_does_not_drag_a_car_at_a_low_frame_rate():
    sim, _, deck, car = parked_on_deck()
    deck.set_x(5)
    sim.advance(0.1)
    assert car.body.get_x() == approx(0, abs=1e-3)


def test_fast_deck_is_no_teleport_at_a_low_frame_rate():
    sim, _, deck, _ = parked_on_deck()
    list(play(sim, [0.1], 0.35, lambda time: deck.set_y(50 * time)))
    assert deck.node().linear_velocity.y == approx(50, rel=1e-3)


def test_restored_deck_does_not_sweep_back_from_where_it_was():
    sim, _, deck, car = parked_on_deck()
    moment = Snapshot(sim)
    list(play(sim, [1 / 60], 1, deck.set_x))
    moment.restore()
    sim.advance(0.05)
    assert (deck.get_x(), car.body.node().linear_velocity.x) == approx((0, 0), abs=1e-3)


@pytest.mark.parametrize("others", [0, 100])
@pytest.mark.parametrize("ticks", [0, 400])
def test_static_floor_follows_its_ancestors_for_wheels_and_for_bullet(ticks, others):
    sim, level = Simulation(), NodePath("level")
    floor = add_box(sim, (20, 20, 1), (0, 0, -0.5))
    floor.reparent_to(level.attach_new_node("room"))
    for number in range(others):
        add_box(sim, (1, 1, 1), (30, 2 * number, 0)).reparent_to(level.attach_new_node("shed"))
    car = Vehicle.spawn(sim, "sedan")
    height = car.body.get_z()
    sim.tick(ticks)
    level.set_z(-1)
    sim.tick(8 if others else 1)
    assert sim.cast_ray((5, 5, 1), (0, 0, -1), 9)[0] == approx(2)
    assert sim.world.ray_test_closest((5, 5, 1), (5, 5, -9)).hit_pos.z == approx(-1, abs=0.01)
    sim.tick(400)
    assert car.body.get_z() == approx(height - 1, abs=0.01)


def test_static_floor_follows_a_parent_that_is_put_into_a_scene():
    sim, level, scene = Simulation(), NodePath("level"), NodePath("scene")
    add_box(sim, (20, 20, 1), (0, 0, -0.5)).reparent_to(level)
    sim.tick()
    scene.set_z(-1)
    level.reparent_to(scene)
    for depth in (1, 2):
        scene.set_z(-depth)
        sim.tick()
        assert sim.cast_ray((5, 5, 0), (0, 0, -1), 9)[0] == approx(depth)


@pytest.mark.parametrize("preset", ["sedan", "semi"])
def test_sleepers_take_the_worlds_new_gravity(preset):
    vehicle = spawn(preset)
    sim, wheels = vehicle.simulation, [wheel for part in vehicle.train for wheel in part.wheels]
    crate, balloon = (add_box(sim, (1, 1, 1), (x, 0, 0.5), mass=10).node() for x in (10, 20))
    balloon.gravity = (0, 0, -1)
    sim.tick(800)
    assert vehicle.group.is_asleep and not crate.active
    sim.world.set_gravity((0, 0, -G / 2))
    sim.tick(500)
    mass = sum(part.body.node().mass for part in vehicle.train)
    assert sum(wheel.load for wheel in wheels) == approx(mass * G / 2, rel=0.01)
    assert (crate.gravity.z, balloon.gravity.z) == approx((-G / 2, -1))


def join(sim, first, second):
    pivot = Point3(first.get_pos() + second.get_pos()) / 2
    pivots = (body.get_relative_point(NodePath(), pivot) for body in (first, second))
    joint = BulletSphericalConstraint(first.node(), second.node(), *pivots)
    sim.world.attach_constraint(joint, True)
    return joint


@pytest.mark.parametrize("place", [(), ((60, -40, 0), 120)])
def test_reset_brings_along_a_chain_of_joined_bodies(place):
    truck = spawn("truck")
    sim, height, chain = truck.simulation, truck.body.get_z(), [truck.body]
    for number in range(10):
        position = truck.body.get_pos() + Vec3(0, 0, 0.1 * number + 0.1)
        chain.append(add_box(sim, (0.4, 0.4, 0.05), position, mass=20))
        chain[-1].node().linear_velocity = (0, 9, 0)
        join(sim, *chain[-2:])
    before = np.array([body.get_pos(truck.body) for body in chain])
    truck.reset(*place)
    assert np.array([body.get_pos(truck.body) for body in chain]) == approx(before, abs=1e-4)
    assert all(body.node().linear_velocity.length() == 0 for body in chain)
    for _ in range(50):
        sim.tick()
        assert truck.body.get_z() == approx(height, abs=0.05)


def test_reset_brings_along_a_car_on_a_tow_bar_but_nothing_on_a_broken_joint():
    sim = flat_world()
    truck, car = Vehicle.spawn(sim, "truck"), Vehicle.spawn(sim, "sedan", (0, -8, 0))
    crate, gate = (add_box(sim, (1, 1, 1), (x, 0, 0.5), mass=10) for x in (5, 9))
    join(sim, truck.body, car.body)
    join(sim, truck.body, crate).enabled = False
    sim.world.attach_constraint(BulletSphericalConstraint(gate.node(), Point3(0)))
    truck.controls.throttle = 1
    sim.tick(200)
    truck.controls.throttle = 0
    truck.reset((100, 0, 0), 0)
    sim.tick(50)
    assert (car.body.get_x(), crate.get_x()) == approx((100, 5), abs=0.05)
    assert abs(car.speed) < 0.1


def test_hitching_brings_along_a_trailers_joined_load():
    sim = flat_world()
    tractor = Vehicle.spawn(sim, "offroader")
    trailer = Vehicle.spawn(sim, "utility_trailer", (9, -9, 0))
    load = add_box(sim, (0.5,) * 3, trailer.body.get_pos() + Vec3(0, 0, 1), mass=50)
    join(sim, trailer.body, load)
    before = load.get_pos(trailer.body)
    tractor.attach_trailer(trailer)
    assert tuple(load.get_pos(trailer.body)) == approx(tuple(before), abs=1e-4)


def test_ray_finds_a_vehicle_where_it_was_just_spawned_or_reset():
    sim = flat_world()
    car = Vehicle.spawn(sim, "sedan", (30, 30, 0))

    def is_at(x, y):
        return sim.cast_ray((x, y, 5), (0, 0, -1), 9)[1] == car.body.node()

    assert is_at(30, 30) and not is_at(0, 0)
    for x, ticks in ((50, 0), (70, 1), (90, 500)):
        sim.tick(ticks)
        car.reset((x, 30, 0))
        assert is_at(x, 30) and not is_at(x - 20, 30)


def test_world_takes_a_second_simulation_only_once_the_first_is_dropped():
    world = BulletWorld()
    with pytest.raises(InputError, match="threads") as failure:
        Simulation(world, threads=-1)
    sim = Simulation(world)
    car = Vehicle.spawn(sim, "semi")
    assert car.visual and failure
    sim.advance(0.1)
    with pytest.raises(InputError, match="already has a Simulation"):
        Simulation(world)
    del sim, car
    Simulation(world).tick()
