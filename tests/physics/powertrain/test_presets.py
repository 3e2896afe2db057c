"""The built-in vehicles, driven through their controls alone."""

import math

import numpy as np
import pytest

from physics import Vehicle
from tests.scenes import G, add_box, flat_world, roll_at, side_by_side, spawn

SPRINTS = {  # km/h, and the seconds that such a vehicle takes to get there
    "sedan": (100, 7, 11),
    "coupe": (100, 4, 6.5),
    "rally": (100, 3.5, 6),
    "offroader": (100, 8, 14),
    "truck": (60, 10, 25),
    "semi": (60, 15, 45),
    "tank": (32, 5, 10),
    "motorcycle": (100, 3, 5.5),
}
each_preset = pytest.mark.parametrize("preset", SPRINTS)


def seconds_until(vehicle, is_done, limit=90):
    sim, start = vehicle.simulation, vehicle.simulation.time
    while not is_done() and sim.time < start + limit:
        sim.tick()
    return sim.time - start


def sprint(vehicle, speed):
    vehicle.controls.throttle = 1
    seconds = seconds_until(vehicle, lambda: vehicle.speed >= speed)
    vehicle.controls.throttle = 0
    return seconds


def stop(vehicle):
    start = vehicle.body.get_pos()
    vehicle.controls.brake = 1
    seconds_until(vehicle, lambda: vehicle.speed < 0.05)
    return (vehicle.body.get_pos() - start).length()


@each_preset
def test_spawns_at_rest_and_stays_there(preset):
    vehicle = spawn(preset, heading=40)
    start = vehicle.body.get_pos()
    vehicle.simulation.tick(400)
    assert (vehicle.body.get_pos() - start).length() < 0.02
    assert vehicle.body.get_hpr().almost_equal((40, 0, 0), 0.3)


@each_preset
def test_sprints_and_stops_like_its_kind(preset):
    speed, fastest, slowest = SPRINTS[preset]
    vehicle = spawn(preset, heading=25)
    assert fastest < sprint(vehicle, speed / 3.6) < slowest
    assert 0.4 < (speed / 3.6) ** 2 / (2 * G * stop(vehicle)) < 1.3
    for part in vehicle.train:
        assert abs(part.body.get_h() - 25) < 2 and part.body.get_quat().get_up().z > 0.99


@pytest.mark.parametrize(("surface", "least", "most"), [(None, 34, 46), ("ice", 150, 700)])
def test_sedan_stopping_distance(surface, least, most):
    vehicle = spawn("sedan", surface=surface)
    roll_at(vehicle, 100 / 3.6)
    assert least < stop(vehicle) < most


@pytest.mark.parametrize("heading", [0, 180, 70])
def test_each_holds_on_a_slope(heading):
    vehicles = side_by_side(sim := flat_world(12), SPRINTS, heading, spacing=25)
    for vehicle in vehicles:
        vehicle.body.node().set_deactivation_enabled(False)
        vehicle.controls.brake = 1
    sim.tick(500)
    starts = [vehicle.body.get_pos() for vehicle in vehicles]
    sim.tick(6000)
    for preset, vehicle, start in zip(SPRINTS, vehicles, starts, strict=True):
        assert (vehicle.body.get_pos() - start).length() < 0.002, preset


@each_preset
def test_positive_steer_turns_right(preset):
    vehicle = spawn(preset)
    sprint(vehicle, 6)
    vehicle.controls.update(steer=0.5, throttle=0.1)
    vehicle.simulation.tick(200)
    assert vehicle.body.get_h() < -10 and vehicle.body.get_x() > 1


@each_preset
def test_backs_up(preset):
    vehicle = spawn(preset)
    vehicle.controls.update(reverse=True, throttle=0.4)
    vehicle.simulation.tick(800)
    assert vehicle.body.get_y() < -2 and vehicle.gearbox.gear == -1
    assert vehicle.body.get_quat().get_up().z > 0.99


@each_preset
@pytest.mark.parametrize("reverse", [False, True])
def test_light_throttle_pulls_away_to_idle_speed_and_none_does_not(preset, reverse):
    throttles = (0, 0.04 if reverse else 0.02, 0.06, 0.1)
    vehicles = side_by_side(sim := flat_world(), [preset] * len(throttles))
    for vehicle, throttle in zip(vehicles, throttles, strict=True):
        vehicle.controls.update(throttle=throttle, reverse=reverse)
    sim.tick(1500)
    for vehicle, throttle in zip(vehicles, throttles, strict=True):
        radius, ratio = vehicle.wheels[-1].wheel.radius, vehicle.gearbox.ratio
        share = vehicle.speed / (vehicle.engine.idle_rpm * math.tau / 60 / ratio * radius)
        assert share > 0.95 if throttle else abs(share) < 1e-3


DRAGGING = {  # firm ground that drags as soil does, where a semi would bog down
    "slimy": "grip = 0.36\nstiffness = 0.4\nfalloff = 0.3\nrolling_resistance = 0.12",
    "loose": "grip = 0.55\nstiffness = 0.35\nfalloff = 0.2\nrolling_resistance = 0.16",
}


@pytest.mark.parametrize(
    ("preset", "surface", "slope", "throttle"),
    [
        ("semi", "slimy", 0, 1),
        ("semi", "slimy", 0, 0.8),
        ("semi", "loose", 0, 1),
        ("semi", None, 5, 1),
        ("truck", "mud", 3, 1),
        ("offroader", "mud", 0, 1),
        ("tank", "mud", 0, 1),
    ],
)
def test_automatic_settles_where_the_next_gear_is_no_faster(preset, surface, slope, throttle, home):
    (home / "surfaces").mkdir()
    for name, text in DRAGGING.items():
        (home / "surfaces" / f"{name}.toml").write_text(text)
    vehicle = spawn(preset, slope=slope, surface=surface)
    vehicle.controls.throttle = throttle
    vehicle.simulation.tick(9000)
    automatic = vehicle.speed
    vehicle.gearbox.automatic = False
    vehicle.shift(1)
    vehicle.simulation.tick(3000)
    assert automatic > 1 and vehicle.speed < 1.02 * automatic


@pytest.mark.parametrize(
    ("throttle", "slope", "surface"),
    [
        *((0.15, 0, None), (0.5, 0, None), (0.35, 3, None), (0.7, 6, None), (1, 9, None)),
        *((1, 0, "mud"), (0.6, 0, "sand"), (1, 0, "ice")),
    ],
)
def test_no_shift_is_undone_within_two_seconds(throttle, slope, surface):
    vehicles = side_by_side(sim := flat_world(slope, surface), SPRINTS, spacing=500)
    for vehicle in vehicles:
        vehicle.controls.throttle = throttle
    gears = []
    for _ in range(900 if surface else 400):
        sim.tick(10)
        gears.append([vehicle.gearbox.gear for vehicle in vehicles])
    for preset, steps in zip(SPRINTS, np.diff(gears, axis=0).T, strict=True):
        shifts = np.flatnonzero(steps)
        reversals = steps[shifts[1:]] * steps[shifts[:-1]] < 0
        assert (np.diff(shifts)[reversals] > 20).all(), preset
        assert reversals.sum() <= 2, preset  # nor does it hunt slowly


@each_preset
def test_top_speed_does_not_pass_through_a_thin_wall(preset):
    sim = flat_world()
    vehicle = Vehicle.spawn(sim, preset)
    vehicle.controls.throttle = 1
    sim.tick(6000)
    wall = vehicle.body.get_y() + 12.3
    add_box(sim, (200, 0.1, 30), (0, wall, 15))
    sim.tick(300)
    assert vehicle.body.get_y() < wall and math.isfinite(vehicle.speed)
