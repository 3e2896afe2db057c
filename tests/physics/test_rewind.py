"""Going back in time, and on again."""

import gc

import numpy as np
import pytest
from pytest import approx

from game.level.proving_ground import build_proving_ground
from physics import InputError, Rewind, Simulation, Snapshot, Vehicle
from tests.scenes import add_box, flat_world, spawn


def playground(prop, distance, speed, preset="sedan"):
    """A vehicle `distance` before some props of the proving ground, which it drives at."""
    sim = Simulation()
    level = build_proving_ground(sim.world)
    x, y, _ = np.mean([p.body.get_pos() for p in level.props if p.body.name == prop], axis=0)
    car = Vehicle.spawn(sim, preset, (x, y - distance, 3))

    def before_tick():
        level.move(sim.time + sim.dt)
        car.controls.throttle = min(max(0.5 * (speed - car.speed), 0), 1)

    sim.before_tick.add(before_tick)
    return sim, [car.body, *(p.body for p in level.props)]


def places(bodies):
    return np.array([body.get_pos() for body in bodies])


def attitudes(bodies):
    return np.array([body.get_quat().get_forward() for body in bodies])


@pytest.mark.parametrize(
    ("prop", "distance", "speed"),
    [
        ("crate", 7, 2),
        ("crate", 7, 9),
        ("seesaw", 10, 3),
        ("turntable", 9, 1.5),
        ("platform", 0, 0),
    ],
)
def test_five_seconds_replay_bit_for_bit(prop, distance, speed):
    sim, bodies = playground(prop, distance, speed)
    rewind, first_run = Rewind(sim), {}
    for _ in range(10):
        first_run[sim.tick_count] = places(bodies), attitudes(bodies)
        sim.tick(100)
    first_run[sim.tick_count] = places(bodies), attitudes(bodies)
    assert np.abs(first_run[1000][1] - first_run[100][1])[1:].max() > 0.1  # props have turned
    for end in (1000, 900, 800, 700, 600, 500):
        rewind.go_back(sim.time - (end / 100 - 5))
        rewind.resume()
        sim.tick(500)
        assert sim.tick_count == end
        assert np.array_equal((places(bodies), attitudes(bodies)), first_run[end])


def test_tracks_among_crates_replay_although_the_ground_has_been_sorted_anew():
    sim, bodies = playground("crate", 7, 8, "tank")
    rewind = Rewind(sim)
    sim.tick(500)
    first_run = places(bodies)
    sim.runtime.mirror.sort()  # as happens by itself once bodies have traveled far
    rewind.go_back(30)
    rewind.resume()
    sim.tick(500)
    assert np.array_equal(places(bodies), first_run)


@pytest.mark.parametrize("preset", ["coupe", "semi"])
def test_a_crash_replays_from_its_very_start_however_long_ago(preset):
    sim, bodies = playground("crate", 9, 8, preset)
    rewind = Rewind(sim)
    sim.tick(500)
    first_run = places(bodies)
    for later in (37, 850):
        sim.tick(later)
        rewind.go_back(30)
        rewind.resume()
        sim.tick(500)
        assert np.array_equal(places(bodies), first_run)


def test_going_back_shows_the_same_path_without_a_jump():
    car = spawn("sedan")
    sim, rewind, path = car.simulation, Rewind(car.simulation), {}
    car.controls.update(throttle=1, steer=0.1)
    for _ in range(400):
        sim.tick()
        path[sim.tick_count] = car.body.get_pos(), car.wheels[2].angular_position
    for tick in range(399, 100, -1):
        rewind.go_back(0.01)
        position, spin = path[tick]
        # A chord of 0.05 s strays by a t² / 8 from the path: 3 mm at 1 g.
        assert (car.body.get_pos() - position).length() < 0.004
        assert (car.wheels[2].angular_position - spin + 180) % 360 == approx(180, abs=2)


def test_a_reset_is_not_slid_through():
    car = spawn("sedan")
    rewind = Rewind(car.simulation)
    car.simulation.tick(22)
    car.reset((100, 0, 0))
    car.simulation.tick(20)
    for _ in range(40):
        rewind.go_back(0.01)
        assert round(car.body.get_x()) in (0, 100)


def test_it_keeps_the_last_seconds_and_no_more():
    sim = flat_world()
    rewind = Rewind(sim, seconds=3)
    sim.tick(1000)
    rewind.go_back(100)
    rewind.resume()
    assert sim.time == approx(7)


def test_a_sleeper_falls_asleep_as_usual_and_wakes_after_a_rewind():
    car = spawn("sedan")
    sim, rewind = car.simulation, Rewind(car.simulation)
    sim.tick(600)
    assert car.group.is_asleep
    rewind.go_back(1)
    rewind.resume()
    car.controls.throttle = 1
    sim.tick(200)
    assert car.speed > 3


def test_a_trailer_on_its_legs_still_comes_to_rest():
    trailer = spawn("utility_trailer", slope=5)
    trailer.controls.handbrake = 1
    Rewind(trailer.simulation)
    trailer.simulation.tick(500)
    start = trailer.body.get_pos()
    trailer.simulation.tick(1000)
    assert (trailer.body.get_pos() - start).length() < 1e-3


def test_a_platform_does_not_fling_its_load_after_a_rewind():
    sim = flat_world()
    deck = add_box(sim, (6, 6, 0.2), (0, 0, 1))
    deck.node().kinematic = True
    deck.node().set_deactivation_enabled(False)
    crate = add_box(sim, (1, 1, 1), (0, 0, 1.6), mass=20)
    sim.before_tick.add(lambda: deck.set_z(1 + 0.5 * (sim.time + sim.dt)))
    sim.tick(100)
    snapshot = Snapshot(sim)
    sim.tick(300)
    snapshot.restore()
    for _ in range(20):
        sim.tick()
        assert crate.node().linear_velocity.z == approx(0.5, abs=0.1)


def test_an_exact_snapshot_leaves_the_world_as_it_was_set_up():
    sim = flat_world()
    balloon = add_box(sim, (1, 1, 1), (0, 0, 5), mass=1).node()
    balloon.gravity = (0, 0, 1)
    bodies = sim.world.get_rigid_bodies()
    assert Snapshot(sim, exact=True).is_exact
    assert sim.world.get_rigid_bodies() == bodies and balloon.gravity == (0, 0, 1)


def test_vehicles_may_come_and_go_between():
    first = spawn("sedan")
    sim, rewind = first.simulation, Rewind(first.simulation)
    sim.tick(120)
    first.remove()
    second = Vehicle.spawn(sim, "tank", (20, 0, 0))
    sim.tick(120)
    rewind.go_back(2)
    rewind.resume()
    sim.tick(100)
    assert first.is_removed and second.body.get_x() == approx(20, abs=0.01)
    assert all(wheel.is_grounded for wheel in second.wheels)


def test_a_snapshot_in_a_substep_is_refused():
    car = spawn("sedan")
    car.group.substep_callback = lambda _: Snapshot(car.simulation)
    with pytest.raises(InputError, match="between ticks"):
        car.simulation.tick()


@pytest.mark.parametrize("is_collecting", [False, True])
def test_recording_leaves_the_garbage_collector_as_it_was(is_collecting):
    sim = flat_world()
    Rewind(sim)
    gc.enable() if is_collecting else gc.disable()
    try:
        sim.tick(120)
        assert gc.isenabled() is is_collecting
    finally:
        gc.enable()
