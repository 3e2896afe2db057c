"""Exact snapshots in a world like a game's: crashes, ghosts, characters, drivers and callbacks."""

import gc
import json
import math
import random
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from panda3d.bullet import (
    BulletBoxShape,
    BulletCapsuleShape,
    BulletCharacterControllerNode,
    BulletGhostNode,
    BulletVehicle,
)
from panda3d.core import NodePath, PythonCallbackObject, Vec3

from physics import InputError, Rewind, Snapshot, Vehicle
from physics.lab import Autopilot
from tests.scenes import add_box, flat_world, motion, spawn

RADIUS = 20.0  # m, of the track
ENTRANTS = ["sedan", "coupe", "rally", "offroader", "truck", "sedan"]
ODD_ENTRANTS = ["semi", "tank", "motorcycle", "truck", "coupe", "motorcycle"]
GHOSTS_PARENTS = []  # Panda3D deadlocks if a world that is freed is the last owner of one


def on_track(angle, z=0.0, radius=RADIUS):
    return radius * math.cos(angle), radius * math.sin(angle), z


TRACK = [on_track(angle) for angle in np.linspace(0, math.tau, 48, endpoint=False)]


def add_ghost(sim, position, size=3.0, parent=None):
    ghost = NodePath(BulletGhostNode("ghost"))
    ghost.node().add_shape(BulletBoxShape(Vec3(size / 2)))
    if parent:
        ghost.reparent_to(parent)
        GHOSTS_PARENTS.append(parent)
    ghost.set_pos(position)
    sim.world.attach(ghost.node())
    return ghost


def add_character(sim, position):
    character = NodePath(BulletCharacterControllerNode(BulletCapsuleShape(0.3, 1.2), 0.4))
    character.set_pos(position)
    sim.world.attach(character.node())
    return character


class Race:
    """Six autopilots, half of them going the wrong way, among crates and ghosts."""

    def __init__(self, seed=0, entrants=ENTRANTS):
        self.sim = sim = flat_world()
        chance, self.cars, self.pilots = random.Random(seed), [], []
        for index, preset in enumerate(entrants):
            angle, way = math.tau * index / len(entrants), (-1) ** index
            heading = math.degrees(angle) + 90 - 90 * way
            self.cars.append(Vehicle.spawn(sim, preset, on_track(angle), heading, speed=8))
            self.pilots.append(Autopilot(self.cars[-1], TRACK[::way]))
        self.bodies = [unit.body for car in self.cars for unit in car.train]
        for index in range(len(entrants)):
            for _ in range(2):
                angle = math.tau * (index + chance.uniform(0.35, 0.65)) / len(entrants)
                radius = RADIUS + chance.uniform(-1.5, 1.5)
                for level in range(2):
                    place = on_track(angle, 0.3 + 0.6 * level, radius)
                    self.bodies.append(add_box(sim, (0.6, 0.6, 0.6), place, mass=15))
        self.ghosts = [add_ghost(sim, on_track(angle + 0.5, 1.6)) for angle in range(6)]
        self.ghosts.append(add_ghost(sim, (700, 0, 2)))
        self.ghosts.append(add_ghost(sim, (0, 3, 1), parent=self.cars[0].body))
        for pilot in self.pilots:
            sim.before_tick.add(pilot.step)
        self.crashes, self.impacts = set(), []
        for car in self.cars:
            car.on_collision.add(self.impacts.append)

    def add_hazards(self):
        """Walls, a turning beam, and parked cars: asleep, on a roof, and pressed against a wall."""
        sim = self.sim
        for angle in np.linspace(0, math.tau, 16, endpoint=False):
            add_box(
                sim, (1, 10, 2), on_track(angle, 1, RADIUS + 5), hpr=(math.degrees(angle), 0, 0)
            )
        beam = add_box(sim, (5, 0.3, 0.5), on_track(2.6, 0.5, RADIUS - 3), kinematic=True)
        beam.node().deactivation_enabled = False
        sim.before_tick.add(lambda: beam.set_h(60 * sim.time))
        parked, overturned = (Vehicle.spawn(sim, "sedan", on_track(angle)) for angle in (0.5, 4.7))
        parked.controls.handbrake = 1
        overturned.body.set_pos_hpr(on_track(4.7, 1.0), (0, 0, 180))
        pressed = Vehicle.spawn(sim, "sedan", (RADIUS + 8, 0, 0), heading=90)
        pressed.controls.throttle = 0.3
        self.bodies += [parked.body, overturned.body, pressed.body]
        return self

    def run(self, ticks):
        """All that happened, tick by tick."""
        log = []
        for _ in range(ticks):
            overlaps = [list(ghost.node().overlapping_nodes) for ghost in self.ghosts]
            self.sim.tick()
            driving = [(pilot.distance, pilot.vehicle.controls.steer) for pilot in self.pilots]
            log.append((overlaps, driving, list(map(motion, self.bodies)), self.impacts.copy()))
            self.crashes |= {each.body for each in self.impacts if self.sim.group_of(each.body)}
            self.impacts.clear()
        return log


def first_difference(log, other):
    return next((tick for tick, (a, b) in enumerate(zip(log, other, strict=True)) if a != b), None)


@pytest.mark.parametrize(("seed", "entrants"), [(0, ENTRANTS), (1, ODD_ENTRANTS)])
def test_a_race_with_crashes_replays_bit_for_bit_from_every_snapshot(seed, entrants):
    race, runs = Race(seed, entrants).add_hazards(), []
    for _ in range(8):
        runs.append((Snapshot(race.sim, exact=True), race.run(83)))
    assert len(race.crashes) >= 4  # cars that were hit
    for snapshot, log in random.Random(seed).sample(runs, len(runs)):
        assert snapshot.is_exact
        snapshot.restore()
        assert first_difference(race.run(83), log) is None


@pytest.mark.parametrize("has_rewind", [False, True])
def test_a_replay_stays_exact_past_later_snapshots(has_rewind):
    race, snapshots, log = Race(), [], []
    if has_rewind:
        Rewind(race.sim)
    race.run(60)
    for _ in range(4):
        snapshots.append(Snapshot(race.sim, exact=True))
        log += race.run(50)
    first = snapshots[0]
    del snapshots
    for _ in range(2):
        first.restore()
        assert first_difference(race.run(200), log) is None


def replays(sim, bodies, ticks):
    """Whether a run from an exact snapshot goes the same way a second time."""

    def run():
        return [sim.tick() or list(map(motion, bodies)) for _ in range(ticks)]

    snapshot, log = Snapshot(sim, exact=True), run()
    snapshot.restore()
    return snapshot.is_exact and first_difference(run(), log) is None


def test_a_car_that_rests_against_a_wall_replays_and_falls_asleep():
    car = spawn("sedan", slope=5, heading=180)
    sim, _ = car.simulation, add_box(car.simulation, (9, 1, 4), (0, -3, 0))
    car.controls.neutral = True
    Rewind(sim)
    while not car.contacts:
        sim.tick()
    assert replays(sim, [car.body], 150)
    car.controls.handbrake = 1
    sim.tick(500)
    assert car.group.is_asleep and car.body.get_y() > -1


def test_a_restore_wakes_no_sleeper_that_the_first_run_left_asleep():
    car = spawn("sedan")
    sim, crate = car.simulation, add_box(car.simulation, (1, 1, 0.1), (0, 0, 0.05), mass=5)
    sim.tick(500)
    add_box(sim, (1, 1, 1), (50, 0, 0))
    assert replays(sim, [car.body, crate], 5) and car.group.is_asleep


def test_a_sleeper_whose_ground_was_just_taken_away_falls_in_the_replay_too():
    sim = flat_world()
    slab = add_box(sim, (4, 6, 0.5), (0, 0, 0.25))
    car = Vehicle.spawn(sim, "sedan", (0, 0, 0.5))
    sim.tick(600)
    assert car.group.is_asleep
    height = car.body.get_z()
    slab.set_x(20)
    assert replays(sim, [car.body], 50) and car.body.get_z() < height - 0.4


def test_a_deck_that_was_moved_just_before_the_snapshot_replays():
    sim = flat_world()
    deck = add_box(sim, (9, 30, 0.2), (0, 0, 1), kinematic=True)
    car = Vehicle.spawn(sim, "sedan", (0, 0, 1.1))
    car.controls.brake = 1
    sim.after_tick.add(lambda: deck.set_y(sim.time**2))
    sim.tick(50)
    assert replays(sim, [car.body], 50) and car.speed == pytest.approx(2, abs=0.2)


def test_a_race_replays_after_resets_and_a_lost_trailer():
    race = Race(entrants=ODD_ENTRANTS)
    race.run(70)
    snapshot, log = Snapshot(race.sim, exact=True), race.run(100)
    race.cars[0].detach_trailer()
    for index, car in enumerate(race.cars):
        car.reset((100 + 20 * index, 0, 0))
    race.run(20)
    snapshot.restore()
    assert first_difference(race.run(100), log) is None


def test_a_rewound_race_goes_the_same_way():
    race = Race()
    rewind = Rewind(race.sim)
    log = race.run(300)
    rewind.go_back(2.4)
    rewind.resume()
    assert first_difference(race.run(250), log[50:]) is None


def test_a_body_that_was_attached_again_since_keeps_its_place_in_the_order():
    race = Race()
    race.run(70)
    snapshot, log = Snapshot(race.sim, exact=True), race.run(100)
    for body in race.bodies[6::2]:
        race.sim.world.remove(body.node())
        race.sim.world.attach(body.node())
    snapshot.restore()
    assert first_difference(race.run(100), log) is None


@pytest.mark.parametrize("is_pretick", [False, True])
def test_snapshots_call_none_of_the_users_callbacks_and_keep_them(is_pretick):
    race, steps, contacts = Race(), [], []
    world = race.sim.world
    for body in race.bodies:
        body.node().notify_collisions(True)
    world.set_tick_callback(PythonCallbackObject(lambda _: steps.append(1)), is_pretick)
    world.set_contact_added_callback(PythonCallbackObject(lambda _: contacts.append(1)))
    try:
        snapshot = Snapshot(race.sim, exact=True)
        assert not steps and not contacts
        race.run(10)
        touched = len(contacts)
        snapshot.restore()
        assert (len(steps), len(contacts)) == (10, touched)
        race.run(10)
        assert (len(steps), len(contacts)) == (20, 2 * touched) and touched
    finally:
        world.clear_contact_added_callback()  # which all worlds share


def run_with_setting(setting, program):
    """Panda3D reads its Bullet settings once, so each needs a process."""
    start = f"from panda3d.core import *; load_prc_file_data('', {setting!r})\n"
    start += "import json; from physics import *; from tests.scenes import *\n"
    root = Path(__file__).parents[2]
    return json.loads(subprocess.check_output([sys.executable, "-c", start + program], cwd=root))


ASK_THE_FILTER = """
sim, asked = flat_world(), []
def collide(pair):
    asked.append(1)
    pair.set_collide(True)
sim.world.set_filter_callback(PythonCallbackObject(collide))
crate = add_box(sim, (1, 1, 1), (0, 0, 0.5), mass=10)
sim.tick(10)
asked.clear()
snapshot = Snapshot(sim, exact=True)
snapshot.restore()
calls = len(asked)
sim.tick(100)
print(json.dumps([snapshot.is_exact, calls, round(crate.get_z(), 2)]))
"""


def test_snapshots_do_not_ask_the_users_filter_about_rigid_bodies():
    assert run_with_setting("bullet-filter-algorithm callback", ASK_THE_FILTER) == [True, 0, 0.5]


def test_another_broadphase_is_left_alone_and_said_to_be_inexact():
    program = "s = Snapshot(Simulation(), exact=True); s.restore(); print(json.dumps(s.is_exact))"
    assert run_with_setting("bullet-broadphase-algorithm sap", program) is False


def test_ghosts_report_their_overlaps_at_once_after_a_snapshot_and_a_restore():
    car = spawn("sedan")
    sim, chassis = car.simulation, car.body.node()
    start, finish = add_ghost(sim, (0, 0, 2)), add_ghost(sim, (0, 20, 2))

    def inside():
        return [chassis in ghost.node().overlapping_nodes for ghost in (start, finish)]

    sim.tick(10)
    snapshot = Snapshot(sim, exact=True)
    assert snapshot.is_exact and inside() == [True, False]
    car.reset((0, 20, 0))
    start.set_x(100)
    sim.tick(30)
    assert inside() == [False, True]
    snapshot.restore()
    assert inside() == [True, False]
    sim.tick()
    assert inside() == [True, False]


def test_a_character_that_walks_through_crates_replays():
    sim = flat_world()
    walker = add_character(sim, (0, 0, 1))
    crates = [add_box(sim, (1, 1, 1), (0.3 * y - 0.5, 2 + 1.2 * y, 0.5), mass=5) for y in range(4)]
    walker.set_h(5)
    walker.node().set_linear_movement((0, 2, 0), True)
    sim.tick(50)
    assert replays(sim, crates, 300) and crates[0].get_y() != pytest.approx(2, abs=0.01)
    assert walker.get_y() > 2


def test_a_snapshot_of_a_falling_character_is_not_exact():
    sim = flat_world()
    add_character(sim, (0, 0, 10))
    sim.tick(10)
    assert not Snapshot(sim, exact=True).is_exact


def test_a_snapshot_with_bullets_own_vehicle_is_not_exact():
    sim = flat_world()
    sim.world.attach(BulletVehicle(sim.world, add_box(sim, (2, 3, 1), (0, 0, 1), mass=800).node()))
    assert not Snapshot(sim, exact=True).is_exact


def test_a_force_that_waits_for_the_next_tick_is_restored():
    sim = flat_world()
    crate = add_box(sim, (1, 1, 1), (0, 0, 5), mass=10).node()
    crate.apply_central_force((1000, 0, 0))
    snapshot = Snapshot(sim, exact=True)
    for _ in range(2):
        sim.tick()
        assert crate.linear_velocity.x == pytest.approx(1000 / 10 * sim.dt)
        crate.apply_central_force((500, 0, 0))
        snapshot.restore()


def test_a_restored_autopilot_keeps_its_present_effort():
    race = Race(entrants=["coupe"])
    (pilot,), _ = race.pilots, race.run(20)
    snapshot, distance = Snapshot(race.sim), pilot.distance
    race.run(100)
    pilot.effort = 0.3
    snapshot.restore()
    assert (pilot.distance, pilot.effort) == (distance, 0.3)


class Score:
    points = 0

    def save(self):
        return self.points

    def restore(self, saved):
        self.points = saved


def test_participants_are_restored_before_listeners_hear_of_it():
    sim, heard = flat_world(), []
    kept, left, late = Score(), Score(), Score()
    sim.participants.add(kept)
    sim.participants.add(left)
    snapshot = Snapshot(sim)
    sim.participants.remove(left)
    sim.participants.add(late)
    kept.points = left.points = late.points = 5
    sim.on_restore.add(lambda: heard.extend(each.points for each in (kept, left, late)))
    snapshot.restore()
    assert heard == [0, 5, 5]


def test_a_snapshot_keeps_no_autopilot_alive():
    car = spawn("sedan")
    pilot = Autopilot(car, TRACK)
    snapshot, reference = Snapshot(car.simulation), weakref.ref(pilot)
    del pilot
    gc.collect()
    snapshot.restore()
    assert reference() is None


class Slotted:
    __slots__ = ()
    save = restore = print


@pytest.mark.parametrize(("thing", "message"), [(3, "save and restore"), (Slotted(), "weakly")])
def test_what_cannot_take_part_is_refused(thing, message):
    with pytest.raises(InputError, match=message):
        flat_world().participants.add(thing)
