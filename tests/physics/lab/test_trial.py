import math
import pickle
import signal

import numpy as np
import pytest

from physics import InputError, RemovedError
from physics.lab import Bench, Driver, ManeuverError, Site, Trial, batch, run, sweep
from physics.lab.maneuvers import PLANNERS
from physics.lab.trial import load
from physics.maneuver_names import MANEUVERS
from tests.lab_car import lab_car
from tests.scenes import G, spawn


def test_every_listed_maneuver_exists():
    assert list(PLANNERS) == list(MANEUVERS)


@pytest.mark.parametrize("vehicle", ["semi", "tank", "motorcycle"])
@pytest.mark.parametrize("maneuver", ["braking", "drop", "tire"])
def test_vehicles_that_are_no_cars_give_figures_and_a_sample_for_each_tick(maneuver, vehicle):
    result = run(maneuver, vehicle)
    times = result.channels["time"]
    assert times == pytest.approx(0.01 * np.arange(len(times)))
    numbers = [value for value in result.figures.values() if isinstance(value, float)]
    assert numbers[0] > 0.3 and all(map(math.isfinite, numbers))
    for channel in result.detached(every_channel=False).channels.values():
        assert channel.shape == times.shape and np.isfinite(channel).all()


@pytest.mark.parametrize(
    ("maneuver", "vehicle", "reason"),
    [
        ("braking", "utility_trailer", "utility_trailer cannot do braking: it has no engine"),
        ("skidpad", lab_car(axles__front__steer=0), "no steering"),
        ("skidpad", lab_car(steering__max_angle=1), "cannot stay on a circle"),
        ("acceleration", lab_car(wheels__friction__longitudinal__d=0), "cannot get moving"),
        ("climb", lab_car(wheels__friction__longitudinal__d=0), "even on the level"),
        ("lane-change", lab_car(steering__max_angle=2), "cannot clear the cones"),
    ],
)
def test_a_vehicle_that_cannot_do_a_maneuver_says_why(maneuver, vehicle, reason):
    with pytest.raises(ManeuverError, match=reason):
        run(maneuver, vehicle)


def test_a_misspelled_name_gets_the_nearest():
    with pytest.raises(InputError, match="'lane-change'"):
        run("lanechange", "sedan")
    with pytest.raises(InputError, match="'ice'"):
        run("drop", "sedan", "icy")
    assert run("Step_Steer", "sedan").maneuver == "step-steer"


def test_another_loop_can_do_the_ticking_and_gets_the_same_figures():
    trial = Trial("braking", "sedan")
    trial.simulation.before_tick += trial.step
    while not trial.result:
        trial.simulation.advance(1 / 60)
    assert trial.result.figures == run("braking", "sedan").figures


@pytest.mark.parametrize(
    ("maneuver", "vehicle", "surface"),
    [
        ("drop", "motorcycle", None),
        ("trailer-sway", "semi", None),
        ("braking", "offroader", "sand"),
    ],
)
def test_a_run_that_skips_bullets_step_is_the_same_as_one_that_takes_it(maneuver, vehicle, surface):
    unseen, stepped = run(maneuver, vehicle, surface), Trial(maneuver, vehicle, surface).finish()
    for name, values in unseen.channels.items():
        assert np.array_equal(values, stepped.channels[name]), name
    as_a_users = run(PLANNERS[maneuver], vehicle, surface)  # with Bullet's own rounding
    for name in ("x", "y", "z"):
        assert as_a_users.channels[name] == pytest.approx(unseen.channels[name], abs=1e-3)


def test_no_attempt_bears_on_the_next_even_in_the_ruts_of_the_last():
    def plow(rig):
        rig.controls.throttle = 1
        yield from rig.wait(1)
        return rig.simulation.time, rig.vehicle.group.state.position

    bench = Bench(load("offroader"), "mud", needs_bullet=False)
    first, sloped, again = (bench.rehearse(Site(slope), plow) for slope in (0, 5, 0))
    assert again == first != sloped


def test_a_force_on_the_body_acts_in_a_trial_of_a_built_in_maneuver():
    trial, push = Trial("drop", "sedan"), 0.2  # g
    node = trial.vehicle.body.node()
    trial.simulation.before_tick += lambda: node.apply_central_force((0, push * G * node.mass, 0))
    assert trial.finish().channels["longitudinal_g"][5:20] == pytest.approx(push, rel=0.02)


def test_the_driver_of_a_removed_vehicle_says_so():
    trial = Trial("drop", "sedan")
    driver = Driver(trial.vehicle)
    trial.vehicle.remove()
    for work in (driver.look, driver.drive, lambda: driver.turn(0.1)):
        with pytest.raises(RemovedError, match="sedan was removed"):
            work()


def test_the_driver_wakes_a_sleeping_vehicle():
    car = spawn("sedan")
    car.controls.handbrake = 1
    car.simulation.tick(400)
    assert car.group.is_asleep
    Driver(car).turn(0.1)
    car.simulation.tick()
    assert car.wheels[0].steer_angle > 0


def test_the_driver_shifts_a_manual_gearbox():
    manual, automatic = (
        run("acceleration", "rally", values={"gearbox.automatic": each}) for each in (False, True)
    )
    assert manual.channels["gearbox.gear"].max() == automatic.channels["gearbox.gear"].max()
    assert manual.figures["time_to_100"] == pytest.approx(automatic.figures["time_to_100"], rel=0.1)


def test_an_override_for_all_wheels_is_not_hidden_by_an_axles_own_value():
    blueprint = load("sedan", {"wheels.spring.rate": 50000, "axles.rear.wheels.spring.rate": 2e4})
    rates = [wheel.spring.rate for wheel in blueprint.wheels]
    assert rates == pytest.approx([50000, 50000, 20000, 20000])


def test_a_sweep_over_processes_gives_each_runs_own_result_in_order():
    grips = [0.9, 0.0, 0.45]
    key = "wheels.friction.longitudinal.d"
    dry, none, wet = sweep("acceleration", lab_car(air__drag_area=9), {key: grips}, processes=2)
    assert [each.values[key] for each in (dry, none, wet)] == grips
    assert none.result is None and "cannot get moving" in none.failure
    alone = run("acceleration", lab_car(air__drag_area=9), values={key: 0.45})
    assert wet.result.figures == alone.figures != dry.result.figures
    assert (wet.result.channels["speed"] == alone.channels["speed"]).all()


def test_ctrl_c_can_end_a_worker_while_it_runs_but_not_while_it_sends(monkeypatch):
    """Half a result in the pipe would leave the pool waiting forever."""
    handlers = []
    monkeypatch.setattr(signal, "signal", lambda _, handler: handlers.append(handler))
    monkeypatch.setattr(batch, "_unpack", lambda _: handlers[-1])
    assert (batch._perform_in_worker(b""), handlers[-1]) == (signal.SIG_DFL, signal.SIG_IGN)


def test_a_sweep_with_a_bad_value_or_too_many_is_refused_before_it_runs():
    with pytest.raises(InputError, match=r"body\.mass"):
        sweep("slalom", "sedan", {"body.mass": [1500, -1]})
    with pytest.raises(InputError, match="1 to 1000 runs"):
        sweep("slalom", "sedan", {"body.mass": range(1, 50), "air.drag_area": range(50)})


def test_result_survives_pickling_with_every_channel():
    result = run("drop", "sedan")
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.figures, copy.units) == (result.figures, result.units)
    assert copy.to_csv() == result.to_csv()


def test_an_attempt_may_rehearse_another():
    bench = Bench(load("sedan"), None, needs_bullet=False)

    def script(rig):
        yield from rig.wait(0.1)
        assert not bench.handling.has_rider  # which is a rehearsal
        yield from rig.wait(0.1)
        return rig.simulation.time, rig.vehicle.is_removed

    assert bench.rehearse(Site(), script) == (pytest.approx(0.2), False)
