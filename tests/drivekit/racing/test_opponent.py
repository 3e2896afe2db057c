"""Opponents pass, leave room, look at the grip ahead and recover."""

import math

import pytest

from drivekit import Opponent, Race
from physics import InputError, Snapshot, Vehicle
from physics.lab import Driver
from tests.drivekit.racing.ovals import hits_of, place, racing, ring, stadium, where
from tests.scenes import add_box, flat_world, trace

TRACK = stadium()


def sim_of(opponent):
    return opponent.vehicle.simulation


def y_of(opponent):
    return opponent.vehicle.body.get_y()


def test_skill_sets_the_fraction_of_grip_that_it_corners_with():
    """On a ring, v² / r is the effort times the cornering limit."""
    for skill, effort in ((0, 0.5), (1, 0.88)):
        opponent = racing(ring(40, width=3), skill=skill, speed=14)
        car = opponent.vehicle
        car.esc.enabled = False  # it would take the throttle away before that
        sim_of(opponent).tick(900)
        assert abs(car.body.get_pos().xy.length() - 40) < 1.5
        limit = Driver(car).handling.cornering_limit
        assert car.speed**2 / car.body.get_pos().xy.length() == pytest.approx(effort * limit, 0.1)


def test_it_passes_a_parked_car_without_lifting():
    opponent = racing(TRACK, speed=25)
    sim, car = sim_of(opponent), opponent.vehicle
    place(sim, TRACK, 110)
    hits = hits_of(car)
    assert min(trace(sim, 4.5, lambda: car.speed)) > 24
    assert y_of(opponent) > 115 and not hits


@pytest.mark.parametrize("gap", [5.5, 11])
def test_from_rest_it_gets_around_a_car_just_ahead(gap):
    opponent = racing(TRACK, 20)
    sim = sim_of(opponent)
    parked = place(sim, TRACK, 20 + gap)
    before = parked.body.get_pos()
    sim.tick(1100)
    assert y_of(opponent) > 40 and not opponent.rescues
    assert parked.body.get_pos().almost_equal(before, 0.01)


def test_it_waits_at_a_blocked_road_and_goes_on_when_that_clears():
    narrow = stadium(width=4)
    opponent = racing(narrow, speed=20)
    sim, hits = sim_of(opponent), hits_of(opponent.vehicle)
    parked = place(sim, narrow, 70)
    sim.tick(1900)
    assert 50 < y_of(opponent) < 65 and not (hits or opponent.rescues)
    parked.remove()
    sim.tick(400)
    assert y_of(opponent) > 75


def test_it_stops_behind_a_car_that_brakes_as_hard_as_it_can():
    narrow = stadium(400, width=4)
    opponent = racing(narrow, skill=1, speed=25, preset="coupe")
    sim, hits = sim_of(opponent), hits_of(opponent.vehicle)
    leader = place(sim, narrow, 20, speed=25)
    leader.controls.throttle = 0.25
    sim.tick(400)
    assert leader.body.get_y() - y_of(opponent) < 25
    leader.controls.update(throttle=0, brake=1)
    sim.tick(450)
    assert not hits and leader.body.get_y() - y_of(opponent) > 4.8


def test_it_passes_a_slower_opponent_with_room_between_them():
    circuit = ring(45, 14)
    fast = racing(circuit, skill=1, speed=15, offset=-4)
    sim = sim_of(fast)
    slow = racing(circuit, 14, skill=0, sim=sim, speed=15, offset=-4)
    fast.vehicle.esc.enabled = False
    gaps = trace(sim, 9, lambda: fast.vehicle.body.get_distance(slow.vehicle.body))
    assert where(circuit, fast.vehicle).distance > where(circuit, slow.vehicle).distance + 5
    assert min(gaps) > 2.3  # they are 1.8 m wide


def test_it_leaves_the_inside_to_a_car_that_is_there():
    alone = racing(TRACK, 130, speed=20, offset=1)
    sim_of(alone).tick(250)
    assert alone.vehicle.body.get_x() < -2.5 + 1.8  # where it would touch the other
    opponent = racing(TRACK, 130, speed=20, offset=1)
    beside = place(sim_of(opponent), TRACK, 130, -2.5, speed=20)
    for _ in range(250):
        beside.body.set_y(y_of(opponent))
        beside.body.node().linear_velocity = (0, opponent.vehicle.speed, 0)
        sim_of(opponent).tick()
        assert opponent.vehicle.body.get_x() - beside.body.get_x() > 2.5


def test_it_slows_on_the_asphalt_for_a_bend_that_is_ice():
    sim = flat_world()
    add_box(sim, (100, 70, 0.02), (-30, 225, 0), surface="ice")
    opponent = racing(TRACK, 100, skill=1, sim=sim, speed=25)
    while y_of(opponent) < 204:
        sim.tick(5)
    assert 3 < opponent.vehicle.speed < math.sqrt(0.1 * 1.2 * 9.81 * 36)
    assert max(trace(sim, 6, lambda: abs(where(TRACK, opponent.vehicle).offset))) < 6


def test_it_steers_around_ice_that_covers_half_the_road():
    sim = flat_world()
    add_box(sim, (8, 40, 0.02), (-4, 120, 0), surface="ice")
    opponent = racing(TRACK, sim=sim, speed=20, offset=-3)
    while y_of(opponent) < 115:
        sim.tick(5)
    assert {wheel.wheel_hit.surface for wheel in opponent.vehicle.wheels} == {None}


def test_it_backs_away_from_a_wall_and_drives_around_it():
    sim = flat_world()
    add_box(sim, (4, 1, 2), (-3.5, 25, 1))
    opponent = racing(TRACK, 21, sim=sim, offset=-3)
    sim.tick(1200)
    assert y_of(opponent) > 35 and not opponent.rescues


@pytest.mark.parametrize("mishap", ["roof", "far off", "wrong way"])
def test_it_is_soon_racing_again_after_a_mishap(mishap):
    opponent = racing(
        TRACK, 30, offset=40 * (mishap == "far off"), turn=180 * (mishap == "wrong way")
    )
    car = opponent.vehicle
    if mishap == "roof":
        car.body.set_pos_hpr((0, 30, 1.2), (0, 0, 180))
    sim_of(opponent).tick(1000)
    assert car.speed > 8 and abs(car.heading) < 30 and abs(car.body.get_x()) < 6
    assert opponent.rescues == (mishap != "wrong way")


def test_a_snapshot_replays_it():
    opponent = racing(TRACK, 120, speed=20)
    sim = sim_of(opponent)
    place(sim, TRACK, 170)
    sim.tick(55)
    snapshot = Snapshot(sim)
    sim.tick(200)
    end = opponent.vehicle.body.get_pos()
    snapshot.restore()
    sim.tick(200)
    assert opponent.vehicle.body.get_pos().almost_equal(end, 0.01)


def test_a_mistake_is_named():
    car = place(flat_world(), TRACK, 0)
    with pytest.raises(InputError, match="skill"):
        Opponent(car, TRACK, 70)
    with pytest.raises(InputError, match="circuit must be a Circuit"):
        Opponent(car, TRACK.center_line)


def test_motorcycles_keep_their_front_wheels_down_to_change_lanes_as_they_pull_away():
    sim = flat_world()
    race = Race(sim, TRACK, countdown=0)
    bikes = [Vehicle.spawn(sim, "motorcycle") for _ in range(6)]
    for number, bike in enumerate(bikes):
        race.enter(bike, f"Rider {number}", skill=number / 5)
    offsets = trace(sim, 8, lambda: [where(TRACK, bike).offset for bike in bikes])
    assert abs(offsets).max() < TRACK.width / 2 and min(bike.speed for bike in bikes) > 15
