"""Chains of trailers hold together, rest, and gain no energy."""

import numpy as np
import pytest
from panda3d.core import Vec3

from physics import Blueprint, Snapshot, Vehicle, WheelControllerGroup
from tests.scenes import G, add_box, energy_per_mass, flat_world, motion, trace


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
@pytest.mark.parametrize("kind", [{}, {"kinematic": True}, {"mass": 2e6}])
def test_hitches_hold_when_a_rig_hits_a_wall(trailers, heading, kind):
    tractor = rig(sim := flat_world(), trailers, 33)
    add_box(sim, (60, 6, 6), (0, 20, 3), hpr=(heading, 0, 0), **kind)
    gaps, speeds = trace(sim, 2, lambda: (widest_gap(tractor), momentum(tractor).y)).T
    assert gaps.max() < 0.05
    assert -0.05 < speeds.min() / speeds[0] < 0.5


def momentum(*tractors):
    nodes = [unit.group.node for tractor in tractors for unit in tractor.train]
    return sum((node.linear_velocity * node.mass for node in nodes), Vec3())


def energy_rise(sim, seconds, *tractors):
    """The most that it rose above an earlier value, as a fraction of the first."""
    for tractor in tractors:
        tractor.controls.neutral = True
    units = [unit for tractor in tractors for unit in tractor.train]
    energies = trace(
        sim, seconds, lambda: sum(energy_per_mass(u) * u.group.node.mass for u in units)
    )
    return (energies - np.minimum.accumulate(energies)).max() / energies[0]


def test_rigs_that_meet_head_on_keep_their_momentum_and_both_hear_it():
    sim, heard = flat_world(), ([], [])
    first = Vehicle.spawn(sim, "road_train", speed=30)
    second = Vehicle.spawn(sim, "semi", (0, 8, 0), 180, 20)
    for tractor, events in zip((first, second), heard, strict=True):
        tractor.controls.neutral = True
        tractor.on_collision += events.append
    masses = [sum(unit.group.node.mass for unit in each.train) for each in (first, second)]
    sim.tick(12)
    common = (30 * masses[0] - 20 * masses[1]) / sum(masses)
    assert momentum(first).y / masses[0] == pytest.approx(common, abs=1)
    assert momentum(second).y / masses[1] == pytest.approx(common, abs=1)
    assert heard[0][0].body == second.group.node and heard[1][0].body == first.group.node
    assert heard[1][0].impulse == pytest.approx(masses[1] * (20 + common), rel=0.1)


def test_rigs_that_crash_at_any_angle_gain_no_energy():
    random = np.random.default_rng(2)
    for _ in range(8):
        first = Vehicle.spawn(sim := flat_world(), "road_train", speed=random.uniform(18, 33))
        place, heading = (random.uniform(-2, 2), 45, 0), random.uniform(0, 360)
        second = Vehicle.spawn(sim, "road_train", place, heading, random.uniform(0, 15))
        assert energy_rise(sim, 3.5, first, second) < 0.01


@pytest.mark.parametrize("heading", [5, 70, 185])
def test_rigs_that_are_put_inside_each_other_rest_and_collide_again_once_apart(heading):
    first = Vehicle.spawn(sim := flat_world(), "road_train")
    second = Vehicle.spawn(sim, "semi", (100, 0, 0), heading)
    move = first.trailer.body.get_pos() - second.trailer.body.get_pos()
    for unit in second.train:
        unit.body.set_pos(unit.body.get_pos() + Vec3(move.x + 0.4, move.y + 2, 0))
    assert energy_rise(sim, 4, first, second) < 0.001
    assert first.group.is_asleep and second.group.is_asleep
    second.reset((0, 12, 0), 180, 10)
    sim.tick(100)
    assert first.speed < -1


@pytest.mark.parametrize("way", ["spawn", "reset", "set_pos"])
@pytest.mark.parametrize(
    ("preset", "other", "place"),
    [("truck", "sedan", (1.9, 1)), ("sedan", "sedan", (1.2, 2)), ("tank", "truck", (2.4, 2))],
)
def test_lone_vehicles_that_are_put_inside_each_other_rest_and_collide_once_apart(
    preset, other, place, way
):
    sim = flat_world()
    first, second = Vehicle.spawn(sim, other), Vehicle.spawn(sim, preset, (100, 0, 0))
    sim.tick(500)
    start = first.body.get_pos()
    if way == "spawn":
        second.remove()
        second = Vehicle.spawn(sim, preset, (*place, 0))
    elif way == "reset":
        second.reset((*place, 0))
    else:
        second.body.set_pos(*place, second.body.get_z())
    both = first, second
    energies = trace(sim, 2, lambda: sum(energy_per_mass(v) * v.group.node.mass for v in both))
    assert energies.max() < 1.01 * energies[0]
    assert (first.body.get_pos() - start).length() < 0.05
    second.reset((0, 14, 0), 180, 15)
    assert np.min(trace(sim, 1.5, lambda: first.group.node.linear_velocity.y)) < -1


def test_a_vehicle_that_is_reset_into_a_heavy_prop_stands_beside_it():
    sim = flat_world()
    block = add_box(sim, (0.6, 6, 2), (0, 0, 1), mass=3000)
    car = Vehicle.spawn(sim, "sedan", (50, 0, 0))
    sim.tick()
    car.reset((0.3, 0, 0))
    nodes = car.group.node, block.node()
    assert np.max(trace(sim, 2, lambda: [node.linear_velocity.length() for node in nodes])) < 1


def test_a_rig_that_pushes_against_a_braked_one_stands_still():
    pusher = Vehicle.spawn(sim := flat_world(), "road_train")
    other = Vehicle.spawn(sim, "road_train", (0, 7, 0), 180)
    pusher.controls.throttle, other.controls.brake = 0.6, 1
    sim.tick(800)
    assert [contact.body for contact in pusher.contacts] == [other.group.node]
    assert np.ptp(trace(sim, 3, pusher.body.get_y)) < 0.001


def test_a_car_on_its_roof_sleeps_on_a_trailer_and_rides_along():
    semi = Vehicle.spawn(sim := flat_world(), "semi")
    deck, semi.controls.handbrake = semi.trailer.body, 1
    car = Vehicle.spawn(sim, "sedan", (0, deck.get_y(), 6))
    car.body.set_pos_hpr(car.body.get_pos() + Vec3(0, 0, 0.7), (0, 0, 180))
    sim.tick(900)
    start = car.body.get_pos(deck)
    assert car.group.is_asleep and start.z > 2
    assert car.contacts[0].impulse == pytest.approx(car.group.node.mass * G * sim.dt, rel=0.01)
    semi.controls.update(handbrake=0, throttle=0.3)
    sim.tick(1000)
    assert semi.speed > 2
    assert (car.body.get_pos(deck) - start).length() < 0.001


def test_a_body_that_leaves_the_simulation_goes_on_lying_on_a_trailer():
    semi = Vehicle.spawn(sim := flat_world(), "semi")
    load = add_box(sim, (1, 1, 1), (0, semi.trailer.body.get_y(), 5), mass=3000)
    load.node().set_deactivation_enabled(False)
    sim.add(group := WheelControllerGroup(load))
    sim.tick(300)
    height = load.get_z()
    sim.remove(group)
    sim.tick(300)
    assert height > 3
    assert load.get_z() == pytest.approx(height, abs=0.02)


def test_a_crash_of_rigs_replays_bit_for_bit():
    first = Vehicle.spawn(sim := flat_world(), "road_train", speed=20)
    second = Vehicle.spawn(sim, "semi", (1, 12, 0), 140, 5)
    while not any(unit.contacts for unit in second.train):
        assert sim.time < 1
        sim.tick()
    snapshot, ends = Snapshot(sim, exact=True), []
    for _ in range(2):
        sim.tick(150)
        ends.append([motion(unit.body) for unit in (*first.train, *second.train)])
        snapshot.restore()
    assert ends[0] == ends[1]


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
