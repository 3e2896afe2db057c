"""A playback shows the past as it was, and leaves the run alone."""

import tracemalloc

import pytest
from panda3d.core import NodePath

from physics import Gizmos, InputError, Playback, Snapshot, Vehicle
from physics.core.copies import snapshot_bytes
from physics.group import assembly_of
from tests.scenes import add_box, flat_world


def crash():
    sim = flat_world()
    crate = add_box(sim, (1, 1, 1), (0.4, 14, 0.5), mass=40)
    car = Vehicle.spawn(sim, "sedan", speed=15)
    car.controls.update(throttle=0.5, steer=0.01)
    return sim, car, crate, sim.visuals.follow(crate), Playback(sim, seconds=2)


def seen(car, drawn_crate):
    wheel = car.wheels[0]
    nodes = car.visual, drawn_crate, wheel.visual.rotating
    places = (value for node in nodes for value in node.get_net_transform().get_pos())
    return [car.simulation.time, car.group.state.velocity.y, car.engine.rpm, wheel.load, *places]


def test_a_second_of_a_moving_car_takes_less_than_half_of_its_rows():
    sim, car, _, _, playback = crash()
    sim.tick(100)
    size = sum(len(snapshot_bytes(record)) for record in assembly_of(car.group).records)
    tracemalloc.start()
    sim.tick(100)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert playback.latest == pytest.approx(2) and used < 25 * size / 2


def test_it_shows_the_poses_and_readings_of_the_past_and_moves_smoothly_between_them():
    sim, car, _, drawn, playback = crash()
    sim.tick(120)
    sim.advance(0)
    then = seen(car, drawn)
    sim.tick(150)
    assert playback.latest - playback.earliest == pytest.approx(2, abs=0.05)
    with playback.at(1.2):
        sim.advance(0)
        assert seen(car, drawn) == pytest.approx(then, abs=1e-4)
    with playback.at(1.203):
        sim.advance(0)
        assert car.visual.get_y() - then[5] == pytest.approx(0.003 * then[1], rel=0.05)
    sim.advance(0)
    assert car.visual.get_pos() == car.body.get_pos()


def test_a_run_that_is_watched_in_the_middle_of_a_crash_goes_on_bit_for_bit():
    ends = []
    for is_watched in (False, True):
        sim, car, crate, _, playback = crash()
        Gizmos(sim, NodePath("scene"), layers=["forces", "collision"])
        for _ in range(30):
            sim.advance(0.057)
            if is_watched:
                with playback.at(sim.time - 0.31):
                    sim.advance(0)
        ends.append((sim.time, car.get_state().to_bytes(), tuple(crate.get_pos())))
    assert ends[0] == ends[1] and ends[0][2][1] > 16


def test_a_tick_in_the_past_is_refused_and_a_restore_drops_what_came_after():
    sim, car, _, _, playback = crash()
    sim.tick(50)
    moment = Snapshot(sim)
    sim.tick(50)
    state = car.get_state()
    with pytest.raises(InputError, match="cannot tick"), playback.at(0.2):
        sim.tick()
    assert car.get_state() == state
    moment.restore()
    assert playback.latest == pytest.approx(0.5)
