"""Commands and live edits: how they combine, what they wake, and which are refused."""

import pytest
from pytest import approx

from physics import Blueprint, Fleet, InputError, Snapshot, Vehicle, WheelController
from physics.core.roles import CONTROL
from tests.scenes import G, flat_world, reference_car, spawn


def test_a_wheels_own_brake_adds_to_the_pedals_and_outlasts_it():
    car = spawn("sedan")
    left, right = car.wheels[:2]
    left.brake_torque = 300
    for pedal in (0.2, 0.201, 0):
        car.controls.brake = pedal
        car.simulation.tick()
        assert left.brake_torque == approx(right.brake_torque + 300)
        assert (right.brake_torque > 0) == (pedal > 0)


def test_both_brakes_slow_the_car_as_their_sum():
    def slowing(pedal, own):
        car = Vehicle.spawn(flat_world(), "sedan", speed=15)
        car.controls.update(neutral=True, brake=pedal)
        for wheel in car.wheels:
            wheel.brake_torque = own
        car.simulation.tick(100)
        return 15 - car.speed

    coasting = slowing(0, 0)
    apart = slowing(0.15, 0) + slowing(0, 150) - 2 * coasting
    assert slowing(0.15, 150) - coasting == approx(apart, rel=0.03)


def asleep():
    car = spawn("offroader")
    car.simulation.tick(400)
    assert car.group.is_asleep
    return car


def other_value(record, field):
    value = getattr(record, field.name)
    return not value if isinstance(value, bool) else value + 1 if value == int(value) else 2 * value


@pytest.mark.parametrize("name", spawn("sedan").controls.fields)
@pytest.mark.parametrize("through_fleet", [False, True])
def test_any_control_wakes_a_sleeper(name, through_fleet):
    car = asleep()
    values = {name: other_value(car.controls, car.controls.fields[name])}
    (Fleet([car]).set_controls if through_fleet else car.controls.update)(**values)
    car.simulation.tick()
    assert not car.group.is_asleep


@pytest.mark.parametrize("name", [name for name, _, _ in WheelController((0, 0, 0)).walk(CONTROL)])
def test_any_control_of_a_wheel_wakes_a_sleeper(name):
    car = asleep()
    setattr(car.wheels[3], name, other_value(car.wheels[3], WheelController.fields[name]))
    car.simulation.tick()
    assert not car.group.is_asleep


def test_the_same_commands_again_let_it_sleep():
    car = asleep()
    car.controls.update(throttle=0, steer=0)
    Fleet([car]).set_controls(brake=0)
    car.simulation.tick()
    assert car.group.is_asleep


def test_a_snapshot_keeps_a_command_that_has_yet_to_wake_it():
    car = asleep()
    car.controls.throttle = 1
    snapshot = Snapshot(car.simulation)
    car.simulation.tick(10)
    snapshot.restore()
    car.simulation.tick(100)
    assert car.speed > 1


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("engine.max_rpm", 600, "under 1.5 times idle_rpm"),
        ("engine.idle_rpm", 5000, "under 1.5 times idle_rpm"),
        ("gearbox.ratios", [1, 2, 3], "less than the one before"),
        ("clutch.launch_rpm", 9000, "over the limiter"),
        ("axles.front.drive_share", 0, "drives nothing"),
    ],
)
def test_a_live_edit_is_refused_as_in_a_preset_and_changes_nothing(key, value, message):
    with pytest.raises(InputError, match=message):
        Blueprint.load("sedan", {key: value})
    car = spawn("sedan")
    owner, *_, name = key.split(".")
    part = car.axles["front"] if owner == "axles" else getattr(car, owner)
    before = getattr(part, name), part.is_derived(name)
    with pytest.raises(InputError, match=message):
        setattr(part, name, value)
    assert (getattr(part, name), part.is_derived(name)) == before


def test_values_that_only_work_together_can_be_set_together():
    car = spawn("sedan")
    car.engine.update(max_rpm=900, idle_rpm=400)
    assert (car.engine.max_rpm, car.engine.idle_rpm) == (900, 400)


def test_an_edited_surface_reaches_the_cars_that_are_on_it():
    car = reference_car(flat_world(surface="asphalt"))
    car.node.linear_velocity = (0, 20, 0)
    for wheel in car.wheels:
        wheel.brake_torque = 1e4
    car.sim.tick(50)
    car.wheels[0].wheel_hit.surface_settings.grip = 0.25
    speed = car.group.speed
    car.sim.tick(100)
    assert speed - car.group.speed == approx(0.25 * 0.783 * G, rel=0.05)
