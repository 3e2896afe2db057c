"""`replay`, and the CSV files that it and `ride` read."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from physics import InputError
from physics.lab import run
from physics.lab.maneuvers.replay import read_log
from physics.lab.roads import read_road

UNITS = {"speed": "m/s", "engine.rpm": "rpm"}
CLEAN = "time,throttle,speed,engine.rpm\n0,0.25,10,1000\n0.5,0.5,12.5,2000.5\n"


def replay(tmp_path, text, vehicle="sedan", **parameters):
    (tmp_path / "log.csv").write_text(text, "utf-8", newline="")
    return run("replay", vehicle, parameters={"file": tmp_path / "log.csv", **parameters})


def read(tmp_path, text):
    (tmp_path / "log.csv").write_text(text, "utf-8", newline="")
    log = read_log(str(tmp_path / "log.csv"), UNITS, [])
    return {name: np.ravel(each).tolist() for name, each in (log.controls | log.channels).items()}


def test_a_runs_own_file_replays_as_that_run_and_shows_how_another_car_differs(tmp_path):
    text = run("step-steer", "sedan").to_csv()
    same = replay(tmp_path, text, channels="yaw_rate, x, front.left.load").figures
    assert same["yaw_rate_error"] < 1e-3 and same["x_error"] < 0.02
    assert same["front.left.load_error"] < 10
    other = replay(tmp_path, text, "coupe")
    gap = other.channels["yaw_rate"] - other.channels["logged.yaw_rate"]
    assert other.figures["yaw_rate_error"] == approx(np.sqrt(np.mean(gap**2))) and gap[-1] > 0.01


def test_pedals_are_interpolated_and_switches_are_held(tmp_path):
    result = replay(tmp_path, "time,throttle,reverse,driver\n5,0,TRUE,Al\n7,1,TRUE,Al\n8,1,0,Al\n")
    assert result.channels["controls.throttle"][[50, 100, 300]] == approx([0.25, 0.5, 1])
    assert result.channels["speed"][290] < -2 and "driver" in result.notes[0]


def test_without_pedals_the_driver_follows_the_logged_speed(tmp_path):
    text = "t,Handwheel angle (deg),Speed (km/h)\n0,0,36\n1,,39.6\n4,20,50.4\n"
    result = replay(tmp_path, text)
    assert result.figures["speed_error"] < 0.2 and result.channels["yaw_rate"][-1] > 0.05


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n") + ",,,,,\n\n",
        "Lap 3, Tuesday\n\nTime,12.5\n" + CLEAN,
        "sep=;\ntime;throttle;speed;engine.rpm\n0;0,25;10;1.000\n0,5;0,5;12,5;2.000,5\n",
        CLEAN.replace(",", "\t").replace("1000", "1\u00a0000"),
        'time,throttle,speed,engine.rpm\n0,25%,10,"1,000"\n5E-1,50 %,12.5,"2,000.5"\n',
        " TIME (ms), Throttle [%], Speed (km/h), Engine.RPM\n0, 25, 36, 1000\n500, 50, 45, 2000.5",
        "time,controls.throttle,speed,engine.rpm\nms,-,km/h,rpm\n0,.25,36,1000\n500,.5,45,2000.5\n",
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_reads_as_the_clean_one(tmp_path, text):
    found, clean = read(tmp_path, text), read(tmp_path, CLEAN)
    assert clean["speed"] == [0, 0.5, 10, 12.5] and list(found) == list(clean)
    assert all(found[name] == approx(clean[name]) for name in clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header row that names 'time'"),
        ("time,speed\n0,1\n1,2\n", "no column of controls"),
        ("time,throttle\n0,0\n", "two or more rows"),
        ("time,throttle\n0,0\n1,50\n", r"line 3: throttle '50' must be from 0 to 1.*\(%\)"),
        ("time,throttle\n0,0\n1,#N/A\n", "line 3: throttle '#N/A' is not a number"),
        ("time,throttle\n1,0\n1,1\n", "line 3: time '1' must be more"),
        ("time,throttle\n0,0\n1,0,5\n", "line 3: the header has 2 cells"),
        ("time,throttle\n0,0\n90000,1\n", r"time \(ms\)"),
        ("time,gear\n0,1\n1,1.5\n", "and whole"),
        ("time,brake,brake\n0,0,0\n1,1,1\n", "two columns are named brake"),
        ("time,brake,speed\n0,0,\n1,1,\n", "speed is empty"),
        ("time,steer (deg)\n0,0\n1,1\n", "steer cannot be in 'deg'"),
        ("time;brake\n0;0\n1.250;1\n", "decimals or thousands"),
        ("time;brake\n0;0,5\n1.5;1\n", "line 2: brake '0,5' has another decimal mark"),
    ],
)
def test_a_file_that_cannot_be_trusted_gets_a_message_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


PIECES = st.sampled_from(
    [*",;\t\n\r\"'.%-e()[] \x00", "0", "7", "1e999", "1e-320", "1,000", "true", "nan", "(mm)", "z"]
)


@pytest.mark.parametrize("start", [CLEAN, "x,z\n0,0\n10,0.01\n20.5,0\n"])
@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(edits=st.lists(st.tuples(st.integers(0, 70), st.integers(0, 3), PIECES), max_size=4))
def test_any_damaged_file_gives_finite_numbers_or_an_input_error(tmp_path_factory, start, edits):
    text, file = start, tmp_path_factory.getbasetemp() / "fuzzed.csv"
    for place, count, piece in edits:
        text = text[: place % len(start)] + piece + text[place % len(start) + count :]
    file.write_text(text, "utf-8", newline="")
    with suppress(InputError):
        assert np.isfinite(read_road(str(file))).all()
    with suppress(InputError):
        log = read_log(str(file), UNITS, [])
        assert all(np.isfinite(each).all() for each in (log.controls | log.channels).values())
