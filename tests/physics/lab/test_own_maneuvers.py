"""Maneuvers that users write, and sweeps on executors."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated

import numpy as np
import pytest
from pytest import approx

from physics import InputError
from physics.lab import Findings, ManeuverError, Plan, Site, Within, over_time, run, sweep
from tests.lab_car import lab_car
from tests.scenes import MASS, WHEEL_MASS, G


def roll_back(bench, slope: Annotated[float, Within(0, 30, "°")] = 5.0):
    def script(rig):
        if not slope:
            raise ManeuverError("it is on the level.")
        rig.controls.neutral = True
        yield from rig.wait(1)
        speeds = rig.record()
        yield from rig.wait(1)
        return {"gain": (speeds["speed"][0] - speeds["speed"][-1], "m/s")}

    return Plan(Site(slope=slope), script)


def returning(findings):
    def script(rig):
        yield
        return findings

    return script


def test_a_held_pass_lasts_its_ticks_and_the_loop_its_seconds():
    def coast(rig):
        passes = []
        for time in rig.during(0.1, hold=4):
            passes.append((time, rig.simulation.time))
            yield
        assert passes == [approx((time, time)) for time in (0, 0.04, 0.08, 0.09)]
        for _ in rig.during(1, hold=4):
            break
        yield

    assert run(coast, "sedan").simulated_time == approx(0.11)


def test_a_function_that_only_works_the_controls_gets_channels_and_charts():
    def pull_away(rig, throttle=0.5):
        rig.controls.throttle = throttle
        yield from rig.wait(1)

    result = run(pull_away, "sedan", parameters={"throttle": 1})
    assert (result.maneuver, result.figures, result.parameters) == (
        "pull-away",
        {},
        {"throttle": 1},
    )
    assert len(result.channels["speed"]) == 101 and result.channels["speed"][-1] > 1
    assert "Speed" in [chart.y_label for chart in result.charts]
    same = run(partial(pull_away, throttle=1), "sedan")
    assert (same.channels["speed"] == result.channels["speed"]).all()


def test_figures_become_plain_values():
    given = {"a": np.float32(0.5), "b": (np.int64(2), "m"), "c": np.True_, "d": None, "e": "word"}
    figures = run(returning(given), "sedan").figures
    assert [(type(v), v) for v in figures.values()] == [
        (type(v), v) for v in (0.5, 2, True, None, "word")
    ]


@pytest.mark.parametrize(
    ("maneuver", "parameters", "message"),
    [
        (lambda rig: None, {}, "yield once a tick"),
        (lambda bench: None, {}, "must be a Plan"),
        (roll_back, {"slop": 1}, "Did you mean 'slope'"),
        (roll_back, {"slope": 45}, "from 0 to 30 °"),
        (roll_back, ["slope"], "must be a Mapping"),
        ("slalom", {"cones": 4.5}, "whole number"),
        ("step-steer", {"steer": 0.1, "lateral_g": 0.2}, "not both"),
        (returning(3.0), {}, "must be a Mapping"),
        (returning({"a": np.zeros(3)}), {}, "one number"),
        (returning({"speed": (1.0, "mph")}), {}, "another unit"),
        (returning(Findings([], [over_time("", "sped")])), {}, "Did you mean 'speed'"),
        (returning(Findings([], channels={"a": ([1], "")})), {}, "needs 2 samples"),
    ],
)
def test_a_mistake_in_a_maneuver_or_its_parameters_is_named(maneuver, parameters, message):
    with pytest.raises(InputError, match=message):
        run(maneuver, "sedan", parameters=parameters)


def forgets(rig):
    rig.launch(20)
    yield from rig.wait(1)


def forgets_at_the_end(rig):
    yield
    rig.during(1)


def forgets_in_a_loop(rig):
    while rig.vehicle.speed < 5:
        rig.wait(1)
    yield


def yields_a_step(rig):
    yield forgets(rig)


def swerve(rig):
    rig.controls.steer = 0.2
    yield


def forgets_a_helper(rig):
    swerve(rig)
    yield


def forgets_inside_a_helper(rig):
    yield from forgets_a_helper(rig)


def forgets_a_local_helper(bench):
    def script(rig):
        def pause():
            yield

        pause()
        yield

    return Plan(Site(), script)


@pytest.mark.parametrize(
    ("maneuver", "message"),
    [
        (forgets, "yield from rig.launch"),
        (forgets_at_the_end, "for time in rig.during"),
        (forgets_in_a_loop, "yield from rig.wait"),
        (forgets_a_helper, f"line {forgets_a_helper.__code__.co_firstlineno + 1}: swerve"),
        (forgets_inside_a_helper, "yield from swerve"),
        (forgets_a_local_helper, "yield from pause"),
        (yields_a_step, "`yield from`, not `yield`"),
        (lambda bench: bench.rehearse(Site(), forgets), "yield from rig.launch"),
    ],
)
def test_a_step_that_never_runs_is_an_error(maneuver, message):
    with pytest.raises(InputError, match=message):
        run(maneuver, "sedan")


def test_steps_may_be_made_first_and_run_later():
    def in_turn(rig):
        for step in [rig.launch(20), rig.wait(0.5)]:
            yield from step

    assert run(in_turn, "sedan").channels["speed"][-1] > 19


def test_a_plain_function_may_have_the_name_of_a_helper_that_yields():
    def steers(rig):
        def swerve(amount):
            rig.controls.steer = amount

        swerve(0.3)
        yield

    assert run(steers, "sedan").channels["controls.steer"][-1] == 0.3


def test_a_users_maneuver_can_push_the_body_through_bullet():
    def shove(rig):
        rig.controls.neutral = True
        for _ in rig.during(1):
            rig.vehicle.body.node().apply_central_force((0, 3000, 0))
            yield
        return {"gain": rig.vehicle.speed}

    assert run(shove, lab_car()).figures["gain"] == approx(3000 / (MASS + 2 * WHEEL_MASS), rel=0.02)


def check_sweep(**options):
    level, *sloped = sweep(roll_back, lab_car(), {"slope": [0, 3, 6]}, **options)
    assert level.failure == "reference cannot do roll-back: it is on the level."
    for each in sloped:
        pull = G * math.sin(math.radians(each.values["slope"])) * MASS / (MASS + 2 * WHEEL_MASS)
        assert each.result.figures["gain"] == approx(pull, rel=0.03)
    alone = run(roll_back, lab_car(), parameters={"slope": 6})
    assert (sloped[-1].result.channels["speed"] == alone.channels["speed"]).all()


def test_a_sweep_runs_on_threads_and_leaves_the_executor_open():
    with ThreadPoolExecutor(3) as pool:
        check_sweep(executor=pool)
        assert pool.submit(abs, -1).result() == 1


def test_a_sweep_of_a_users_maneuver_runs_on_a_dask_cluster(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(roll_back, "__module__", "__main__")  # as in a notebook
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=1, **options) as cluster,
        cluster.get_client() as client,
    ):
        check_sweep(executor=client.get_executor())


def test_a_maneuver_that_cannot_be_sent_to_a_worker_is_refused():
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="processes=1"):
        sweep(returning(threading.Lock()), "sedan", {"body.mass": [1500]}, executor=pool)
