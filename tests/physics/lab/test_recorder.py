import csv
import io
from operator import attrgetter

import numpy as np
import pytest

from physics import InputError, Snapshot, Vehicle
from physics.lab import Recorder
from physics.lab.spreadsheet import csv_header, csv_rows
from tests.scenes import G, reference_car, spawn


def turning(preset="sedan"):
    vehicle = spawn(preset)
    vehicle.controls.update(throttle=0.7, steer=0.4)
    return vehicle, vehicle.simulation


def test_every_wheel_and_engine_channel_is_what_the_attribute_read_at_that_tick():
    car, sim = turning()
    recorder = Recorder(car)
    owners = {"front.left.": car.wheels[0], "rear.right.": car.wheels[3], "engine.": car.engine}
    readers = {
        name: (attrgetter(name.removeprefix(prefix)), owner)
        for name in recorder
        for prefix, owner in owners.items()
        if name.startswith(prefix)
    }
    assert {"front.left.slip_angle", "rear.right.friction_force.x", "engine.rpm"} < set(readers)
    seen = []
    for _ in range(8):
        sim.tick(25)
        seen.append([read(owner) for read, owner in readers.values()])
    assert np.array([recorder[name][24::25] for name in readers]).T.tolist() == seen


def test_body_channels_follow_a_steady_right_turn():
    car, sim = turning()
    car.controls.throttle = 0.15
    sim.tick(1000)
    recorder = Recorder(car, ["speed", "yaw_rate", "lateral_g", "roll", "heading", "x"])

    def side_speed():
        return car.body.node().linear_velocity.dot(car.body.get_quat().get_right())

    before = side_speed()
    sim.tick(10)
    sliding = (side_speed() - before) / 0.1  # the car is still gaining speed
    speed, yaw_rate = recorder["speed"][-1], recorder["yaw_rate"][-1]
    assert speed == pytest.approx(car.speed, rel=0.001) and yaw_rate > 0.1
    assert recorder["lateral_g"][-1] == pytest.approx((speed * yaw_rate + sliding) / G, rel=0.02)
    assert recorder["roll"][-1] == pytest.approx(car.body.get_r(), abs=0.02)
    assert recorder["heading"][-1] == pytest.approx(car.body.get_h(), abs=0.02)
    assert recorder["x"][-1] == pytest.approx(car.body.get_x(), abs=0.002)


def test_substeps_are_recorded_between_the_ticks_and_add_up_to_the_momentum():
    car = reference_car(at=(0, 0, 0.3))
    recorder = Recorder(car.group, "wheel*.load", substeps=True)
    car.run(2.5)
    assert recorder["time"] == pytest.approx(np.arange(1, 1001) / 400)
    impulse = sum(recorder[f"{name}.load"].sum() for name in recorder.wheel_names) / 400
    assert impulse == pytest.approx(1500 * G * 2.5, rel=0.002)


def test_a_ring_keeps_the_newest_samples_however_often_it_is_read():
    car, sim = turning()
    whole, ring = (Recorder(car, "*.slip_ratio", capacity=size) for size in (None, 64))
    for ticks in (1, 10, 60, 3, 200, 1000):
        sim.tick(ticks)
        for name in ("time", "front.left.slip_ratio"):
            assert ring[name].tolist() == whole[name][-64:].tolist()
    assert (ring.sample_count, whole.sample_count) == (64, 1274)


def test_an_acceleration_is_the_same_however_often_it_is_read():
    car, sim = turning()
    often, once = Recorder(car, "lateral_g"), Recorder(car, "lateral_g")
    for ticks in (0, 1, 1, 0, 30, 2000):
        sim.tick(ticks)
        assert len(often["lateral_g"]) == often.sample_count
    assert often["lateral_g"] == pytest.approx(once["lateral_g"], abs=1e-12)


def test_the_newest_samples_are_the_end_of_the_whole_channel():
    car, sim = turning()
    recorder = Recorder(car, ["lateral_g", "engine.rpm"], capacity=50)
    sim.tick(120)
    for name in recorder:
        for count in (1, 7, 50, 80):
            assert recorder.newest(name, count).tolist() == recorder[name][-count:].tolist()


def test_recording_follows_its_vehicle_as_the_tables_grow_and_ends_with_its_removal():
    car, sim = turning()
    recorder = Recorder(car, ["front.left.load"])
    sim.tick(5)
    for place in range(1, 8):
        Vehicle.spawn(sim, "truck", (10 * place, 0, 0))
    sim.tick(5)
    assert recorder["front.left.load"][-1] == car.wheels[0].load
    car.remove()
    sim.tick(5)
    assert recorder.sample_count == 10


def test_a_rewind_drops_what_came_after():
    car, sim = turning()
    recorder = Recorder(car, ["engine.rpm"], capacity=100)
    sim.tick(80)
    snapshot = Snapshot(sim)
    sim.tick(40)
    assert len(recorder["engine.rpm"]) == 100
    snapshot.restore()
    car.controls.throttle = 0.0
    sim.tick(10)
    assert recorder["time"] == pytest.approx(np.arange(21, 91) / 100)
    assert recorder["engine.rpm"][-1] == car.engine.rpm


def test_a_trailer_has_channels_of_its_own():
    semi, sim = turning("semi")
    recorder = Recorder(semi, ["trailer.rear.left.load", "hitch.angle"])
    sim.tick(20)
    assert recorder["trailer.rear.left.load"][-1] == semi.trailer.wheels[4].load


def test_a_misspelled_channel_gets_the_nearest():
    with pytest.raises(InputError, match=r"'front\.left\.load'"):
        Recorder(spawn("sedan"), ["front_left.load"])


def test_csv_has_units_in_the_header_and_a_row_for_each_sample():
    car, sim = turning()
    recorder = Recorder(car, ["speed", "roll", "engine.torque", "gearbox.gear"])
    assert recorder.to_csv().count("\n") == 1
    sim.tick(30)
    header, *rows = csv.reader(io.StringIO(recorder.to_csv()))
    assert header == [
        "time (s)",
        "speed (m/s)",
        "roll (deg)",
        "engine.torque (N m)",
        "gearbox.gear",
    ]
    assert pytest.approx(np.array(list(recorder.values())), rel=1e-8) == np.array(rows, float).T


def test_a_name_that_looks_like_a_formula_stays_text_in_a_spreadsheet():
    text = csv_header(['=A1,"x".load'], {}) + csv_rows([np.array([-1.5])], ["@b", -2])
    assert list(csv.reader(io.StringIO(text))) == [['\'=A1,"x".load'], ["'@b", "-2", "-1.5"]]


@pytest.mark.parametrize("capacity", [None, 700, 1024, 1500])
def test_a_long_recording_is_whole_however_often_it_is_read(capacity):
    car = spawn("sedan")
    sim, speeds = car.simulation, []
    car.controls.throttle = 0.3
    watched, unwatched = (
        Recorder(car, ["engine.rpm", "vertical_g"], capacity=capacity) for _ in "ab"
    )
    sim.after_tick.add(lambda: speeds.append(car.engine.rpm))
    for ticks in (1, 690, 333, 1, 1100, 977):
        sim.tick(ticks)
        assert watched.newest("engine.rpm", 800).tolist() == speeds[-min(800, capacity or 800) :]
        jolts = watched["vertical_g"]
    kept = speeds[-(capacity or 0) :]
    assert unwatched["engine.rpm"].tolist() == kept
    assert unwatched["time"] == pytest.approx(sim.time - sim.dt * np.arange(len(kept))[::-1])
    assert np.array_equal(jolts[1:], unwatched["vertical_g"][1:])
