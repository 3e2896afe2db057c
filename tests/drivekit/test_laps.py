"""Lap times on a circle, where the right time is the length over the speed."""

import math

import numpy as np
import pytest

from drivekit.hud.lap_board import lap_time
from drivekit.laps import LapTimer
from drivekit.level.circuit import Circuit
from physics import Simulation, Snapshot

RADIUS, SPEED = 100.0, 23.0


@pytest.fixture
def timer():
    angles = np.linspace(0, math.tau, 200, endpoint=False)
    return LapTimer(Circuit(RADIUS * np.c_[np.cos(angles), np.sin(angles), 0 * angles], 10))


def drive(timer, turns, radius=lambda angle: RADIUS, direction=1, first_tick=0):
    for tick in range(first_tick, round(turns * math.tau * RADIUS / SPEED * 100)):
        angle = direction * (tick / 100 * SPEED / RADIUS - 0.1)
        timer.track(radius(angle) * math.cos(angle), radius(angle) * math.sin(angle), tick / 100)


def test_a_lap_is_timed_from_line_to_line_finer_than_a_tick(timer):
    drive(timer, 2.1)
    assert timer.laps == pytest.approx([math.tau * RADIUS / SPEED] * 2, abs=1e-4)


def test_a_cut_across_the_infield_is_no_lap(timer):
    drive(timer, 1.1, radius=lambda angle: 40 if 2 < angle < 4 else RADIUS)
    assert timer.laps == []


def test_the_wrong_way_is_no_lap(timer):
    drive(timer, 2.1, direction=-1)
    assert timer.laps == []


def test_a_snapshot_takes_back_later_laps_and_goes_on_with_its_own(timer):
    sim = Simulation()
    sim.participants.add(timer)
    drive(timer, 1.5)
    snapshot, running = Snapshot(sim), timer.running
    for _ in range(2):
        drive(timer, 3.1, first_tick=round(1.5 * math.tau * RADIUS / SPEED * 100))
        assert timer.laps == pytest.approx([math.tau * RADIUS / SPEED] * 3, abs=1e-4)
        snapshot.restore()
        assert len(timer.laps) == 1 and timer.running == running


def test_a_rewind_that_does_not_restore_it_ends_the_lap(timer):
    drive(timer, 0.5)
    timer.track(0, RADIUS, 1.0)
    assert timer.running is None


def test_a_time_that_rounds_up_carries_into_the_minutes():
    assert [lap_time(time) for time in (59.996, 83.254)] == ["1:00.00", "1:23.25"]
