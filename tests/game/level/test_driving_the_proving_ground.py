"""A sedan can use each area as it is meant to be used."""

from functools import cache

import numpy as np
import pytest

from game.level.proving_ground import build_proving_ground
from physics import Simulation, Vehicle


@cache
def shared_ground():
    sim = Simulation()
    return sim, build_proving_ground(sim.world), []


class Drive:
    """A sedan, some way to the right of an area's start and ahead of it, that holds its line."""

    def __init__(self, area, right=0.0, ahead=0.0):
        self.sim, self.level, cars = shared_ground()
        while cars:
            cars.pop().remove()
        self.level.reset_props()
        start = self.level.area(area)
        angle = np.radians(start.heading)
        self.heading = start.heading
        self.axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        self.origin = start.position[:2] + right * self.axes[0]
        x, y = self.origin + ahead * self.axes[1]
        self.car = Vehicle.spawn(self.sim, "sedan", (x, y, 0), start.heading)
        cars.append(self.car)
        self.ticks = 0

    @property
    def place(self):
        """How far the car is to the right of its line, and along it."""
        return self.axes @ (np.array(self.car.body.get_pos().xy) - self.origin)

    def prop(self, name):
        return [prop for prop in self.level.props if prop.body.name == name]

    def drive(self, speed, seconds):
        """Yields after each tick."""
        controls = self.car.controls
        for _ in range(round(100 * seconds)):
            error = speed - self.car.speed
            controls.throttle = min(max(error, 0), 1) if speed else 0.0
            controls.brake = min(max(-0.3 * error - 0.1, 0), 1) if speed else 1.0
            veer = 0.05 * (self.car.body.get_h() - self.heading) - 0.1 * self.place[0]
            controls.steer = min(max(veer, -1), 1) if speed else 0.0
            self.ticks += 1
            self.level.move(self.ticks / 100)
            self.sim.tick()
            yield

    def reach(self, distance, speed):
        for _ in self.drive(speed, 3 * distance / speed + 5):
            assert self.car.body.get_quat().get_up().z > 0.7
            if self.place[1] > distance:
                return
            yield
        pytest.fail(f"stuck at {self.place}")


def test_seesaw_tips_under_a_car_and_swings_back():
    run = Drive("Playground", right=-14, ahead=25)
    (seesaw,) = run.prop("seesaw")
    rest = seesaw.body.get_p()
    assert min(seesaw.body.get_p() for _ in run.reach(56, 2.5)) == pytest.approx(-rest, abs=1)
    list(run.drive(0, 6))
    assert seesaw.body.get_p() == pytest.approx(rest, abs=0.5)


def test_turntable_turns_a_parked_car():
    run = Drive("Playground", ahead=25)
    list(run.reach(40, 2))
    list(run.drive(0, 2))
    before = run.car.body.get_h()
    list(run.drive(0, 3))
    assert (run.car.body.get_h() - before) % 360 == pytest.approx(3 * 20, abs=1)


def test_platform_ferries_a_car_to_the_far_dock():
    run = Drive("Playground", right=14, ahead=26)
    list(run.reach(42.5, 5))
    list(run.drive(0, 11.2 - run.ticks / 100))
    assert run.place[1] == pytest.approx(44 + 16, abs=2)
    list(run.reach(85, 5))


def test_car_pushes_through_the_crates():
    run = Drive("Playground", right=28, ahead=15)
    list(run.reach(48, 8))
    moved = [(crate.body.get_pos() - crate.home.get_pos()).length() for crate in run.prop("crate")]
    assert sum(distance > 1 for distance in moved) >= 6


@pytest.mark.parametrize(("right", "km_per_hour"), [(-11, 50), (0, 65), (11, 85)])
def test_jump_lands_on_its_wheels_at_the_signed_speed(right, km_per_hour):
    run = Drive("Jumps", right)
    wheels = run.car.wheels
    flight = sum(not any(w.is_grounded for w in wheels) for _ in run.reach(200, km_per_hour / 3.6))
    assert flight > 40
    assert all(wheel.is_grounded for wheel in wheels)


@pytest.mark.parametrize(
    ("area", "right", "distance", "speed"),
    [
        ("Yard", -6.6, 16, 2),  # the slot
        ("Yard", 6.6, 22, 2),  # the curbs
        ("Yard", -15.5, 58, 5),  # the slope
        ("Yard", 15, 55, 13),  # the ramp
        ("Obstacles", -24, 66, 4),  # steps up to 15 cm
        ("Obstacles", -16, 66, 4),  # slots up to 45 cm
        ("Obstacles", -8, 58, 3),  # the shallow stairs
        ("Obstacles", 0, 95, 8),  # washboard
        ("Obstacles", 8, 55, 6),  # cobbles
        ("Obstacles", 16, 43, 3),  # logs up to 16 cm
        ("Obstacles", 24, 55, 3),  # twisters up to 25 cm
        ("Slopes", 0, 80, 6),
        ("Slopes", 18, 85, 10),
        ("Hills", 0, 110, 6),
    ],
)
def test_sedan_gets_across(area, right, distance, speed):
    list(Drive(area, right).reach(distance, speed))
